package workload

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/cli/session"
)

func newResetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reset NAME",
		Short: "Untie a target from its cluster, so that a rebuilt one can take its place",
		Long: `A SyncTarget is tied to the first cluster that answers, and writes to no other.
Reset forgets that cluster, so that the next one that answers is tied.`,
	}
	confirm := session.AddConfirmation(cmd)
	return onTarget(cmd, func(ctx context.Context, op *operation) error { return reset(ctx, op, confirm) })
}

func reset(ctx context.Context, op *operation, confirm *session.Confirmation) error {
	shown := op.target.Status.ClusterID
	if shown == "" {
		op.out.Say("Target %s is tied to no cluster. The next one that answers is tied.", op.ref.Name)
		return nil
	}
	op.out.Say("Target %s is tied to cluster %s. %s", op.ref.Name, shown, session.ReadyMessage(op.target.Status.Conditions))
	op.out.Say("After a reset, the next cluster that answers is tied, and gets all that is assigned to %s, Secrets included.", op.ref.Name)
	op.out.Say("No data moves, and nothing is deleted on the old cluster.")
	if err := confirm.Ask(ctx, fmt.Sprintf("Reset %s?", op.ref.Name)); err != nil {
		return err
	}
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := op.reread(ctx); err != nil {
			return err
		}
		if now := op.target.Status.ClusterID; now != shown && now != "" {
			return fmt.Errorf("it has been tied to cluster %s meanwhile, and stays so", now)
		}
		untied := op.target.DeepCopy()
		untied.Status.ClusterID = ""
		return op.hub.Status().Patch(ctx, untied, client.MergeFromWithOptions(op.target, client.MergeFromWithOptimisticLock{}))
	})
	if err != nil {
		return fmt.Errorf("resetting %s: %w", op.ref.Name, err)
	}
	op.out.Say("Target %s is reset.", op.ref.Name)
	return nil
}
