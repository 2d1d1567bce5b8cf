package retention

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Writable reports whether, by its status, a target takes writes.
func Writable(target *v1alpha1.SyncTarget) bool {
	return !target.Spec.Paused && meta.IsStatusConditionTrue(target.Status.Conditions, v1alpha1.ConditionReady)
}

// Deadline returns when a deletion on the hub, made at deletedAt, stops waiting
// for a target that has not finished assignment's part in it.
//
// A target that cannot be written gets its grace period, and one that was never
// seen gets nothing. One that is doing the work gets at least the default grace
// period: a short one is chosen for quick failover, not to cut a move short.
func Deadline(deletedAt time.Time, target *v1alpha1.SyncTarget, assignment *v1alpha1.Assignment) time.Time {
	switch {
	case target.HeartbeatState() == v1alpha1.HeartbeatPending:
		return deletedAt
	case Writable(target) && assignment.Status.State != v1alpha1.AssignmentFailing:
		return deletedAt.Add(max(target.GracePeriod(), v1alpha1.DefaultGracePeriod))
	}
	return deletedAt.Add(target.GracePeriod())
}

// Awaited reports whether a deleted hub object still waits for one target, and
// until when. The time is zero while the target's own finalizers hold the copy:
// that wait is the one that the user would have on any cluster.
func Awaited(t v1alpha1.Tombstone, target *v1alpha1.SyncTarget, assignment *v1alpha1.Assignment, now time.Time) (bool, time.Time) {
	switch state := assignment.TombstoneState(t.UID); {
	case target == nil || state == v1alpha1.TombstoneDone:
		return false, time.Time{}
	case state == v1alpha1.TombstoneDeleting && Writable(target) && assignment.Status.State != v1alpha1.AssignmentFailing:
		return true, time.Time{}
	}
	deadline := Deadline(t.DeletedAt.Time, target, assignment)
	return now.Before(deadline), deadline
}

// runnerSlack is how long after its grace period a runner should have removed a Pod.
const runnerSlack = 5 * time.Second

// LeftToRunner reports whether a deleted Pod, whose grace period ends at graceEnd, needs no tombstone yet. The target may be nil.
func LeftToRunner(graceEnd time.Time, target *v1alpha1.SyncTarget, now time.Time) bool {
	return target != nil && Writable(target) && now.Before(graceEnd.Add(runnerSlack))
}

// PodAwaited is Awaited for a Pod, whose tombstone may have found no room in the Assignment.
//
// A forced deletion waits for no node, here as on any cluster. Without its
// tombstone a copy is taken to be deleted, so one that is to stay must have it.
func PodAwaited(t v1alpha1.Tombstone, forced bool, target *v1alpha1.SyncTarget, assignment *v1alpha1.Assignment, now time.Time) bool {
	if !slices.ContainsFunc(assignment.Spec.Tombstones, func(kept v1alpha1.Tombstone) bool { return kept.UID == t.UID }) {
		if whole := assignment.NamespaceTombstone(); whole != nil {
			t = *whole
		} else {
			return target != nil && (t.LeaveRunning || !forced)
		}
	}
	waits, _ := Awaited(t, target, assignment, now)
	return waits && !forced
}
