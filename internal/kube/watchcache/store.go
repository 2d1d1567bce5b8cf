package watchcache

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"
)

// store is the side of a Cache that its reflector writes to.
type store Cache

var _ cache.TransformingStore = (*store)(nil)

func (s *store) Add(item any) error { return s.Update(item) }

func (s *store) Update(item any) error {
	o, err := s.trim(item)
	if err != nil {
		return err
	}
	if s.ignores(o) {
		if old := s.remove(o); old != nil {
			s.opts.OnChange(Change{Old: old.open(), Listed: true})
		}
		return nil
	}
	if c := (*Cache)(s); !c.fits(c.sizeWith(o.GetNamespace(), o.GetName())) {
		return nil
	}
	k := s.keep(o)
	s.mu.Lock()
	old := s.put(o, k)
	s.mu.Unlock()
	s.opts.OnChange(Change{Old: old.open(), New: o})
	return nil
}

func (s *store) Delete(item any) error {
	o, err := s.trim(item)
	if err != nil {
		return err
	}
	if s.remove(o) != nil || !s.ignores(o) {
		s.opts.OnChange(Change{Old: o})
	}
	return nil
}

func (s *store) ignores(o *unstructured.Unstructured) bool {
	return s.opts.Ignore != nil && s.opts.Ignore(o)
}

// remove drops what has the name of o, and returns it.
func (s *store) remove(o *unstructured.Unstructured) *kept {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.objects[o.GetNamespace()][o.GetName()]
	if old != nil {
		s.size--
	}
	delete(s.objects[o.GetNamespace()], o.GetName())
	if len(s.objects[o.GetNamespace()]) == 0 {
		delete(s.objects, o.GetNamespace())
	}
	return old
}

func (s *store) Replace(items []any, _ string) error {
	if !(*Cache)(s).fits(len(items)) {
		return nil
	}
	listed := make([]*unstructured.Unstructured, len(items))
	for i, item := range items {
		var err error
		if listed[i], err = s.trim(item); err != nil {
			return err
		}
	}

	listed = slices.DeleteFunc(listed, s.ignores)
	keeping := make([]*kept, len(listed))
	for i, o := range listed {
		keeping[i] = s.keep(o)
	}

	var changes []Change
	s.mu.Lock()
	before := s.objects
	s.objects, s.size, s.overflow.err = map[string]map[string]*kept{}, 0, nil
	for i, o := range listed {
		s.put(o, keeping[i])
		if old := before[o.GetNamespace()][o.GetName()]; old == nil || old.version != o.GetResourceVersion() {
			changes = append(changes, Change{Old: old.open(), New: o, Listed: true})
		}
		delete(before[o.GetNamespace()], o.GetName())
	}
	s.mu.Unlock()

	for _, namespace := range before {
		for _, gone := range namespace {
			changes = append(changes, Change{Old: gone.open(), Listed: true})
		}
	}
	for _, change := range changes {
		s.opts.OnChange(change)
	}
	if s.opts.OnList != nil {
		s.opts.OnList()
	}
	// The cache counts as synced only once its listeners have heard of all that is in it.
	s.mu.Lock()
	if !s.synced {
		s.synced = true
		close(s.filled)
	}
	s.mu.Unlock()
	s.opts.OnHealth()
	return nil
}

func (s *store) Resync() error { return nil }

// Transformer lets the reflector trim and count a streamed list as it arrives.
func (s *store) Transformer() cache.TransformFunc {
	return func(item any) (any, error) {
		(*Cache)(s).arrive(1)
		return s.trim(item)
	}
}

func (s *store) trim(item any) (*unstructured.Unstructured, error) {
	o, ok := item.(*unstructured.Unstructured)
	if !ok {
		return nil, fmt.Errorf("unexpected %T in a watch", item)
	}
	s.opts.Trim(o)
	return o, nil
}

// put stores k under the name of o, and returns what it replaces. The caller holds the lock.
func (s *store) put(o *unstructured.Unstructured, k *kept) *kept {
	namespace := s.objects[o.GetNamespace()]
	if namespace == nil {
		namespace = map[string]*kept{}
		s.objects[o.GetNamespace()] = namespace
	}
	old := namespace[o.GetName()]
	if old == nil {
		s.size++
	}
	namespace[o.GetName()] = k
	return old
}
