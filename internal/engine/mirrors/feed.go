package mirrors

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

type feedKey struct {
	kind *mirror.Kind
	// namespace is the hub's.
	namespace string
}

// feed is the watch of one kind in one namespace of the target. A watch of all namespaces
// would bring the operator the Secrets and Pods of those that are none of its business.
type feed struct {
	feedKey
	targetNamespace string
	placed          atomic.Pointer[Placed]
	cache           *watchcache.Cache
	stop            context.CancelFunc
	// queued is true once all that the first list brought has been.
	queued atomic.Bool
	// whole names the objects that are cached with their content. Only the watch uses it.
	whole map[string]bool

	// The lock of Mirrors guards the rest.
	entries map[string]*entry
	// failures holds why a mirror is not up to date, and refusals why its gates did not go down.
	failures, refusals map[string]error
}

// entry is what is remembered of one name. Losing it costs a request or two, and never correctness.
type entry struct {
	// gone is the last real object that was seen to be deleted.
	gone types.UID
	// seen is the version in which the hub's watch last brought a mirror of this name.
	seen string
	// shed is true if the mirror has to make room.
	shed bool
	// names holds the UIDs under which the name is among the dependents.
	names []types.UID
	// memory belongs to the name's step, of which one runs at a time.
	memory *memory
}

func (f *feed) key(name string) key { return key{f.kind, f.namespace, name} }

// entry returns a name's entry, made if need be. The caller holds the lock.
func (f *feed) entry(name string) *entry {
	if f.entries[name] == nil {
		f.entries[name] = &entry{memory: &memory{}}
	}
	return f.entries[name]
}

func (m *Mirrors) startFeed(ctx context.Context, running *sync.WaitGroup, at feedKey, placed Placed) {
	f := &feed{
		feedKey: at, targetNamespace: placed.TargetNamespace, whole: map[string]bool{},
		entries: map[string]*entry{}, failures: map[string]error{}, refusals: map[string]error{},
	}
	f.placed.Store(&placed)
	ctx, f.stop = context.WithCancel(ctx)
	f.cache = watchcache.New(m.client.Resource(f.kind.GroupVersionResource).Namespace(f.targetNamespace), watchcache.Options{
		Trim:     func(o *mirror.Object) { m.trim(f, o) },
		Limit:    func() int { return m.maxWhole() + maxNames },
		OnChange: func(c watchcache.Change) { m.realChanged(f, c) },
		OnList:   func() { m.releaseUnkept(f) },
		OnHealth: func() {
			if f.cache.Synced() && !f.queued.Load() {
				m.enqueueAll(f)
				f.queued.Store(true)
			}
		},
	})
	m.locked(func() { m.feeds[at] = f })
	running.Go(func() {
		if f.kind == mirror.ReplicaSets {
			defer m.followDeployments(f)()
		}
		if m.target.Await(ctx) {
			f.cache.Run(ctx)
		}
		m.whole.Add(-int64(len(f.whole)))
	})
}

func (m *Mirrors) stopFeed(f *feed) {
	f.stop()
	m.locked(func() {
		delete(m.feeds, f.feedKey)
		for name, e := range f.entries {
			m.depend(f.key(name), e, nil)
		}
	})
}

// followDeployments keeps on the ReplicaSets what they take from their Deployment's original, which the target never sees.
func (m *Mirrors) followDeployments(f *feed) (stop func()) {
	return m.hub.clients.Originals.Listen(f.namespace, func(kind *translate.Kind, c watchcache.Change) {
		if kind.Name == "Deployment" && c.Old != nil && c.New != nil &&
			(c.Old.GetGeneration() != c.New.GetGeneration() || c.Old.GetUID() != c.New.GetUID()) {
			for _, o := range f.cache.List(f.targetNamespace) {
				if slices.ContainsFunc(f.kind.References(o), func(owner mirror.Reference) bool { return owner.Name == c.New.GetName() }) {
					m.enqueue(f.key(o.GetName()))
				}
			}
		}
	})
}

// maxNames is how many objects one feed may hold beyond maxWhole.
const maxNames = 20_000

// maxWhole is how many real objects are cached with their content, in all feeds together: twice the budget.
func (m *Mirrors) maxWhole() int {
	return 2 * min(m.target.SyncTarget().MaxMirrors(), m.hub.options.MaxObjects)
}

// trim leaves only the names of the objects beyond maxWhole.
func (m *Mirrors) trim(f *feed, o *mirror.Object) {
	if o.GetNamespace() != f.targetNamespace {
		mirror.Omit(o, mirror.Excluded)
	}
	f.kind.TrimReal(o, m.owner)
	name := o.GetName()
	switch {
	case mirror.OmissionOf(o) != "" || f.whole[name]:
	case m.whole.Load() >= int64(m.maxWhole()) && len(m.hub.shelves.find(m.ref, f.key(name))) == 0:
		mirror.Omit(o, mirror.Crowded)
	default:
		f.whole[name] = true
		m.whole.Add(1)
	}
}

// releaseUnkept gives back the places of objects that were trimmed, and never got into the cache.
func (m *Mirrors) releaseUnkept(f *feed) {
	for name := range f.whole {
		if f.cache.Get(f.targetNamespace, name) == nil {
			delete(f.whole, name)
			m.whole.Add(-1)
		}
	}
}

func (m *Mirrors) realChanged(f *feed, c watchcache.Change) {
	k := f.key(c.Object().GetName())
	if c.New == nil && f.whole[k.name] {
		delete(f.whole, k.name)
		m.whole.Add(-1)
	}
	if c.New == nil && !c.Listed {
		m.locked(func() { f.entry(k.name).gone = c.Old.GetUID() })
	}
	if f.cache.Synced() {
		m.enqueueReal(k, c.Object())
	}
}

func (m *Mirrors) enqueueReal(k key, born *mirror.Object) {
	m.enqueue(k)
	if k.kind == mirror.Pods && mirror.HasGates(born) {
		m.wishes.Add(k)
	}
}

// enqueueAll queues every real object and every mirror of a feed.
func (m *Mirrors) enqueueAll(f *feed) {
	for _, r := range m.hub.shelves.list(m.ref, f.namespace) {
		if r.kind != f.kind {
			continue
		}
		if f.kind == mirror.Pods {
			m.noteDeletion(r)
		}
		m.enqueue(r.key())
	}
	for _, o := range f.cache.List(f.targetNamespace) {
		m.enqueueReal(f.key(o.GetName()), o)
	}
}
