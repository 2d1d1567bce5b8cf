package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// podTrail is what the watches have shown of the end of a Pod, which no cache holds by the time of its step.
type podTrail struct {
	// last is the copy as it was when it was seen to go.
	last *translate.Object
	// interrupted is a copy that was deleted before it had finished.
	interrupted types.UID
	// taken is an original that went because the hub took it.
	taken types.UID
}

func (b *binding) notePodCopy(c watchcache.Change) {
	o := c.Object()
	gone := c.New == nil && !c.Listed
	interrupted := translate.Interrupted(o) || (gone && !translate.Finished(o))
	if !gone && !interrupted {
		return
	}
	b.locked(func() {
		trail := &b.entry(objectKey{translate.Pods, o.GetName()}).pod
		if gone {
			trail.last = o
		}
		if interrupted {
			trail.interrupted = o.GetUID()
		}
	})
}

// leftRunning reports whether an original that has gone was taken by the hub, so that its copy stays.
func (s *step) leftRunning(uid types.UID) bool {
	i := slices.IndexFunc(s.assignment.Spec.Tombstones, func(t v1alpha1.Tombstone) bool { return t.UID == uid })
	if i >= 0 {
		return s.assignment.Spec.Tombstones[i].LeaveRunning
	}
	return s.entry.pod.taken == uid
}

// lastCopy returns the original's copy, or its last version if that was seen to go, or nil.
func (s *step) lastCopy() *translate.Object {
	if s.paired() {
		return s.existing
	}
	if origin, ours := s.conn.Owner.OriginOf(s.entry.pod.last); ours && origin.UID == s.original.GetUID() {
		return s.entry.pod.last
	}
	return nil
}

// noticeLoss ends an original whose copy was deleted from under it. It does not wait for that copy to
// go, which on a dead node it never does: a controller replaces a terminating Pod, and must see this one fail.
func (s *step) noticeLoss(ctx context.Context) error {
	if !s.boundHere() || s.original.GetDeletionTimestamp() != nil || translate.Finished(s.original) || translate.Detached(s.original) {
		return nil
	}
	last := s.lastCopy()
	switch {
	case last == nil || (last == s.existing && last.GetDeletionTimestamp() == nil):
		return nil
	case !translate.Interrupted(last) && s.entry.pod.interrupted != last.GetUID():
		return s.relayStatus(ctx, last, true)
	case s.assignment.Committed():
		return s.failPod(ctx, v1alpha1.ReasonWithdrawn, s.withdrawnMessage())
	}
	return s.failPod(ctx, v1alpha1.ReasonCopyDeleted, fmt.Sprintf("Its copy on target %s was deleted or evicted there. A Pod is not run again.", s.ref))
}

func (s *step) withdrawnMessage() string {
	return fmt.Sprintf("Its namespace has left target %s: %s. A Pod does not move.", s.ref, s.assignment.Spec.Withdrawal.Reason)
}

// failWithdrawn ends an original that has no copy, and can get none because its namespace is leaving.
func (s *step) failWithdrawn(ctx context.Context) error {
	if !s.boundHere() || translate.Finished(s.original) || !s.assignment.Committed() || s.assignment.Spec.Withdrawal.LeaveRunning {
		return nil
	}
	if translate.Pinned(s.original) && runRecord(s.original) == "" {
		return nil // Its replacement would be born here too, and fail in turn.
	}
	if err := s.confirmNoCopy(ctx); err != nil {
		return err
	}
	return s.failPod(ctx, v1alpha1.ReasonWithdrawn, s.withdrawnMessage())
}

// confirmNoCopy fails with errAgain if the target has a copy of the original that the cache lacks.
func (s *step) confirmNoCopy(ctx context.Context) error {
	if s.targetNamespace == "" {
		return nil
	}
	if err := s.fetch(ctx); err != nil && !errors.Is(err, errForeign) {
		return err
	}
	if s.paired() {
		return errAgain
	}
	return nil
}

func (s *step) failPod(ctx context.Context, reason, message string) error {
	return s.fail(ctx, translate.PodFailure(s.original, reason, message, time.Now()), reason, message)
}

// retirePod is retire, with the status and the grace period still following.
func (s *step) retirePod(ctx context.Context, state retention.Original) (progress, error) {
	var statusErr error
	if s.copyState() != retention.CopyOrphan && state != retention.OriginalDetached {
		statusErr = s.relayStatus(ctx, s.existing, true)
	}
	if statusErr != nil && state == retention.OriginalPresent {
		return leaving, statusErr // This is the last chance to learn how the run ended.
	}
	reached, err := s.retire(ctx, state)
	if err == nil {
		err = statusErr
	}
	return reached, err
}

// grace returns the grace period that a user gave the deletion of a Pod, or nil for the copy's own.
func (s *step) grace() *int64 {
	if s.lane.kind != translate.Pods || !s.paired() || s.original.GetDeletionTimestamp() == nil {
		return nil
	}
	seconds := translate.DeletionGrace(s.original)
	if seconds == 0 && translate.Finished(s.original) {
		return nil // The hub chose that zero, and the copy may still be running.
	}
	return &seconds
}

// hastened reports whether a user has asked for a shorter grace period than the copy is being deleted with.
func (s *step) hastened(state retention.Original) bool {
	grace := s.grace()
	return state == retention.OriginalDeleted && grace != nil && *grace < translate.DeletionGrace(s.existing)
}

// finishDeletion removes a deleted original once it has no copy, or an orphan for one.
// While the target cannot be reached, that falls to the leader, which leaves a tombstone.
func (s *step) finishDeletion(ctx context.Context) error {
	switch {
	case !originals.Lingers(s.original), s.paired() && s.copyState() != retention.CopyOrphan:
		return nil
	case s.paired():
	case s.targetNamespace == "" && runRecord(s.original) != "":
		return nil // The copy may be in a namespace that has yet to be found.
	default:
		if err := s.confirmNoCopy(ctx); err != nil {
			return err
		}
		if err := s.reportEnd(ctx); err != nil {
			return err
		}
	}
	return s.source.Originals.RemovePod(ctx, s.original)
}

// reportEnd gives a deleted original its outcome, for the controllers whose finalizers wait for one.
func (s *step) reportEnd(ctx context.Context) error {
	if last := s.lastCopy(); last != nil && translate.Finished(last) {
		return s.relayStatus(ctx, last, true)
	}
	return nil
}
