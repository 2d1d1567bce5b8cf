package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const (
	// statusLag is how long an outcome must last before it is believed. The
	// operator writes Assignments, a target's orphans and events independently.
	statusLag = time.Second
	// stuckAfter is how long CannotMove must last. A Placement does not record which
	// version of a target it has seen, so at first the reason may predate the drain.
	stuckAfter = 5 * time.Second
	// reminderInterval is the longest that a drain is silent.
	reminderInterval = 30 * time.Second
)

func newDrainCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "drain NAME",
		Short: "Move a target's placements to other targets, and wait for that",
		Long: `Cordon a target, move its placements away, and wait until no namespace is left
on it. The old copies go only once their replacements are available; in a
namespace that holds state they are left running as orphans.

It fails if a Placement cannot move. The target then stays drained, as it does
after a timeout or Ctrl-C, until "workload uncordon".`,
		PreRunE: func(*cobra.Command, []string) error {
			if timeout < 0 {
				return errNegativeTimeout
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
	op.say("Target %s is cordoned, and is being drained.", op.ref.Name)
	if timeout == 0 {
		return nil
	}

	w := &drainWatch{operation: op}
	err = wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, w.poll)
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
	*operation
	left remainder
	// progress is the latest description, which has been true since changedAt.
	progress             string
	changedAt, printedAt time.Time
}

// poll reports whether nothing more is going to move.
func (w *drainWatch) poll(ctx context.Context) (bool, error) {
	err := w.reread(ctx)
	if err == nil {
		w.left, err = w.remainder(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return false, nil
	case lasting(err):
		return false, err
	case err != nil:
		w.report(fmt.Sprintf("Waiting for the hub: %v", err))
		return false, nil
	case w.target.Spec.EvictAfter == nil:
		return false, fmt.Errorf("the drain of %s was called off: someone has cleared spec.evictAfter", w.ref.Name)
	case w.left.count == 0:
		w.report("No namespace is left to move.")
		return time.Since(w.changedAt) >= statusLag, nil
	case w.target.Status.ObservedGeneration < w.target.Generation:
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
	w.say("%s", progress)
}

func (w *drainWatch) conclude() {
	w.say("Target %s is drained.", w.ref.Name)
	if len(w.left.deferred) > 0 {
		state, until := "does not answer", "it returns"
		if w.target.Spec.Paused {
			state, until = "is paused", "it is unpaused"
		}
		w.say("It %s, so the old copies of %s keep running. They go when %s, or become orphans where there is state.",
			state, abridge(w.left.deferred), until)
	}
	if len(w.left.hidden) > 0 {
		w.say("You may not list the Assignments of %s, so those were not waited for.", abridge(w.left.hidden))
	}
	if count := w.target.Status.Orphans.Count; count > 0 {
		w.say("%d orphan(s) are left running on it; `workload prune %s` shows and deletes them.", count, w.ref.Name)
	} else {
		w.say("It has no orphans.")
	}
}

// indented puts each of the first lines on a line of its own.
func indented(lines []string) string {
	var text strings.Builder
	for _, line := range lines[:min(len(lines), maxListed)] {
		text.WriteString("\n  " + line)
	}
	if len(lines) > maxListed {
		fmt.Fprintf(&text, "\n  and %d more", len(lines)-maxListed)
	}
	return text.String()
}
