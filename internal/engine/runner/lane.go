package runner

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// lane syncs one kind. Its keys are originals: a hub namespace and a name.
type lane struct {
	kind   *translate.Kind
	copies *watchcache.Cache
	queue  *queue.Queue[types.NamespacedName]
	cancel context.CancelFunc
}

// setLanes starts and stops lanes to match kinds, and reports whether it did either.
// The copies of a kind that stops stay as they are.
func (r *Runner) setLanes(kinds []*translate.Kind) (changed bool) {
	for _, l := range r.allLanes() {
		if !slices.Contains(kinds, l.kind) {
			l.cancel()
			r.setLane(l.kind, nil)
			r.orphans.forget(l.kind)
			for _, b := range r.allBindings() {
				b.forget(l.kind)
			}
			changed = true
		}
	}
	for _, kind := range kinds {
		if r.lane(kind) == nil {
			r.startLane(kind)
			changed = true
		}
	}
	return changed
}

func (r *Runner) startLane(kind *translate.Kind) {
	ctx, cancel := context.WithCancel(r.ctx)
	l := &lane{kind: kind, queue: newQueue[types.NamespacedName](r.source.Timings), cancel: cancel}
	l.copies = watchcache.New(r.cluster.copiesOf(kind), watchcache.Options{
		LabelSelector: r.selector(),
		Trim:          translate.TrimCopy,
		Pack:          true,
		Limit:         r.limitOf(kind),
		OnChange:      func(c watchcache.Change) { r.copyChanged(l, c) },
		OnHealth:      r.healthChanged,
	})
	r.setLane(kind, l)

	r.spawn(func() { r.watch(ctx, l.copies) })
	r.spawn(func() {
		ready := func(ctx context.Context) bool {
			// Without the target's schemas, a field that it does not know would look like drift.
			for _, done := range []<-chan struct{}{l.copies.Filled(), r.source.Originals.Filled(kind), r.importer.tried} {
				select {
				case <-done:
				case <-ctx.Done():
					return false
				}
			}
			return r.link.await(ctx)
		}
		l.queue.Work(ctx, ready, func(ctx context.Context, key types.NamespacedName) error { return r.syncObject(ctx, l, key) })
	})
}

func (r *Runner) lane(kind *translate.Kind) *lane {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.lanes[kind]
}

// allLanes returns the lanes in a fixed order, so that reports do not change by
// themselves. The caller must not change the slice.
func (r *Runner) allLanes() []*lane {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.ordered
}

// laneOf returns the lane of a resource, or nil.
func (r *Runner) laneOf(resource v1alpha1.GroupResource) *lane {
	lanes := r.allLanes()
	if i := slices.IndexFunc(lanes, func(l *lane) bool { return l.kind.Ref() == resource }); i >= 0 {
		return lanes[i]
	}
	return nil
}

// setLane adds a kind's lane, or with nil, removes it.
func (r *Runner) setLane(kind *translate.Kind, l *lane) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lanes[kind] = l; l == nil {
		delete(r.lanes, kind)
	}
	r.ordered = slices.SortedFunc(maps.Values(r.lanes), func(a, b *lane) int {
		return cmp.Or(cmp.Compare(a.kind.Group, b.kind.Group), cmp.Compare(a.kind.Resource, b.kind.Resource))
	})
}

// unserved reports whether the target does not have a cache's resource at all.
func unserved(cache *watchcache.Cache) bool { return apierrors.IsNotFound(cache.LastErr()) }

func (l *lane) enqueue(b *binding, name string) {
	b.expect(objectKey{l.kind, name})
	l.queue.Add(types.NamespacedName{Namespace: b.namespace, Name: name})
}

// hurry is enqueue for a change that a watch has just seen, which need not wait for a backlog.
func (l *lane) hurry(b *binding, name string) {
	b.expect(objectKey{l.kind, name})
	l.queue.Hurry(types.NamespacedName{Namespace: b.namespace, Name: name})
}

// enqueueAll queues every original, copy and tombstone of a binding.
func (r *Runner) enqueueAll(b *binding, v view) {
	for _, l := range r.allLanes() {
		names := r.source.Originals.Names(l.kind, b.namespace)
		if v.targetNamespace != "" {
			names = append(names, l.copies.Names(v.targetNamespace)...)
		}
		for _, name := range names {
			l.enqueue(b, name)
		}
	}
	for _, key := range b.keys() {
		if l := r.lane(key.kind); l != nil {
			l.enqueue(b, key.name)
		}
	}
}

func (r *Runner) copyChanged(l *lane, c watchcache.Change) {
	if r.orphans.note(l.kind, c) {
		r.healthChanged()
	}
	o := c.Object()
	namespace, ours := r.surroundings.hubNamespace(o.GetNamespace())
	if !ours {
		return
	}
	if b := r.binding(namespace); b != nil {
		if l.kind == translate.Pods {
			b.notePodCopy(c)
		}
		if c.Listed || c.Old == nil { // A new copy is the echo of a write of ours.
			l.enqueue(b, o.GetName())
		} else {
			l.hurry(b, o.GetName())
		}
	} else {
		r.chores.Add(namespaceChore(namespace))
	}
}

func (r *Runner) originalChanged(b *binding, kind *translate.Kind, c watchcache.Change) {
	l := r.lane(kind)
	if l == nil {
		return
	}
	o := c.Object()
	if kind.RunOnce && c.Old != nil && c.New != nil && translate.OnlyRunRecordChanged(c.Old, c.New) && b.failing(objectKey{kind, o.GetName()}) {
		// Each refused create records the run and takes it back, which must not cut its back-off short.
		return
	}
	switch key := (objectKey{kind, o.GetName()}); {
	case c.New != nil || translate.Detached(o):
	case kind.Taken(o):
		b.locked(func() { b.entry(key).pod.taken = o.GetUID() })
	case !c.Listed:
		b.witness(key, o.GetUID())
	}
	if unserved(l.copies) {
		b.changed() // The lane will not run to say so.
	}
	if c.Listed {
		l.enqueue(b, o.GetName())
	} else {
		if c.New != nil {
			b.noteChange(objectKey{kind, o.GetName()}, time.Now())
		}
		l.hurry(b, o.GetName())
	}
	// A home namespace's Secret goes once something that is sent refers to it.
	if secrets := r.lane(translate.Secrets); secrets != nil && c.New != nil &&
		(c.Old == nil || c.Old.GetGeneration() != c.New.GetGeneration() || translate.Detached(c.Old)) {
		for _, name := range kind.SecretNames(c.New) {
			secrets.enqueue(b, name)
		}
	}
}
