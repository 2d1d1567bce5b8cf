package binding

// Standing is how an object stands for another that waits for it. The zero value means that it is on its way.
type Standing struct {
	Ready bool
	// Failure says why it does not get there.
	Failure string
}

// waiter is an object that waits, with how it judges the other's entry, and what it found last.
type waiter struct {
	judge func(Entry) Standing
	found Standing
}

// Await returns how an object stands by judge, which runs under the lock. Unless it
// is ready, the first of its steps after which it stands otherwise returns waiting from Finish.
func (b *Binding) Await(key, waiting Key, judge func(Entry) Standing) Standing {
	b.mu.Lock()
	defer b.mu.Unlock()
	var e Entry
	if known := b.entries[key]; known != nil {
		e = *known
	}
	found := judge(e)
	if found.Ready {
		return found
	}
	if b.waiters[key] == nil {
		b.waiters[key] = map[Key]waiter{}
	}
	b.waiters[key][waiting] = waiter{judge, found}
	return found
}

// wake removes and returns those who wait for an object, and would now find something else. The caller holds the lock.
func (b *Binding) wake(key Key, e Entry) (woken []Key) {
	for waiting, w := range b.waiters[key] {
		if e.Progress == Absent || w.judge(e) != w.found {
			woken = append(woken, waiting)
			delete(b.waiters[key], waiting)
		}
	}
	if len(b.waiters[key]) == 0 {
		delete(b.waiters, key)
	}
	return woken
}
