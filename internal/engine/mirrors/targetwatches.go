package mirrors

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/dynamic"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// maxNames is how many objects one watch may hold beyond maxWhole, by name only. With more, it fails.
const maxNames = 20_000

// targetWatches runs a targetWatch for each mirrored kind in each placed namespace, and queues what they see change.
type targetWatches struct {
	target     Target
	client     dynamic.Interface
	owner      translate.Owner
	index      *index
	originals  *originals.Store
	queues     queues
	dependents *dependents
	deletions  *deletions

	// whole counts the real objects that are cached with their content, in all the watches.
	whole   atomic.Int64
	running sync.WaitGroup

	mu      sync.Mutex
	byScope map[scope]*targetWatch
}

// get returns nil if there is no such watch.
func (ws *targetWatches) get(at scope) *targetWatch {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return ws.byScope[at]
}

func (ws *targetWatches) all() []*targetWatch {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return slices.Collect(maps.Values(ws.byScope))
}

// failures returns those of all the watches, in the order of key.compare.
func (ws *targetWatches) failures() []failure {
	var failures []failure
	for _, w := range ws.all() {
		failures = append(failures, w.failures()...)
	}
	slices.SortStableFunc(failures, func(a, b failure) int { return a.compare(b.key) })
	return failures
}

// unowned names, in order, the objects of a namespace that run with no original behind them.
func (ws *targetWatches) unowned(namespace string) (names []v1alpha1.ObjectName) {
	for _, kind := range []*mirror.Kind{mirror.Pods, mirror.ReplicaSets} {
		if w := ws.get(scope{kind, namespace}); w != nil {
			for _, o := range w.cache.List(w.targetNamespace) {
				if kind.RunsUnowned(o) {
					names = append(names, v1alpha1.ObjectName{GroupResource: kind.Ref(), Name: o.GetName()})
				}
			}
		}
	}
	slices.SortFunc(names, func(a, b v1alpha1.ObjectName) int { return cmp.Compare(a.String(), b.String()) })
	return names
}

// match starts and stops watches, so that there is one for each of the kinds in each namespace that the
// target has. A watch that stays queues all its names again if its placement has changed, or if stale is true.
func (ws *targetWatches) match(ctx context.Context, kinds []*mirror.Kind, placed map[string]Placed, stale bool) {
	for _, w := range ws.all() {
		now, stays := placed[w.namespace]
		switch was := w.placed.Load(); {
		case !stays || now.TargetNamespace != w.targetNamespace || !slices.Contains(kinds, w.kind):
			ws.stop(w)
		case stale || now != *was:
			w.placed.Store(&now)
			ws.enqueueAll(w)
		}
	}
	for namespace, p := range placed {
		for _, kind := range kinds {
			if at := (scope{kind, namespace}); p.TargetNamespace != "" && ws.get(at) == nil {
				ws.start(ctx, newTargetWatch(at, p))
			}
		}
	}
}

// wait returns when every watch has ended.
func (ws *targetWatches) wait() { ws.running.Wait() }

func (ws *targetWatches) start(ctx context.Context, w *targetWatch) {
	ctx, w.stop = context.WithCancel(ctx)
	w.cache = watchcache.New(ws.client.Resource(w.kind.GroupVersionResource).Namespace(w.targetNamespace), watchcache.Options{
		Trim:     func(o *mirror.Object) { ws.trim(w, o) },
		Limit:    func() int { return ws.maxWhole() + maxNames },
		OnChange: func(c watchcache.Change) { ws.realChanged(w, c) },
		OnList:   func() { ws.releaseUncached(w) },
		OnHealth: func() {
			if w.cache.Synced() && !w.queued.Load() {
				ws.enqueueAll(w)
				w.queued.Store(true)
			}
		},
	})
	ws.mu.Lock()
	ws.byScope[w.scope] = w
	ws.mu.Unlock()
	ws.running.Go(func() {
		if w.kind == mirror.ReplicaSets || w.kind == mirror.Revisions {
			defer ws.followWorkloads(w)()
		}
		if ws.target.Await(ctx) {
			w.cache.Run(ctx)
		}
		ws.whole.Add(-int64(len(w.whole)))
	})
}

func (ws *targetWatches) stop(w *targetWatch) {
	w.stop()
	ws.mu.Lock()
	delete(ws.byScope, w.scope)
	ws.mu.Unlock()
	for _, name := range w.names() {
		ws.dependents.set(w.key(name), nil)
	}
}

// followWorkloads queues a workload's revisions when its original changes. Their mirrors repeat
// fields of the original that are not sent to the target, so the target's watch would show no change.
func (ws *targetWatches) followWorkloads(w *targetWatch) (stop func()) {
	return ws.originals.Listen(w.namespace, func(kind *translate.Kind, c watchcache.Change) {
		if w.kind.IsHistoryOf(kind.Name) && c.Old != nil && c.New != nil &&
			(c.Old.GetGeneration() != c.New.GetGeneration() || c.Old.GetUID() != c.New.GetUID()) {
			for _, o := range w.cache.List(w.targetNamespace) {
				if slices.ContainsFunc(w.kind.References(o), func(owner mirror.Reference) bool { return owner.Name == c.New.GetName() }) {
					ws.queues.sync(w.key(o.GetName()))
				}
			}
		}
	})
}

// maxWhole is how many real objects are cached with their content, in all the watches together: twice as many
// as may have a mirror. It keeps a target with very many objects from filling the operator's memory.
func (ws *targetWatches) maxWhole() int {
	return 2 * min(ws.target.SyncTarget().MaxMirrors(), ws.index.capacity)
}

// trim shrinks an object before it is cached. Past maxWhole it leaves only the name, unless the object has a mirror.
func (ws *targetWatches) trim(w *targetWatch, o *mirror.Object) {
	if o.GetNamespace() != w.targetNamespace {
		mirror.Omit(o, mirror.Excluded)
	}
	w.kind.TrimReal(o, ws.owner)
	name := o.GetName()
	switch {
	case mirror.OmissionOf(o) != "" || w.whole[name]:
	case ws.whole.Load() >= int64(ws.maxWhole()) && len(ws.index.find(ws.owner.TargetRef(), w.key(name))) == 0:
		mirror.Omit(o, mirror.Crowded)
	default:
		w.whole[name] = true
		ws.whole.Add(1)
	}
}

// releaseUncached stops counting the objects that trim has counted and that never
// got into the cache, because the list that brought them broke off or overflowed.
func (ws *targetWatches) releaseUncached(w *targetWatch) {
	for name := range w.whole {
		if w.cached(name) == nil {
			delete(w.whole, name)
			ws.whole.Add(-1)
		}
	}
}

func (ws *targetWatches) realChanged(w *targetWatch, c watchcache.Change) {
	k := w.key(c.Object().GetName())
	if c.New == nil && w.whole[k.name] {
		delete(w.whole, k.name)
		ws.whole.Add(-1)
	}
	if c.New == nil && !c.Listed {
		w.update(k.name, func(e *entry) { e.deleted = c.Old.GetUID() })
	}
	if w.cache.Synced() {
		ws.enqueueReal(k, c.Object())
	}
}

func (ws *targetWatches) enqueueReal(k key, o *mirror.Object) {
	ws.queues.sync(k)
	if k.kind == mirror.Pods && mirror.HasGates(o) {
		ws.queues.requests.Add(k)
	}
}

// enqueueAll queues every real object and every mirror in a watch's scope.
func (ws *targetWatches) enqueueAll(w *targetWatch) {
	for _, r := range ws.index.inScope(ws.owner.TargetRef(), w.scope) {
		if w.kind == mirror.Pods {
			ws.deletions.note(r)
		}
		ws.queues.sync(r.key())
	}
	for _, o := range w.cache.List(w.targetNamespace) {
		ws.enqueueReal(w.key(o.GetName()), o)
	}
}
