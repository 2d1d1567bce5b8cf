package copies

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

func (pods) noteCopy(b *binding.Binding, change watchcache.Change) {
	o := change.Object()
	gone := change.New == nil && !change.Listed
	interrupted := translate.Interrupted(o) || (gone && !translate.Finished(o))
	if !gone && !interrupted {
		return
	}
	b.Edit(binding.Key{Kind: translate.Pods, Name: o.GetName()}, func(e *binding.Entry) {
		if gone {
			e.LastCopy = o
		}
		if interrupted {
			e.Interrupted = o.GetUID()
		}
	})
}

// lastCopy returns the original's copy, or its last version if that was seen to go, or nil.
func (pods) lastCopy(s *step) *translate.Object {
	if s.paired() {
		return s.existing
	}
	if origin, ours := s.remote.Target.Owner.OriginOf(s.before.LastCopy); ours && origin.UID == s.original.GetUID() {
		return s.before.LastCopy
	}
	return nil
}

// noticeLoss ends an original whose copy was deleted on the target. It does not wait for that copy to go,
// which on a dead node it never does: a controller replaces a terminating Pod, and must see this one fail.
func (h pods) noticeLoss(ctx context.Context, s *step) error {
	if !h.boundHere(s) || s.original.GetDeletionTimestamp() != nil || translate.Finished(s.original) || translate.Detached(s.original) {
		return nil
	}
	last := h.lastCopy(s)
	switch {
	case last == nil || (last == s.existing && last.GetDeletionTimestamp() == nil):
		return nil
	case !translate.Interrupted(last) && s.before.Interrupted != last.GetUID():
		return h.relayStatus(ctx, s, last, true)
	case s.Assignment.Committed():
		return h.fail(ctx, s, v1alpha1.ReasonWithdrawn, h.withdrawnMessage(s))
	}
	return h.fail(ctx, s, v1alpha1.ReasonCopyDeleted,
		fmt.Sprintf("Its copy on target %s was deleted or evicted there. A Pod is not run again.", s.remote.Target.Ref))
}

func (pods) withdrawnMessage(s *step) string {
	return fmt.Sprintf("Its namespace has left target %s: %s. A Pod does not move.", s.remote.Target.Ref, s.Assignment.Spec.Withdrawal.Reason)
}

// failWithdrawn ends an original that has no copy, and can get none because its namespace is leaving.
func (h pods) failWithdrawn(ctx context.Context, s *step) error {
	if !h.boundHere(s) || translate.Finished(s.original) || !s.Assignment.Committed() || s.Assignment.Spec.Withdrawal.LeaveRunning {
		return nil
	}
	if translate.Pinned(s.original) && s.recorded() == retention.NotRecorded {
		return nil // Its replacement would name this Node too, and fail in turn.
	}
	if err := h.confirmNoCopy(ctx, s); err != nil {
		return err
	}
	return h.fail(ctx, s, v1alpha1.ReasonWithdrawn, h.withdrawnMessage(s))
}

// confirmNoCopy fails with queue.ErrAgain if the target has a copy of the original that the cache lacks.
func (pods) confirmNoCopy(ctx context.Context, s *step) error {
	if s.TargetNamespace == "" {
		return nil
	}
	if err := s.look(ctx); err != nil {
		return err
	}
	if s.paired() {
		return queue.ErrAgain
	}
	return nil
}

func (pods) fail(ctx context.Context, s *step, reason, message string) error {
	return s.fail(ctx, translate.PodFailure(s.original, reason, message, time.Now()), reason, message)
}

// retire keeps the status coming up while the copy retires.
func (h pods) retire(ctx context.Context, s *step, state retention.Original) (binding.Progress, error) {
	var statusErr error
	if !s.isOrphan() && state != retention.OriginalDetached {
		statusErr = h.bringStatusUp(ctx, s, true)
	}
	if statusErr != nil && state == retention.OriginalPresent {
		return binding.Leaving, statusErr // This is the last chance to learn how the run ended.
	}
	if state == retention.OriginalDeleted && h.discarded(s) && !s.Assignment.Ending() {
		return binding.Leaving, statusErr // It serves until its replacements do.
	}
	if state == retention.OriginalUncached && h.standsIn(s) {
		return binding.Leaving, queue.ErrAgain
	}
	reached, err := s.retire(ctx, state)
	return reached, cmp.Or(err, statusErr)
}

// standsIn reports whether a copy without an original is to serve a little longer. A restore of the target brings back
// Pods that a cluster hub has since replaced, and loses their replacements. The old ones are then all that serves.
func (pods) standsIn(s *step) bool {
	if !s.hub.Policy.RunsControllers || s.original != nil || s.Assignment.Ending() || s.isOrphan() || s.restored() || translate.Finished(s.existing) {
		return false
	}
	if s.notes.OriginalMissed.IsZero() {
		s.notes.OriginalMissed = time.Now()
	}
	return time.Since(s.notes.OriginalMissed) < s.timings.PodReplacement
}

// discarded reports whether a failover, and not a user, has removed the original from the hub.
func (h pods) discarded(s *step) bool {
	grace := h.asked(s).GraceSeconds
	return grace != nil && *grace == 0 && s.Assignment.FailingOver()
}

func (h pods) terms(s *step) target.Terms {
	if h.discarded(s) {
		return target.Terms{}
	}
	return h.asked(s)
}

// asked returns the grace period that the original was deleted with, and whether that was an eviction.
func (pods) asked(s *step) (terms target.Terms) {
	if s.paired() && s.original.GetDeletionTimestamp() != nil {
		terms = target.Terms{GraceSeconds: translate.GivenGrace(s.original), Evict: translate.Evicted(s.original)}
	} else if t := binding.TombstoneOf(s.Assignment, s.origin.UID); t != nil {
		terms = target.Terms{GraceSeconds: t.GraceSeconds, Evict: t.Evicted}
	}
	terms.Evict = terms.Evict && s.hub.Policy.TargetGuardsEviction(s.Assignment)
	return terms
}

// finishDeletion removes a deleted original once it has no copy, or only an orphan.
// While the target cannot be reached, the leader does that, and leaves a tombstone.
func (h pods) finishDeletion(ctx context.Context, s *step) error {
	switch {
	case !originals.Lingers(s.original), s.paired() && !s.isOrphan():
		return nil
	case s.paired():
	case s.TargetNamespace == "" && s.recorded() != retention.NotRecorded:
		return nil // The copy may be in a namespace that has yet to be found.
	default:
		if err := h.confirmNoCopy(ctx, s); err != nil {
			return err
		}
		// Controllers whose finalizers hold the original wait for its outcome.
		if last := h.lastCopy(s); last != nil && translate.Finished(last) {
			if err := h.relayStatus(ctx, s, last, true); err != nil {
				return err
			}
		}
	}
	return s.hub.Originals.RemovePod(ctx, s.original)
}
