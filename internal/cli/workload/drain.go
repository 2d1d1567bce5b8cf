package workload

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
)

const (
	// statusLag is how long an outcome must last before it is reported. The operator
	// writes Assignments, a target's orphans and events separately, so one may lag.
	statusLag = time.Second
	// stuckAfter is how long a Placement must report CannotMove before the drain fails.
	// It does not record which version of a target it has seen, so at first the
	// reason may be from before the drain.
	stuckAfter = 5 * time.Second
	// reminderInterval is how often progress that has not changed is printed again.
	reminderInterval = 30 * time.Second
)

func newDrainCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "drain NAME",
		Short: "Move a target's placements to other targets, and wait for that",
		Long: `Cordon a target, move its placements away, and wait until no namespace is left
on it. The old copies go only once all that serves there serves elsewhere, and
their Jobs have finished; in a namespace that holds state they are left running
as orphans.

It fails if a Placement cannot move. The target then stays drained, as it does
after a timeout or Ctrl-C, until "workload uncordon".`,
		PreRunE: func(*cobra.Command, []string) error {
			if timeout < 0 {
				return session.ErrNegativeTimeout
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 10*time.Minute, "How long to wait for the target to be empty; 0 does not wait")
	return onTarget(cmd, func(ctx context.Context, op *operation) error { return drain(ctx, op, timeout) })
}

func drain(ctx context.Context, op *operation, timeout time.Duration) error {
	err := op.patch(ctx, func(t *v1alpha1.SyncTarget) {
		t.Spec.Unschedulable = true
		if now := metav1.Now(); t.Spec.EvictAfter == nil || now.Before(t.Spec.EvictAfter) {
			t.Spec.EvictAfter = &now
		}
	})
	if err != nil {
		return err
	}
	op.out.Say("Target %s is cordoned, and is being drained.", op.ref.Name)
	if timeout == 0 {
		return nil
	}

	w := &drainWatch{op: op}
	err = wait.PollUntilContextTimeout(ctx, session.PollInterval, timeout, true, w.poll)
	goesOn := fmt.Sprintf("The drain stays in force until `workload uncordon %s`.", op.ref.Name)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("interrupted. %s", goesOn)
	case wait.Interrupted(err):
		return fmt.Errorf("target %s is not drained after %s. %s\n%s", op.ref.Name, timeout, w.progress, goesOn)
	case err != nil:
		return err
	case len(w.left.stuck) > 0:
		return fmt.Errorf("target %s cannot be drained.%s\n%s", op.ref.Name, indented(w.left.stuck), goesOn)
	}
	w.conclude()
	return nil
}

// drainWatch follows a drain.
type drainWatch struct {
	op   *operation
	left remainder
	// progress is the latest description, which has been true since changedAt.
	progress             string
	changedAt, printedAt time.Time
}

// poll reports whether nothing more is going to move.
func (w *drainWatch) poll(ctx context.Context) (bool, error) {
	err := w.op.reread(ctx)
	if err == nil {
		w.left, err = w.op.remainder(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return false, nil
	case session.IsPermanent(err):
		return false, err
	case err != nil:
		w.report(fmt.Sprintf("Waiting for the hub: %v", err))
		return false, nil
	case w.op.target.Spec.EvictAfter == nil:
		return false, fmt.Errorf("the drain of %s was called off: someone has cleared spec.evictAfter", w.op.ref.Name)
	case w.left.count == 0:
		w.report("No namespace is left to move.")
		return time.Since(w.changedAt) >= statusLag, nil
	case w.op.target.Status.ObservedGeneration < w.op.target.Generation:
		w.report(fmt.Sprintf("%d namespace(s) left. Waiting for the operator to see the drain.", w.left.count))
		return false, nil
	}
	w.report(fmt.Sprintf("%d namespace(s) left:%s%s", w.left.count, indented(w.left.moving), indented(w.left.stuck)))
	return len(w.left.moving) == 0 && time.Since(w.changedAt) >= stuckAfter, nil
}

func (w *drainWatch) report(progress string) {
	now := time.Now()
	if progress != w.progress {
		w.progress, w.changedAt = progress, now
	} else if now.Sub(w.printedAt) < reminderInterval {
		return
	}
	w.printedAt = now
	w.op.out.Say("%s", progress)
}

func (w *drainWatch) conclude() {
	w.op.out.Say("Target %s is drained.", w.op.ref.Name)
	if len(w.left.deferred) > 0 {
		state, until := "does not answer", "it returns"
		if w.op.target.Spec.Paused {
			state, until = "is paused", "it is unpaused"
		}
		w.op.out.Say("It %s, so the old copies of %s keep running. They go when %s, or become orphans where there is state.",
			state, display.Sorted(w.left.deferred), until)
	}
	if len(w.left.hidden) > 0 {
		w.op.out.Say("You may not list the Assignments of %s, so those were not waited for.", display.Sorted(w.left.hidden))
	}
	if count := w.op.target.Status.Orphans.Count; count > 0 {
		w.op.out.Say("%d orphan(s) are left running on it; `workload prune %s` shows and deletes them.", count, w.op.ref.Name)
	} else {
		w.op.out.Say("It has no orphans.")
	}
}

// indented returns the first lines as an indented list, and counts the others.
func indented(lines []string) string {
	var text strings.Builder
	for _, line := range lines[:min(len(lines), display.MaxListed)] {
		text.WriteString("\n  " + line)
	}
	if len(lines) > display.MaxListed {
		fmt.Fprintf(&text, "\n  and %d more", len(lines)-display.MaxListed)
	}
	return text.String()
}
