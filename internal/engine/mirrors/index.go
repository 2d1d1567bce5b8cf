package mirrors

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// index holds the hub's mirrors of all targets, and counts them against the hub's capacity.
type index struct {
	capacity int

	// mu guards the fields below.
	mu sync.RWMutex
	// records holds the mirrors by hub namespace, target and key. Its slices are replaced, never changed, so they can be used without the lock.
	records map[string]map[v1alpha1.TargetReference]map[key][]*record
	// reserved holds the mirrors that are counted although the watch has yet to bring them, each with
	// the time at which it was made. That is zero while the write is under way.
	reserved map[targetKey]time.Time
	// held and total count mirrors and reservations, for each target and for all.
	held  map[v1alpha1.TargetReference]int
	total int
	// targets counts the targets that share the capacity.
	targets int

	listeners map[v1alpha1.TargetReference]*listener
	sweepable func(namespace string)
}

// listener hears of one target's mirrors. Its functions are called without the index's lock, and must not block.
type listener struct {
	// changed takes two versions of a mirror, of which one may be nil.
	changed func(before, after *record)
	// namesakeGone is called when a mirror has gone whose real object has the same key as one of this target's.
	// The mirror that remains may then be able to take the real object's own name.
	namesakeGone func(key)
}

func newIndex(capacity int) *index {
	return &index{
		capacity: capacity, records: map[string]map[v1alpha1.TargetReference]map[key][]*record{},
		reserved: map[targetKey]time.Time{}, held: map[v1alpha1.TargetReference]int{},
		listeners: map[v1alpha1.TargetReference]*listener{}, sweepable: func(string) {},
	}
}

func (x *index) onSweepable(f func(namespace string)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.sweepable = f
}

// listen tells l of a target's mirrors until stop is called, or a new runner's listener takes its place.
func (x *index) listen(target v1alpha1.TargetReference, l *listener) (stop func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.listeners[target] = l
	return func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.listeners[target] == l {
			delete(x.listeners, target)
		}
	}
}

// change takes a change that a watch of the hub has seen.
func (x *index) change(kind *mirror.Kind, c watchcache.Change) {
	before, after := recordOf(kind, c.Old), recordOf(kind, c.New)
	if before != nil && after != nil && before.GetUID() != after.GetUID() {
		x.replace(before, nil)
		before = nil
	}
	if before != nil || after != nil {
		x.replace(before, after)
	}
}

// replace stores a new version of a mirror in place of the old, and tells those who listen. One of the two may be nil.
func (x *index) replace(before, after *record) {
	latest := cmp.Or(after, before)
	k := latest.key()
	var namesakes []*listener
	x.mu.Lock()
	if before != nil {
		x.remove(before)
	}
	if after != nil {
		x.add(after)
	} else {
		for target, mirrors := range x.records[k.namespace] {
			if l := x.listeners[target]; l != nil && len(mirrors[k]) > 0 {
				namesakes = append(namesakes, l)
			}
		}
	}
	own, sweepable := x.listeners[latest.mark.TargetRef()], x.sweepable
	x.mu.Unlock()

	if own != nil {
		own.changed(before, after)
	}
	for _, l := range namesakes {
		l.namesakeGone(k)
	}
	if after != nil && (before == nil || !before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp())) {
		sweepable(k.namespace)
	}
}

// add stores a mirror. The caller holds the lock, as for remove and count.
func (x *index) add(r *record) {
	k, target := r.key(), r.mark.TargetRef()
	if x.records[k.namespace] == nil {
		x.records[k.namespace] = map[v1alpha1.TargetReference]map[key][]*record{}
	}
	if x.records[k.namespace][target] == nil {
		x.records[k.namespace][target] = map[key][]*record{}
	}
	byKey := x.records[k.namespace][target]
	byKey[k] = append(slices.Clone(byKey[k]), r)
	x.count(target, 1)
	x.release(targetKey{target, k})
}

func (x *index) remove(r *record) {
	k, target := r.key(), r.mark.TargetRef()
	byKey := x.records[k.namespace][target]
	rest := slices.DeleteFunc(slices.Clone(byKey[k]), func(other *record) bool { return other.GetName() == r.GetName() })
	x.count(target, len(rest)-len(byKey[k]))
	if len(rest) > 0 {
		byKey[k] = rest
		return
	}
	if delete(byKey, k); len(byKey) == 0 {
		if delete(x.records[k.namespace], target); len(x.records[k.namespace]) == 0 {
			delete(x.records, k.namespace)
		}
	}
}

func (x *index) count(target v1alpha1.TargetReference, by int) {
	x.total += by
	if x.held[target] += by; x.held[target] == 0 {
		delete(x.held, target)
	}
}

// forget drops the mirrors of a kind that is no longer watched.
func (x *index) forget(kind *mirror.Kind) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, targets := range x.records {
		for _, byKey := range targets {
			for _, r := range slices.Concat(slices.Collect(maps.Values(byKey))...) {
				if r.kind == kind {
					x.remove(r)
				}
			}
		}
	}
}

// find returns a target's mirrors of a name: one, unless the real object has been replaced. The caller must not change the slice.
func (x *index) find(target v1alpha1.TargetReference, k key) []*record {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.records[k.namespace][target][k]
}

// nameHeld reports whether a mirror, of any target, has its real object's own name.
func (x *index) nameHeld(k key) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, byKey := range x.records[k.namespace] {
		if slices.ContainsFunc(byKey[k], func(r *record) bool { return r.GetName() == k.name }) {
			return true
		}
	}
	return false
}

// list returns a target's mirrors in a namespace.
func (x *index) list(target v1alpha1.TargetReference, namespace string) []*record {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.Concat(slices.Collect(maps.Values(x.records[namespace][target]))...)
}

// inScope returns a target's mirrors of one kind in a namespace.
func (x *index) inScope(target v1alpha1.TargetReference, at scope) []*record {
	return slices.DeleteFunc(x.list(target, at.namespace), func(r *record) bool { return r.kind != at.kind })
}

// targetsIn returns the targets that have mirrors in a namespace.
func (x *index) targetsIn(namespace string) []v1alpha1.TargetReference {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return slices.Collect(maps.Keys(x.records[namespace]))
}
