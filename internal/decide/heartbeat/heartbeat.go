// Package heartbeat decides, without a client, what a target's silence means.
package heartbeat

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Observation is what one runner has seen of its target.
type Observation struct {
	// Since is when the runner began to listen without a break. Earlier silence
	// may be the operator's or the hub's fault, and is not held against the target.
	Since time.Time
	// Awake is when the runner last showed that it is running.
	Awake time.Time
	// LastAnswer is when the right cluster last answered this runner, or zero.
	LastAnswer time.Time
	// LastRefusal is when credentials last stood in the way, or zero: the target answered 401 or 403,
	// its certificate was not trusted, or the hub had no kubeconfig that could be used.
	LastRefusal time.Time
}

// Frozen reports whether the operator's process seems to have been stopped, as by a suspended machine. A runner shows four
// times in each timeout that it is awake, so this means that it has missed one. A shorter stop still leaves a probe the time to be answered.
func (o Observation) Frozen(now time.Time, timeout time.Duration) bool {
	return now.Sub(o.Awake) > timeout/2
}

// Record is the heartbeat as a SyncTarget's status keeps it.
type Record struct {
	State v1alpha1.HeartbeatState
	// LostAt is when a Lost or Expired target's timeout ran out.
	LostAt time.Time
	// Refusing is true for a Lost target that refuses Holdfast. It is alive, so its grace period does not run.
	Refusing bool
}

// Recorded reads a target's record.
func Recorded(target *v1alpha1.SyncTarget) Record {
	r := Record{State: target.HeartbeatState()}
	if r.Silent() {
		r.LostAt = meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionHeartbeatHealthy).LastTransitionTime.Time
		r.Refusing = r.State == v1alpha1.HeartbeatLost && target.Status.GraceDeadline == nil
	}
	return r
}

// Silent reports whether the target is Lost or Expired.
func (r Record) Silent() bool {
	return r.State == v1alpha1.HeartbeatLost || r.State == v1alpha1.HeartbeatExpired
}

// Next returns the target's record at now, and when to ask again if nothing
// else happens. That time is zero if only an answer can change the record.
func Next(target *v1alpha1.SyncTarget, seen Observation, now time.Time) (Record, time.Time) {
	record, timeout := Recorded(target), target.HeartbeatTimeout()

	silentSince := seen.Since
	if seen.LastAnswer.After(silentSince) {
		silentSince = seen.LastAnswer
	}
	// Status keeps whole seconds, and rounding down would shorten the grace period.
	lostAt := CeilSecond(silentSince.Add(timeout))
	if seen.Frozen(now, timeout) {
		// The process was frozen, and its runner has not yet had the chance to probe.
		return record, now.Add(timeout / 4)
	}
	var refusingUntil time.Time
	if !seen.LastRefusal.IsZero() {
		refusingUntil = CeilSecond(seen.LastRefusal.Add(timeout))
	}
	if now.Before(lostAt) {
		switch {
		case !seen.LastAnswer.IsZero() && !seen.LastAnswer.Before(seen.Since):
			record = Record{State: v1alpha1.HeartbeatHealthy}
		case record.Silent() && now.Before(refusingUntil):
			record.State, record.Refusing = v1alpha1.HeartbeatLost, true
		case record.State == v1alpha1.HeartbeatExpired && now.Before(record.deadline(target)):
			// The grace period has been lengthened.
			record.State = v1alpha1.HeartbeatLost
		}
		return record, lostAt
	}

	// An answer counts even if the write that would have recorded it failed.
	answered := !seen.LastAnswer.IsZero() && !seen.LastAnswer.Before(record.LostAt)
	switch {
	case answered || record.State == v1alpha1.HeartbeatHealthy:
		record.LostAt = lostAt
	case record.State == v1alpha1.HeartbeatPending:
		return record, time.Time{}
	}
	if now.Before(refusingUntil) {
		return Record{State: v1alpha1.HeartbeatLost, LostAt: record.LostAt, Refusing: true}, refusingUntil
	}
	// Silence begins where the refusals end, even if those were heard by an earlier runner.
	if record.Refusing {
		record.LostAt = lostAt
	}
	if refusingUntil.After(record.LostAt) {
		record.LostAt = refusingUntil
	}
	if deadline := record.deadline(target); now.Before(deadline) {
		return Record{State: v1alpha1.HeartbeatLost, LostAt: record.LostAt}, deadline
	}
	return Record{State: v1alpha1.HeartbeatExpired, LostAt: record.LostAt}, time.Time{}
}

// deadline is when a silent target expires.
func (r Record) deadline(target *v1alpha1.SyncTarget) time.Time {
	return CeilSecond(r.LostAt.Add(target.GracePeriod()))
}

// CeilSecond rounds up to the precision of a time in the API.
func CeilSecond(t time.Time) time.Time {
	return t.Add(time.Second - 1).Truncate(time.Second)
}

// Write stores the record in the target's status.
func (r Record) Write(target *v1alpha1.SyncTarget) {
	c := metav1.Condition{
		Type:               v1alpha1.ConditionHeartbeatHealthy,
		Status:             metav1.ConditionFalse,
		Reason:             string(r.State),
		ObservedGeneration: target.Generation,
		LastTransitionTime: metav1.NewTime(r.LostAt),
	}
	deadline := r.deadline(target)
	switch r.State {
	case v1alpha1.HeartbeatPending:
		c.Status, c.Message = metav1.ConditionUnknown, "The target has never answered."
	case v1alpha1.HeartbeatHealthy:
		c.Status, c.Message = metav1.ConditionTrue, "The target answers."
	case v1alpha1.HeartbeatLost:
		c.Message = fmt.Sprintf("The target has stopped answering. Its copies keep running, and nothing moves before %s.",
			deadline.UTC().Format(time.RFC3339))
		if r.Refusing {
			c.Message = "The target refuses Holdfast, or its kubeconfig cannot be used. Its copies keep running, and only a drain moves them."
		}
	case v1alpha1.HeartbeatExpired:
		c.Message = "The grace period has run out. Its copies keep running; placements that can move fail over."
		if target.Spec.EvictionPolicy == v1alpha1.EvictNever {
			c.Message = "The grace period has run out. Its copies keep running, and with evictionPolicy Never only a drain moves them."
		}
	}
	meta.SetStatusCondition(&target.Status.Conditions, c)

	target.Status.GraceDeadline = nil
	if r.Silent() {
		// SetStatusCondition would keep the time of an earlier loss.
		meta.FindStatusCondition(target.Status.Conditions, c.Type).LastTransitionTime = c.LastTransitionTime
		if !r.Refusing {
			target.Status.GraceDeadline = new(metav1.NewTime(deadline))
		}
	}
}
