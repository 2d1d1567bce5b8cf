package queue

// line holds waiting keys, and decides in which order they run. The Queue's lock guards it.
type line[K comparable] interface {
	push(key K)
	// pop must not be called on an empty line.
	pop() K
	empty() bool
}

// fifo is a line that serves keys in the order in which they came.
type fifo[K comparable] struct{ keys []K }

func (f *fifo[K]) push(key K) { f.keys = append(f.keys, key) }

func (f *fifo[K]) empty() bool { return len(f.keys) == 0 }

func (f *fifo[K]) pop() K {
	key := f.keys[0]
	if f.keys = f.keys[1:]; f.empty() {
		f.keys = nil // Frees the array that a backlog has grown.
	}
	return key
}

// fairQueue is a line that serves one key of each group in turn, and a group's keys in the order in which they came.
type fairQueue[K, G comparable] struct {
	groupOf func(K) G
	// groups and turns hold only the groups that have keys.
	groups map[G]*fifo[K]
	turns  fifo[G]
}

func (f *fairQueue[K, G]) empty() bool { return f.turns.empty() }

func (f *fairQueue[K, G]) push(key K) {
	group := f.groupOf(key)
	if f.groups == nil {
		f.groups = map[G]*fifo[K]{}
	}
	if f.groups[group] == nil {
		f.groups[group] = &fifo[K]{}
		f.turns.push(group)
	}
	f.groups[group].push(key)
}

func (f *fairQueue[K, G]) pop() K {
	group := f.turns.pop()
	key := f.groups[group].pop()
	if f.groups[group].empty() {
		delete(f.groups, group)
	} else {
		f.turns.push(group)
	}
	if f.empty() {
		f.groups = nil // A map never shrinks.
	}
	return key
}
