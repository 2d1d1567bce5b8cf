package runner

import (
	"context"
	"errors"
	"time"

	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// surveyDelay lets the rest of a relist arrive, so that the brake sees all that is missing.
const surveyDelay = 300 * time.Millisecond

// retire deals with a copy that is no longer to be updated. The caches only say
// whether there is a question; the verdict rests on live reads of the hub.
func (s *step) retire(ctx context.Context, cached retention.Original) (progress, error) {
	ending := s.assignment.Ending()
	switch {
	case s.copyState() == retention.CopyOrphan && s.original != nil && !ending && cached != retention.OriginalDetached && s.original.GetDeletionTimestamp() == nil:
		return waiting, errors.New("an earlier run of this name is an orphan on the target; prune it with `holdfast workload prune`, or use another name")
	case s.copyState() == retention.CopyOrphan:
		return s.unsynced(), nil
	case s.existing.GetDeletionTimestamp() != nil && !s.hastened(cached):
		return terminating, nil
	case ending && cached == retention.OriginalPresent && (s.exit == nil || s.assignment.NamespaceTombstone() != nil):
		// The withdrawal is yet to be checked, or the hub has yet to empty the namespace.
		return leaving, nil
	case ending && cached == retention.OriginalPresent && s.exit.Committed.LeaveRunning:
		return withheld, nil
	case s.Target().Spec.Paused:
		return leaving, errPaused
	case cached == retention.OriginalUncached && s.entry.survey == nil:
		s.chores.AddAfter(chore{task: surveyTask}, surveyDelay)
		return leaving, errAgain
	}
	if cached == retention.OriginalPresent && s.lane.kind.RunOnce && runRecord(s.original) == s.ref.String() {
		// This is the last chance to learn how the run ended.
		if err := s.bringStatusUp(ctx, true); err != nil {
			return leaving, err
		}
	}

	facts, err := s.liveFacts(ctx, cached)
	switch verdict := retention.Decide(facts); verdict.Action() {
	case retention.Delete:
		return leaving, s.deleteWithin(ctx, verdict, s.lane.kind.GroupVersionResource, s.existing, s.grace())
	case retention.Orphan:
		if err := s.markCopy(ctx, verdict.Reason()); err != nil {
			return leaving, err
		}
		return s.unsynced(), nil
	}
	if err == nil {
		err = errAgain
	}
	return leaving, err
}

func (s *step) unsynced() progress {
	if s.original == nil {
		return absent
	}
	return withheld
}

func (s *step) copyState() retention.Copy {
	if translate.OrphanReason(s.existing) != "" {
		return retention.CopyOrphan
	}
	return retention.CopyPresent
}

// liveFacts reads the original first, and the signs of a removal after it.
func (s *step) liveFacts(ctx context.Context, cached retention.Original) (retention.Facts, error) {
	original, err := s.source.Originals.GetLive(ctx, s.lane.kind, s.binding.namespace, s.name)
	if going, kindErr := s.source.Removal.KindGoing(ctx, s.lane.kind); going {
		return retention.Facts{Hub: retention.HubRemoving}, nil
	} else if err = errors.Join(err, kindErr); err != nil {
		return retention.Facts{Hub: retention.HubUnreachable}, err
	}
	found, err := s.gather(ctx, s.binding)
	if found.hub != retention.HubNormal {
		return retention.Facts{Hub: found.hub}, err
	}

	s.assignment = found.assignment
	facts := retention.Facts{
		Original: s.stateOf(original),
		Restored: s.inherited() || !found.ledger.Covers(s.origin.Stamp),
		Stateful: s.origin.Stateful || (original != nil && s.lane.kind.Stateful(original)),
		RunOnce:  s.lane.kind.RunOnce,
	}
	switch {
	case facts.Original != cached:
		// The hub has moved on, or its watch is stale.
		facts.Original = retention.OriginalUncached
	case cached != retention.OriginalUncached:
	case s.assignment.NamespaceTombstone() != nil && !facts.Restored:
		facts.Original = retention.OriginalDeleted
	default:
		facts.Original, facts.Survey = retention.OriginalMissing, *s.entry.survey
	}
	if s.exit != nil && s.assignment.Committed() {
		facts.Exit = *s.exit
	}
	return facts, nil
}

// markCopy makes the copy an orphan, or with no reason, ends that.
func (s *step) markCopy(ctx context.Context, reason retention.Reason) error {
	o, err := s.mark(ctx, s.lane.kind, s.existing, reason)
	if err == nil {
		s.see(o)
		s.entry.memory.wroteCopy = wrote(o)
	}
	return err
}
