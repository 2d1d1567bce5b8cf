package mirrors

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// key names a real object by its hub namespace, and so all the mirrors of that name from one target.
type key struct {
	kind            *mirror.Kind
	namespace, name string
}

// record is a mirror on the hub.
type record struct {
	*mirror.Object
	kind *mirror.Kind
	mark translate.MirrorMark
}

// recordOf returns nil for what is not a mirror.
func recordOf(kind *mirror.Kind, o *mirror.Object) *record {
	if o == nil {
		return nil
	}
	mark, isMirror := translate.MirrorOf(o)
	if !isMirror {
		return nil
	}
	return &record{o, kind, mark}
}

func (r *record) key() key { return key{r.kind, r.GetNamespace(), r.mark.Name} }

// dying reports whether nothing more needs to be asked of the hub for the mirror to go.
func (r *record) dying() bool {
	grace := r.GetDeletionGracePeriodSeconds()
	return r.GetDeletionTimestamp() != nil && (grace == nil || *grace == 0)
}

// place is a key of one target.
type place struct {
	target v1alpha1.TargetReference
	key
}

// shelves index the hub's mirrors, and count them against the budget.
type shelves struct {
	capacity int

	mu sync.RWMutex
	// The slices in records are replaced, never changed, so that they can be used without the lock.
	records map[string]map[v1alpha1.TargetReference]map[key][]*record
	// reserved holds the mirrors that are counted, and that the watch has yet to bring. The time is zero until one is made.
	reserved map[place]time.Time
	held     map[v1alpha1.TargetReference]int
	total    int
	targets  int

	listeners map[v1alpha1.TargetReference]*Mirrors
	sweepable func(namespace string)
}

func newShelves(capacity int) *shelves {
	return &shelves{
		capacity: capacity, records: map[string]map[v1alpha1.TargetReference]map[key][]*record{},
		reserved: map[place]time.Time{}, held: map[v1alpha1.TargetReference]int{},
		listeners: map[v1alpha1.TargetReference]*Mirrors{}, sweepable: func(string) {},
	}
}

func (s *shelves) onSweepable(f func(namespace string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweepable = f
}

// listen tells m of its target's mirrors until stop is called.
func (s *shelves) listen(m *Mirrors) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[m.ref] = m
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.listeners[m.ref] == m {
			delete(s.listeners, m.ref)
		}
	}
}

func (s *shelves) change(kind *mirror.Kind, c watchcache.Change) {
	before, after := recordOf(kind, c.Old), recordOf(kind, c.New)
	if before != nil && after != nil && before.GetUID() != after.GetUID() {
		s.replace(before, nil)
		before = nil
	}
	if before != nil || after != nil {
		s.replace(before, after)
	}
}

// replace takes two versions of a mirror, of which one may be nil.
func (s *shelves) replace(before, after *record) {
	latest := after
	if latest == nil {
		latest = before
	}
	k := latest.key()
	var namesakes []*Mirrors
	s.mu.Lock()
	if before != nil {
		s.remove(before)
	}
	if after != nil {
		s.add(after)
	} else {
		for target, mirrors := range s.records[k.namespace] {
			if m := s.listeners[target]; m != nil && len(mirrors[k]) > 0 {
				namesakes = append(namesakes, m)
			}
		}
	}
	listener, sweepable := s.listeners[latest.mark.TargetRef()], s.sweepable
	s.mu.Unlock()

	if listener != nil {
		listener.mirrorChanged(before, after)
	}
	for _, m := range namesakes {
		m.enqueue(k) // It may now have its own name.
	}
	if after != nil && (before == nil || !before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp())) {
		sweepable(k.namespace)
	}
}

func (s *shelves) add(r *record) {
	k, target := r.key(), r.mark.TargetRef()
	if s.records[k.namespace] == nil {
		s.records[k.namespace] = map[v1alpha1.TargetReference]map[key][]*record{}
	}
	if s.records[k.namespace][target] == nil {
		s.records[k.namespace][target] = map[key][]*record{}
	}
	shelf := s.records[k.namespace][target]
	shelf[k] = append(slices.Clone(shelf[k]), r)
	s.count(target, 1)
	s.release(place{target, k})
}

func (s *shelves) remove(r *record) {
	k, target := r.key(), r.mark.TargetRef()
	shelf := s.records[k.namespace][target]
	rest := slices.DeleteFunc(slices.Clone(shelf[k]), func(other *record) bool { return other.GetName() == r.GetName() })
	s.count(target, len(rest)-len(shelf[k]))
	if len(rest) > 0 {
		shelf[k] = rest
		return
	}
	if delete(shelf, k); len(shelf) == 0 {
		if delete(s.records[k.namespace], target); len(s.records[k.namespace]) == 0 {
			delete(s.records, k.namespace)
		}
	}
}

func (s *shelves) count(target v1alpha1.TargetReference, by int) {
	s.total += by
	if s.held[target] += by; s.held[target] == 0 {
		delete(s.held, target)
	}
}

// forget drops the mirrors of a kind that is no longer watched.
func (s *shelves) forget(kind *mirror.Kind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, targets := range s.records {
		for _, shelf := range targets {
			for _, r := range slices.Concat(slices.Collect(maps.Values(shelf))...) {
				if r.kind == kind {
					s.remove(r)
				}
			}
		}
	}
}

// find returns a target's mirrors of a name: one, unless the real object has been replaced. The caller must not change the slice.
func (s *shelves) find(target v1alpha1.TargetReference, k key) []*record {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records[k.namespace][target][k]
}

// nameHeld reports whether a mirror, of any target, has its real object's own name.
func (s *shelves) nameHeld(k key) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, shelf := range s.records[k.namespace] {
		if slices.ContainsFunc(shelf[k], func(r *record) bool { return r.GetName() == k.name }) {
			return true
		}
	}
	return false
}

// list returns a target's mirrors in a namespace.
func (s *shelves) list(target v1alpha1.TargetReference, namespace string) []*record {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Concat(slices.Collect(maps.Values(s.records[namespace][target]))...)
}

// targetsIn returns the targets that have mirrors in a namespace.
func (s *shelves) targetsIn(namespace string) []v1alpha1.TargetReference {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Keys(s.records[namespace]))
}
