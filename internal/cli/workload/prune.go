package workload

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
)

func newPruneCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "prune NAME",
		Short: "Delete the orphans on a target",
		Long: fmt.Sprintf(`Show the orphans on a target, ask, and delete them, %d at a time. An orphan is a
copy that Holdfast stopped managing and left running; deleting a volume claim
may destroy its data. If the list changes after it is shown, none is deleted.`, v1alpha1.MaxOrphanSample),
		PreRunE: func(*cobra.Command, []string) error {
			if timeout <= 0 {
				return errors.New("--timeout must be more than 0")
			}
			return nil
		},
	}
	confirm := session.AddConfirmation(cmd)
	cmd.Flags().DurationVar(&timeout, "timeout", 2*time.Minute, "How long to wait for each list to be deleted")
	return onTarget(cmd, func(ctx context.Context, op *operation) error { return prune(ctx, op, confirm, timeout) })
}

func prune(ctx context.Context, op *operation, confirm *session.Confirmation, timeout time.Duration) error {
	for {
		if err := prunable(op.target); err != nil {
			return err
		}
		shown := op.target.Status.Orphans
		if len(shown.Sample) == 0 {
			op.out.Say("Target %s has no orphans.", op.ref.Name)
			return nil
		}
		if err := op.showOrphans(shown); err != nil {
			return err
		}
		if err := confirm.Ask(ctx, fmt.Sprintf("Delete these %d from %s, with any data that they hold?", len(shown.Sample), op.ref.Name)); err != nil {
			return err
		}
		request := &pruneRequest{op: op, shown: shown}
		if err := request.carryOut(ctx, timeout); err != nil {
			return err
		}
		op.out.Say("Deleted %d orphan(s).", len(shown.Sample))
	}
}

// prunable refuses a target that is paused or not Ready. Its list of orphans may be
// stale, and a request would stay pending and delete them at some later time.
func prunable(target *v1alpha1.SyncTarget) error {
	switch {
	case target.Spec.Paused:
		return fmt.Errorf("target %s is paused, so nothing can be deleted on it: clear spec.paused first", target.Name)
	case !meta.IsStatusConditionTrue(target.Status.Conditions, v1alpha1.ConditionReady):
		return fmt.Errorf("target %s is not Ready, so nothing can be deleted on it. %s", target.Name, session.ReadyMessage(target.Status.Conditions))
	}
	return nil
}

func (op *operation) showOrphans(orphans v1alpha1.Orphans) error {
	if int(orphans.Count) > len(orphans.Sample) {
		op.out.Say("Target %s has %d orphans. The first %d:", op.ref.Name, orphans.Count, len(orphans.Sample))
	} else {
		op.out.Say("Target %s has %d orphan(s):", op.ref.Name, orphans.Count)
	}
	table := tabwriter.NewWriter(op.out.Out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "NAMESPACE\tNAME\tREASON")
	for _, o := range orphans.Sample {
		// The reason comes from the target. Control characters in it could falsify the list on a terminal.
		fmt.Fprintf(table, "%s\t%s/%s\t%s\n", o.Namespace, o.GroupResource, o.Name, printable(o.Reason))
	}
	if err := table.Flush(); err != nil {
		return fmt.Errorf("showing the orphans: %w", err)
	}
	return nil
}

func printable(text string) string {
	quoted := fmt.Sprintf("%q", text)
	return quoted[1 : len(quoted)-1]
}
