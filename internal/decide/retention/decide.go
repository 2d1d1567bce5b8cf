package retention

import "github.com/holdfast-dev/holdfast/api/v1alpha1"

// Decide applies the first row of the deletion table that fits, and returns a
// verdict for the one object that f.UID names. The rows are numbered as in docs/safety.md.
func Decide(f Facts) Verdict {
	if f.Hub != HubNormal {
		return f.Hub.keep() // Row 1.
	}
	v := Forecast(f)
	v.uid = f.UID
	return v
}

// Forecast returns what Decide would say if the hub turned out to be normal. It serves for
// planning, and for choices that delete nothing: its verdict is for no object, so no delete passes with it.
func Forecast(f Facts) Verdict {
	switch {
	// A token has no original, and so no row.
	case f.Copy == CopyExpiredToken:
		return rule(Delete, TokenExpired)

	// An orphan is outside the table: only its original's return or a prune ends that.
	case f.Copy == CopyPruned:
		return rule(Delete, Pruned)
	case f.Copy == CopyOrphan && (f.Original != OriginalPresent || f.Exit.Committed != nil):
		return rule(Keep, Orphaned)
	case f.Original == OriginalDetached:
		return rule(Orphan, Detached)
	case f.Original == OriginalTaken:
		return rule(Orphan, TakenByHub)
	case f.Original == OriginalUncached:
		return rule(Keep, NoEvidence)

	// Row 2.
	case f.Original == OriginalUnassigned:
		return rule(Orphan, Unassigned)
	case f.Restored && f.Original == OriginalMissing:
		return rule(Orphan, HubRestored)
	case (f.Restored || f.Copy == CopyOrphan) && f.Original == OriginalPresent && f.Exit.Committed == nil:
		return rule(Adopt, HubRestored)
	case f.Restored && f.Original == OriginalPresent && !f.Exit.Committed.LeaveRunning:
		// The withdrawal may be an old one that came back with the backup.
		return rule(Orphan, HubRestored)

	// Row 3.
	case f.Original == OriginalFinalizing:
		return rule(Keep, Finalizing)
	case f.Original == OriginalDeleted:
		return rule(Delete, DeletedOnHub)

	// Row 4.
	case f.Original == OriginalMissing && f.Stateful:
		return rule(Orphan, MissingOnHub)
	case f.Original == OriginalMissing && f.Survey.Total == 0:
		return rule(Keep, NoEvidence)
	case f.Original == OriginalMissing && f.Survey.brakes():
		return rule(Orphan, Brake)
	case f.Original == OriginalMissing:
		return rule(Delete, MissingOnHub)
	}

	// Rows 5 to 8.
	if v := f.Exit.decide(f.Stateful); v.reason != Wanted {
		return v
	}

	// Row 9, and a change that only a new copy can take.
	switch {
	case f.Copy == CopyMissing && f.RunOnce:
		return rule(Fail, DeletedOnTarget)
	case f.Copy == CopyMissing:
		return rule(Remake, DeletedOnTarget)
	case f.Copy == CopyImmutable && !f.Stateful && !f.RunOnce:
		return rule(Delete, ImmutableChanged)
	}
	return rule(Keep, Wanted)
}

func (e Exit) decide(stateful bool) Verdict {
	e.HoldsState = e.HoldsState || stateful
	if e.Committed != nil {
		return e.carryOut()
	}
	unwanted := e.unwanted()
	if unwanted.action != Keep {
		return unwanted
	}
	if v := e.evicted(); v.reason != Wanted {
		return v
	}
	return unwanted
}

// unwanted is row 5.
func (e Exit) unwanted() Verdict {
	deselected := e.Unwanted == v1alpha1.WithdrawalTargetDeselected
	switch {
	case e.Unwanted == "":
		return rule(Keep, Wanted)
	case deselected && e.NothingSelected:
		return rule(Keep, NothingSelected)
	case deselected && e.pinned() && e.Scheduling != v1alpha1.SchedulingAll:
		return rule(Keep, HoldsState)
	case e.Replacement == ReplacementNone:
		return rule(Keep, NoOtherTarget)
	case !e.DelayOver || e.Replacement == ReplacementPending:
		return rule(Withdraw, Reason(e.Unwanted))
	}
	return e.due(e.Unwanted)
}

// evicted is rows 6 to 8.
func (e Exit) evicted() Verdict {
	var cause v1alpha1.WithdrawalReason
	switch {
	case e.TargetDeleted:
		cause = v1alpha1.WithdrawalTargetDeleted
	case e.Drained:
		cause = v1alpha1.WithdrawalDrained
	case e.Heartbeat == v1alpha1.HeartbeatLost:
		return rule(Keep, InGracePeriod)
	case e.Heartbeat != v1alpha1.HeartbeatExpired:
		return rule(Keep, Wanted)
	case e.Eviction == v1alpha1.EvictNever:
		return rule(Keep, EvictionOff)
	case e.Scheduling == v1alpha1.SchedulingAll:
		return rule(Keep, PlacedOnAll)
	case e.MassLoss:
		return rule(Keep, MassLoss)
	default:
		cause = v1alpha1.WithdrawalExpired
	}

	stay := Keep
	if e.TargetDeleted {
		stay = LeaveRunning
	}
	switch {
	case e.pinned():
		return rule(stay, HoldsState)
	case e.Replacement == ReplacementNone:
		return rule(stay, NoOtherTarget)
	case e.Replacement != ReplacementAvailable:
		return rule(Withdraw, Reason(cause))
	}
	return e.due(cause)
}

// carryOut judges a committed withdrawal, which a lost target may learn of
// long after the replacement was last available.
func (e Exit) carryOut() Verdict {
	switch {
	case e.Committed.LeaveRunning:
		return rule(LeaveRunning, Reason(e.Committed.Reason))
	case e.Committed.Replaced && e.Replacement == ReplacementNone:
		return rule(Orphan, ReplacementLost)
	case e.Committed.Replaced && e.Replacement == ReplacementPending:
		return rule(Withdraw, Reason(e.Committed.Reason))
	}
	return e.due(e.Committed.Reason)
}

func (e Exit) due(cause v1alpha1.WithdrawalReason) Verdict {
	if e.HoldsState {
		return rule(Orphan, Reason(cause))
	}
	return rule(Delete, Reason(cause))
}

func (e Exit) pinned() bool {
	return e.HoldsState && e.StatefulPolicy != v1alpha1.StatefulRecreate
}
