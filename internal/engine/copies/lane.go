package copies

import (
	"context"
	"maps"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/timing"
)

// lane syncs one kind. The keys of its queue are originals: a hub namespace and a name.
type lane struct {
	kind    *translate.Kind
	handler handler
	copies  *inventory.Copies
	queue   *queue.Queue[types.NamespacedName]
	cancel  context.CancelFunc
}

func (l *lane) enqueue(b *Binding, name string) { l.queue.Add(l.expect(b, name)) }

// hurry is enqueue for a change that a watch has just seen, which need not wait behind a backlog.
func (l *lane) hurry(b *Binding, name string) { l.queue.Hurry(l.expect(b, name)) }

// expect marks an object as queued, and returns its key.
func (l *lane) expect(b *Binding, name string) types.NamespacedName {
	b.edit(objectKey{l.kind, name}, func(e *entry) { e.queued = true })
	return types.NamespacedName{Namespace: b.namespace, Name: name}
}

// laneSet is the lanes at one moment. It is never changed, so it can be read under any lock.
type laneSet map[*translate.Kind]*lane

// serves reports whether a kind has a lane, and the target has that kind.
func (s laneSet) serves(kind *translate.Kind) bool {
	return s[kind] != nil && !s[kind].copies.Unserved()
}

// lanes starts and stops the lanes of one target, and queues work across them.
type lanes struct {
	remote    Remote
	originals *originals.Store
	timings   timing.Timings
	spawn     func(func())
	sync      func(context.Context, *lane, types.NamespacedName) error
	current   atomic.Pointer[laneSet]
}

func newLanes(remote Remote, store *originals.Store, timings timing.Timings, spawn func(func()),
	sync func(context.Context, *lane, types.NamespacedName) error,
) *lanes {
	ls := &lanes{remote: remote, originals: store, timings: timings, spawn: spawn, sync: sync}
	ls.current.Store(&laneSet{})
	return ls
}

func (ls *lanes) all() laneSet { return *ls.current.Load() }

func (ls *lanes) start(ctx context.Context, kind *translate.Kind) {
	ctx, cancel := context.WithCancel(ctx)
	l := &lane{
		kind: kind, handler: handlerOf(kind), copies: ls.remote.Inventory.Follow(kind),
		queue: target.NewQueue[types.NamespacedName](ls.timings), cancel: cancel,
	}
	next := maps.Clone(ls.all())
	next[kind] = l
	ls.current.Store(&next)

	ready := func(ctx context.Context) bool {
		// Without the target's schemas, a field that it does not know would look like drift.
		for _, done := range []<-chan struct{}{l.copies.Filled(), ls.originals.Filled(kind), ls.remote.APIs.Tried()} {
			select {
			case <-done:
			case <-ctx.Done():
				return false
			}
		}
		return ls.remote.Target.Await(ctx)
	}
	ls.spawn(func() { ls.remote.Target.Watch(ctx, l.copies.Cache) })
	ls.spawn(func() {
		l.queue.Work(ctx, ready, func(ctx context.Context, key types.NamespacedName) error { return ls.sync(ctx, l, key) })
	})
}

func (ls *lanes) stop(kind *translate.Kind) {
	next := maps.Clone(ls.all())
	next[kind].cancel()
	delete(next, kind)
	ls.current.Store(&next)
	ls.remote.Inventory.Drop(kind)
}

// open lets the lanes work in a namespace of the target, or with nil in none, and queues what that bears on.
func (ls *lanes) open(b *Binding, ns *translate.Object) {
	var v view
	same := false
	b.locked(func() {
		b.now.targetNamespace = ""
		if ns != nil && (ns.GetDeletionTimestamp() == nil || b.now.assignment.Ending()) {
			b.now.targetNamespace = ns.GetName()
		}
		v, same = b.now, b.now.same(b.visited)
	})
	if !same {
		ls.enqueueAll(b, v)
		b.locked(func() { b.visited = v })
		b.announce()
	}
	all := ls.all()
	for _, t := range v.assignment.Spec.Tombstones {
		if t.GroupResource == ls.remote.Inventory.Namespaces.Resource || b.answered(t.UID) != "" {
			continue
		}
		if c := ls.remote.Inventory.OfResource(t.GroupResource); c != nil && all.serves(c.Kind) {
			all[c.Kind].enqueue(b, t.Name)
		} else {
			b.answer(t.UID, v1alpha1.TombstoneDone) // Nothing is deleted of a kind that is not synced.
		}
	}
}

// enqueueAll queues every original, copy and token of a Binding.
func (ls *lanes) enqueueAll(b *Binding, v view) {
	all := ls.all()
	// The inventory has the kinds in a fixed order, in which ConfigMaps and Secrets come before workloads.
	for _, c := range ls.remote.Inventory.All() {
		l := all[c.Kind]
		if l == nil {
			continue
		}
		names := ls.originals.Names(l.kind, b.namespace)
		if v.targetNamespace != "" {
			names = append(names, l.copies.Names(v.targetNamespace)...)
		}
		for _, name := range names {
			l.enqueue(b, name)
		}
	}
	ls.requeue(b, func(*translate.Kind) bool { return true })
	b.tokens.Revisit()
}

// requeue queues a Binding's known objects of the kinds that match.
func (ls *lanes) requeue(b *Binding, matches func(*translate.Kind) bool) {
	all := ls.all()
	for _, key := range b.keys() {
		if l := all[key.kind]; l != nil && matches(key.kind) {
			l.enqueue(b, key.name)
		}
	}
}
