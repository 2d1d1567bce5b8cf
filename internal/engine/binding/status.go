package binding

// Replaces reports whether a Tally is to become the Assignment's status. It is not while it is
// incomplete and the status that an earlier runner left is the better guess.
func (b *Binding) Replaces(t *Tally) bool {
	if t.Unread && b.resumed && !b.reported.Load() && len(t.failures) == 0 {
		return false
	}
	b.reported.Store(true)
	return true
}

// HoldsState returns whether the Assignment is to say that it holds state, given whether it says so now. Absence from
// the caches is no evidence that the state has gone: doubted asks the caller, once, for a live read and NoteLiveState.
func (b *Binding) HoldsState(t *Tally, says bool) (holds, doubted bool) {
	if t.HoldsState {
		b.stateless.Store(false)
		b.stateDoubted.Store(false)
		return true, false
	}
	doubted = says && !t.Unread && !b.stateDoubted.Swap(true)
	return says && !b.stateless.Load(), doubted
}

// NoteLiveState takes the result of that live read, and reports whether it still disagrees with the caches.
func (b *Binding) NoteLiveState(holds bool) (stillDoubted bool) {
	if b.stateless.Store(!holds); !holds {
		b.Announce()
	}
	return holds && b.stateDoubted.Load()
}
