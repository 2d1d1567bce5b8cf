package schedule

import "github.com/holdfast-dev/holdfast/api/v1alpha1"

// hold is why a placement stays on a target that it has a cause to leave. It completes "The placement stays on target T, ...".
type hold string

const (
	holdState           hold = "because it holds state. No data moves; set statefulPolicy to Recreate to start afresh elsewhere"
	holdNoOtherTarget   hold = "because no other target is eligible"
	holdNothingSelected hold = "because spec.locationSelectors match no target"
	holdEvictionOff     hold = "whose evictionPolicy is Never. Drain it to move the placement"
	holdMassLoss        hold = "which was lost together with most others. Drain it to move the placement"
	holdPlacedOnAll     hold = "because a placement on all targets does not fail over"
	holdShareMoves      hold = holdPlacedOnAll + ". Its share of divided replicas goes to the targets that answer, and its own pods are left running"
)

// cause is a placement's cause to leave a target. The zero value means that it has none.
type cause struct {
	reason v1alpha1.WithdrawalReason
	held   hold
}

func (c cause) leaves() bool { return c.reason != "" && c.held == "" }

// causeToLeave returns the first cause that applies. t is nil if the SyncTarget is gone.
// pinned is true if the target holds state that must not start afresh elsewhere.
func (r *request) causeToLeave(t *target, pinned bool) cause {
	deselected := t != nil && !r.selected[t.ref]
	var c cause
	switch {
	case deselected && len(r.selected) > 0 && r.all():
		return cause{reason: v1alpha1.WithdrawalTargetDeselected} // The other targets go on, and none takes its place.
	case deselected && len(r.selected) > 0:
		c.reason = v1alpha1.WithdrawalTargetDeselected
	case t == nil || t.DeletionTimestamp != nil:
		c.reason = v1alpha1.WithdrawalTargetDeleted
	case t.drained:
		c.reason = v1alpha1.WithdrawalDrained
	case t.heartbeat == v1alpha1.HeartbeatExpired:
		c = cause{v1alpha1.WithdrawalExpired, r.failoverHold(t)}
	case deselected:
		c = cause{v1alpha1.WithdrawalTargetDeselected, holdNothingSelected}
	}
	if c.leaves() && pinned {
		c.held = holdState
	}
	return c
}

func (r *request) failoverHold(t *target) hold {
	switch {
	case t.Spec.EvictionPolicy == v1alpha1.EvictNever:
		return holdEvictionOff
	case r.all() && r.Spec.Divide != nil && !t.keepsShare():
		return holdShareMoves
	case r.all():
		return holdPlacedOnAll
	case t.massLoss:
		return holdMassLoss
	}
	return ""
}
