package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func newResetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reset NAME",
		Short: "Untie a target from its cluster, so that a rebuilt one can take its place",
		Long: `A SyncTarget is tied to the first cluster that answers, and writes to no other.
Reset forgets that cluster, so that the next one that answers is tied.`,
	}
	confirm := addConfirmation(cmd)
	return onTarget(cmd, func(ctx context.Context, op *operation) error { return reset(ctx, op, confirm) })
}

func reset(ctx context.Context, op *operation, confirm *confirmation) error {
	shown := op.target.Status.ClusterID
	if shown == "" {
		op.say("Target %s is tied to no cluster. The next one that answers is tied.", op.ref.Name)
		return nil
	}
	op.say("Target %s is tied to cluster %s. %s", op.ref.Name, shown, readyMessage(op.target.Status.Conditions))
	op.say("After a reset, the next cluster that answers is tied, and gets all that is assigned to %s, Secrets included.", op.ref.Name)
	op.say("No data moves, and nothing is deleted on the old cluster.")
	if err := confirm.ask(ctx, fmt.Sprintf("Reset %s?", op.ref.Name)); err != nil {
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
	op.say("Target %s is reset.", op.ref.Name)
	return nil
}
