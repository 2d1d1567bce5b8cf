// Package retention is the deletion table: it decides, without a client, what
// becomes of a copy. Only Decide and DecideMirrored can make a Verdict that allows a delete.
package retention

import "github.com/holdfast-dev/holdfast/api/v1alpha1"

// Facts are what is known about one copy, or about all the copies of an
// Assignment. The zero value describes a copy with which all is well.
type Facts struct {
	Hub Hub
	// Restored is true if the hub has no record of making the copy: it is older
	// than the Assignment, or newer than the hub's history.
	Restored bool
	Original Original
	Copy     Copy
	Stateful bool
	RunOnce  bool
	// Survey is needed for an original that is missing.
	Survey Survey
	// Exit is needed to decide whether a namespace leaves a target.
	Exit Exit
}

// Hub is the state of the hub, and of Holdfast on it.
type Hub int

// The states of the hub.
const (
	HubNormal Hub = iota
	// HubRemoving means that Holdfast, one of its CRDs or a home namespace is being removed.
	HubRemoving
	// HubUnreachable means that a live read failed.
	HubUnreachable
)

// Original is what is known of a copy's original.
type Original int

// The states of an original.
const (
	OriginalPresent Original = iota
	// OriginalDetached is one that its user has told to stay on the hub.
	OriginalDetached
	// OriginalFinalizing was deleted by a user, and has other controllers' finalizers.
	OriginalFinalizing
	// OriginalDeleted was seen to be deleted by a user, itself or with its namespace.
	OriginalDeleted
	// OriginalUncached is absent from a cache, which proves nothing.
	OriginalUncached
	// OriginalMissing is absent from a live read, and nobody saw it deleted.
	OriginalMissing
	// OriginalUnassigned is any original of a namespace that has no Assignment on the target.
	OriginalUnassigned
	// OriginalTaken is a Pod that the hub deleted by itself, for what it believed of a virtual Node.
	OriginalTaken
)

// Copy is what is known of a copy.
type Copy int

// The states of a copy.
const (
	CopyPresent Copy = iota
	// CopyMissing was made, and is not on the target now.
	CopyMissing
	// CopyImmutable differs from its original in a field that cannot be changed.
	CopyImmutable
	// CopyOrphan is marked as an orphan.
	CopyOrphan
	// CopyPruned is an orphan that a user has asked to prune.
	CopyPruned
	// CopyExpiredToken is the Secret of a hub token that has expired, and that no copy mounts.
	CopyExpiredToken
)

// Survey counts a target's copies, and those of them whose originals are missing.
type Survey struct{ Missing, Total int }

// brakeMinimum keeps the brake off where a few deletions are most of a small target.
const brakeMinimum = 20

func (s Survey) brakes() bool { return s.Missing >= brakeMinimum && 2*s.Missing > s.Total }

// Exit is what bears on taking a namespace off a target.
type Exit struct {
	// Unwanted is Unplaced, TargetDeselected or Surplus if the Placement has let go.
	Unwanted v1alpha1.WithdrawalReason
	// NothingSelected is true if the Placement's selectors match no target at all.
	NothingSelected bool
	// DelayOver is true once the withdraw delay has passed.
	DelayOver bool

	TargetDeleted bool
	Drained       bool
	Heartbeat     v1alpha1.HeartbeatState
	Eviction      v1alpha1.EvictionPolicy
	MassLoss      bool

	Scheduling     v1alpha1.SchedulingType
	StatefulPolicy v1alpha1.StatefulPolicy
	HoldsState     bool
	Replacement    Replacement

	// Committed is the withdrawal that a runner is carrying out. With it, only
	// HoldsState and Replacement still count.
	Committed *v1alpha1.Withdrawal
}

// Replacement is the state of what would serve in place of the copies.
type Replacement int

// The states of a replacement.
const (
	// ReplacementNone means that no other target can serve.
	ReplacementNone Replacement = iota
	ReplacementNotNeeded
	ReplacementPending
	ReplacementAvailable
)
