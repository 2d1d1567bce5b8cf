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
may destroy its data. If the list changes after it is shown, none is deleted.

NAME may also be another workspace's target, as NAME or PATH/NAME. Then only the
current workspace's orphans are shown. If --namespace names one of the
workspace's namespaces other than its home, only that one's orphans are.`, v1alpha1.MaxOrphanSample),
		PreRunE: func(*cobra.Command, []string) error {
			if timeout <= 0 {
				return errors.New("--timeout must be more than 0")
			}
			return nil
		},
	}
	confirm := session.AddConfirmation(cmd)
	cmd.Flags().DurationVar(&timeout, "timeout", 2*time.Minute, "How long to wait for each list to be deleted")
	return onTargetOr(cmd,
		func(ctx context.Context, op *operation) error { return prune(ctx, op, confirm, timeout) },
		func(ctx context.Context, op *operation) (bool, error) { return pruneAsGuest(ctx, op, confirm, timeout) })
}

func prune(ctx context.Context, op *operation, confirm *session.Confirmation, timeout time.Duration) error {
	for {
		if err := prunable(op.target); err != nil {
			return err
		}
		shown, err := op.confirmOrphans(ctx, confirm, op.target.Status.Orphans)
		if err != nil || len(shown.Sample) == 0 {
			return err
		}
		request := &pruneRequest{op: op, shown: shown}
		if err := request.carryOut(ctx, timeout); err != nil {
			return err
		}
		op.out.Say("Deleted %d orphan(s).", len(shown.Sample))
	}
}

// confirmOrphans shows the orphans that are to go, and asks. It returns none if there are none.
func (op *operation) confirmOrphans(ctx context.Context, confirm *session.Confirmation, all v1alpha1.Orphans) (v1alpha1.Orphans, error) {
	shown := all.In(op.namespace)
	switch {
	case len(shown.Sample) > 0:
	case op.namespace == "":
		op.out.Say("Target %s has no orphans.", op.ref.Name)
		return shown, nil
	case int(all.Count) > len(all.Sample):
		return shown, fmt.Errorf("target %s lists only the first %d of its %d orphans, and none of those is from namespace %s: prune the others first",
			op.ref.Name, len(all.Sample), all.Count, op.namespace)
	default:
		op.out.Say("Target %s has no orphans from namespace %s.", op.ref.Name, op.namespace)
		return shown, nil
	}
	if err := op.showOrphans(shown, all); err != nil {
		return shown, err
	}
	return shown, confirm.Ask(ctx, fmt.Sprintf("Delete these %d from %s, with any data that they hold?", len(shown.Sample), op.ref.Name))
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

func (op *operation) showOrphans(orphans, all v1alpha1.Orphans) error {
	from := ""
	if len(orphans.Sample) < len(all.Sample) {
		from = " from namespace " + op.namespace
	}
	if int(all.Count) > len(all.Sample) {
		op.out.Say("Target %s has %d orphans. The first %d%s:", op.ref.Name, all.Count, len(orphans.Sample), from)
	} else {
		op.out.Say("Target %s has %d orphan(s)%s:", op.ref.Name, orphans.Count, from)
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
