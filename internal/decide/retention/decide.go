package retention

import "github.com/holdfast-dev/holdfast/api/v1alpha1"

// Decide applies the first row of the deletion table that fits. The rows are
// numbered as in docs/safety.md.
func Decide(f Facts) Verdict {
	switch {
	// Row 1.
	case f.Hub == HubRemoving:
		return Verdict{Keep, Removal}
	case f.Hub == HubUnreachable:
		return Verdict{Keep, NoEvidence}

	// A token has no original, and so no row.
	case f.Copy == CopyExpiredToken:
		return Verdict{Delete, TokenExpired}

	// An orphan is outside the table: only its original's return or a prune ends that.
	case f.Copy == CopyPruned:
		return Verdict{Delete, Pruned}
	case f.Copy == CopyOrphan && (f.Original != OriginalPresent || f.Exit.Committed != nil):
		return Verdict{Keep, Orphaned}
	case f.Original == OriginalDetached:
		return Verdict{Orphan, Detached}
	case f.Original == OriginalTaken:
		return Verdict{Orphan, TakenByHub}
	case f.Original == OriginalUncached:
		return Verdict{Keep, NoEvidence}

	// Row 2.
	case f.Original == OriginalUnassigned:
		return Verdict{Orphan, Unassigned}
	case f.Restored && f.Original == OriginalMissing:
		return Verdict{Orphan, HubRestored}
	case (f.Restored || f.Copy == CopyOrphan) && f.Original == OriginalPresent && f.Exit.Committed == nil:
		return Verdict{Adopt, HubRestored}
	case f.Restored && f.Original == OriginalPresent && !f.Exit.Committed.LeaveRunning:
		// The withdrawal may be an old one that came back with the backup.
		return Verdict{Orphan, HubRestored}

	// Row 3.
	case f.Original == OriginalFinalizing:
		return Verdict{Keep, Finalizing}
	case f.Original == OriginalDeleted:
		return Verdict{Delete, DeletedOnHub}

	// Row 4.
	case f.Original == OriginalMissing && f.Stateful:
		return Verdict{Orphan, MissingOnHub}
	case f.Original == OriginalMissing && f.Survey.brakes():
		return Verdict{Orphan, Brake}
	case f.Original == OriginalMissing:
		return Verdict{Delete, MissingOnHub}
	}

	// Rows 5 to 8.
	if v := f.Exit.decide(f.Stateful); v.reason != Wanted {
		return v
	}

	// Row 9, and a change that only a new copy can take.
	switch {
	case f.Copy == CopyMissing && f.RunOnce:
		return Verdict{Fail, DeletedOnTarget}
	case f.Copy == CopyMissing:
		return Verdict{Remake, DeletedOnTarget}
	case f.Copy == CopyImmutable && !f.Stateful && !f.RunOnce:
		return Verdict{Delete, ImmutableChanged}
	}
	return Verdict{Keep, Wanted}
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
		return Verdict{Keep, Wanted}
	case deselected && e.NothingSelected:
		return Verdict{Keep, NothingSelected}
	case deselected && e.pinned() && e.Scheduling != v1alpha1.SchedulingAll:
		return Verdict{Keep, HoldsState}
	case e.Replacement == ReplacementNone:
		return Verdict{Keep, NoOtherTarget}
	case !e.DelayOver || e.Replacement == ReplacementPending:
		return Verdict{Withdraw, Reason(e.Unwanted)}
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
		return Verdict{Keep, InGracePeriod}
	case e.Heartbeat != v1alpha1.HeartbeatExpired:
		return Verdict{Keep, Wanted}
	case e.Eviction == v1alpha1.EvictNever:
		return Verdict{Keep, EvictionOff}
	case e.Scheduling == v1alpha1.SchedulingAll:
		return Verdict{Keep, PlacedOnAll}
	case e.MassLoss:
		return Verdict{Keep, MassLoss}
	default:
		cause = v1alpha1.WithdrawalExpired
	}

	stay := Keep
	if e.TargetDeleted {
		stay = LeaveRunning
	}
	switch {
	case e.pinned():
		return Verdict{stay, HoldsState}
	case e.Replacement == ReplacementNone:
		return Verdict{stay, NoOtherTarget}
	case e.Replacement != ReplacementAvailable:
		return Verdict{Withdraw, Reason(cause)}
	}
	return e.due(cause)
}

// carryOut judges a committed withdrawal, which a lost target may learn of
// long after the replacement was last available.
func (e Exit) carryOut() Verdict {
	switch {
	case e.Committed.LeaveRunning:
		return Verdict{LeaveRunning, Reason(e.Committed.Reason)}
	case e.Committed.Replaced && e.Replacement == ReplacementNone:
		return Verdict{Orphan, ReplacementLost}
	case e.Committed.Replaced && e.Replacement == ReplacementPending:
		return Verdict{Withdraw, Reason(e.Committed.Reason)}
	}
	return e.due(e.Committed.Reason)
}

func (e Exit) due(cause v1alpha1.WithdrawalReason) Verdict {
	if e.HoldsState {
		return Verdict{Orphan, Reason(cause)}
	}
	return Verdict{Delete, Reason(cause)}
}

func (e Exit) pinned() bool {
	return e.HoldsState && e.StatefulPolicy != v1alpha1.StatefulRecreate
}
