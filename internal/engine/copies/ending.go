package copies

import (
	"context"
	"errors"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/teardown"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// ending finishes an Assignment whose withdrawal is committed, or whose hub namespace was deleted.
// The lanes deal with the copies. This checks before they start, and clears up after them.
type ending struct {
	exits           teardown.Exits
	cleaner         teardown.Cleaner
	inventory       *inventory.Inventory
	lanes           *lanes
	tasks           *queue.Queue[task]
	replacementPoll time.Duration
}

// windDown fails with queue.ErrAgain until all is done. ns is nil if the target has no namespace for the Binding.
func (e *ending) windDown(ctx context.Context, b *binding.Binding, ns *translate.Object) error {
	v := b.View()
	tombstone := v.Assignment.NamespaceTombstone()
	if ns != nil && !b.IsWithdrawn() {
		if tombstone == nil && v.Exit == nil {
			if err := e.checkExit(ctx, b, v, ns); err != nil {
				return err
			}
		}
		if err := e.clearUp(ctx, b, ns.GetName()); err != nil {
			return err
		}
	}
	if tombstone != nil {
		b.Answer(tombstone.UID, v1alpha1.TombstoneDone)
	}
	b.MarkWithdrawn(v)
	return nil
}

// checkExit lets the lanes carry out a withdrawal, once live reads have confirmed it.
func (e *ending) checkExit(ctx context.Context, b *binding.Binding, v binding.View, ns *translate.Object) error {
	serving, visited := b.Serving(e.lanes.all())
	if !visited && v.Assignment.Spec.Withdrawal.Replaced {
		return queue.ErrAgain
	}
	exit, err := e.exits.Check(ctx, v.Assignment, ns.GetName(), serving)
	if errors.Is(err, teardown.ErrReplacementPending) {
		e.tasks.AddAfter(namespaceTask(b.Namespace), e.replacementPoll)
	}
	if err != nil {
		return err
	}
	b.SetExit(v, exit)
	e.lanes.open(b, ns)
	return nil
}

// clearUp waits for the lanes, and then removes what is left of the namespace.
func (e *ending) clearUp(ctx context.Context, b *binding.Binding, targetNamespace string) error {
	v := b.View()
	tombstone := v.Assignment.NamespaceTombstone()
	lanes := e.lanes.all()
	if !e.inventory.Settled() || !b.AllAt(lanes, binding.Withheld, binding.Absent) {
		if tombstone != nil && b.AllAt(lanes, binding.Withheld, binding.Absent, binding.Terminating) {
			b.Answer(tombstone.UID, v1alpha1.TombstoneDeleting) // Only the target's own finalizers are left to wait for.
		}
		return queue.ErrAgain
	}
	switch {
	case tombstone != nil:
	case v.Exit == nil:
		return queue.ErrAgain
	case v.Exit.Committed.LeaveRunning:
		return nil
	}
	return e.cleaner.ClearUp(ctx, b.Inquiry, v.Exit, targetNamespace)
}
