package v1alpha1

import "k8s.io/apimachinery/pkg/types"

// Committed reports whether the Assignment has a withdrawal that can no longer be called off.
func (a *Assignment) Committed() bool {
	return a.Spec.Withdrawal != nil && a.Spec.Withdrawal.Committed
}

// Move returns how far the Assignment's namespace has gone over to another target, or "".
func (a *Assignment) Move() MovePhase {
	if a.Spec.Withdrawal == nil {
		return ""
	}
	return a.Spec.Withdrawal.Move
}

// FailingOver reports whether a cluster hub has begun to replace the Pods of a target that expired. If that has returned since, it is surplus.
func (a *Assignment) FailingOver() bool {
	return a.Move() == MoveEvicting && !a.Spec.Standby && (a.Spec.Withdrawal.Reason == WithdrawalExpired || a.Spec.Withdrawal.Reason == WithdrawalSurplus)
}

// NamespaceTombstone returns the record that the hub namespace was deleted, or nil.
func (a *Assignment) NamespaceTombstone() *Tombstone {
	for i, t := range a.Spec.Tombstones {
		if t.GroupResource == (GroupResource{Resource: "namespaces"}) {
			return &a.Spec.Tombstones[i]
		}
	}
	return nil
}

// Ending reports whether the namespace is leaving the target for good.
func (a *Assignment) Ending() bool {
	return a.Committed() || a.NamespaceTombstone() != nil
}

// TombstoneState returns the runner's answer to a tombstone, or "" if it has given none.
func (a *Assignment) TombstoneState(uid types.UID) TombstoneState {
	for _, t := range a.Status.Tombstones {
		if t.UID == uid {
			return t.State
		}
	}
	return ""
}
