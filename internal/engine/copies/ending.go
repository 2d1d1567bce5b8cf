package copies

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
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
func (e *ending) windDown(ctx context.Context, b *Binding, ns *translate.Object) error {
	v := b.view()
	tombstone := v.assignment.NamespaceTombstone()
	if ns != nil && !b.isWithdrawn() {
		if tombstone == nil && v.exit == nil {
			if err := e.checkExit(ctx, b, v, ns); err != nil {
				return err
			}
		}
		if err := e.clearUp(ctx, b, ns.GetName()); err != nil {
			return err
		}
	}
	if tombstone != nil {
		b.answer(tombstone.UID, v1alpha1.TombstoneDone)
	}
	b.locked(func() { b.withdrawn = v.assignment.Generation })
	b.announce()
	return nil
}

// checkExit lets the lanes carry out a withdrawal, once live reads have confirmed it.
func (e *ending) checkExit(ctx context.Context, b *Binding, v view, ns *translate.Object) error {
	exit, err := e.exits.Check(ctx, v.assignment, ns.GetName())
	if errors.Is(err, teardown.ErrReplacementPending) {
		e.tasks.AddAfter(namespaceTask(b.namespace), e.replacementPoll)
	}
	if err != nil {
		return err
	}
	b.locked(func() {
		if b.now.epoch == v.epoch {
			b.now.exit = exit
		}
	})
	e.lanes.open(b, ns)
	return nil
}

// clearUp waits for the lanes, and then removes what is left of the namespace.
func (e *ending) clearUp(ctx context.Context, b *Binding, targetNamespace string) error {
	v := b.view()
	tombstone := v.assignment.NamespaceTombstone()
	if !e.inventory.Settled() || !e.allAt(b, withheld, absent) {
		if tombstone != nil && e.allAt(b, withheld, absent, terminating) {
			b.answer(tombstone.UID, v1alpha1.TombstoneDeleting) // Only the target's own finalizers are left to wait for.
		}
		return queue.ErrAgain
	}
	switch {
	case tombstone != nil:
	case v.exit == nil:
		return queue.ErrAgain
	case v.exit.Committed.LeaveRunning:
		return nil
	}
	return e.cleaner.ClearUp(ctx, b.inquiry, v.exit, targetNamespace)
}

// allAt reports whether every object of a Binding has come to rest at one of those points, and no token needs work.
func (e *ending) allAt(b *Binding, points ...progress) bool {
	all, resting := e.lanes.all(), false
	b.locked(func() {
		for key, entry := range b.entries {
			if all.serves(key.kind) && (entry.queued || entry.running || entry.failed() || !slices.Contains(points, entry.progress)) {
				return
			}
		}
		resting = b.now.same(b.visited)
	})
	return resting && tokenReport(b, all).Idle()
}
