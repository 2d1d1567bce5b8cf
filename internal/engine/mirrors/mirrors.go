package mirrors

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Target is what Mirrors needs of a runner.
type Target interface {
	SyncTarget() *v1alpha1.SyncTarget
	// Placed returns the hub namespaces that the target has an Assignment for.
	Placed(ctx context.Context) map[string]Placed
	// Await blocks until the right cluster answers, and returns false if ctx ends first.
	Await(ctx context.Context) bool
	// Get reads the target live. It returns nil only if the right cluster says that there is no such object.
	Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*mirror.Object, error)
	// Sent returns the cached copies of a kind, and false if it is not sent to the target.
	Sent(kind schema.GroupKind) (Copies, bool)
	// DeletePod completes the facts and carries out their verdict. It reports whether that was to delete.
	DeletePod(ctx context.Context, namespace string, facts retention.MirrorFacts, pod *mirror.Object, grace *int64) (bool, error)
	// Changed hears that Report may have. It must not block.
	Changed()
}

// Placed is a namespace on a target.
type Placed struct {
	// TargetNamespace is empty while the target does not have it, or its namespaces are Unread.
	TargetNamespace          string
	Unread, Primary, Several bool
}

// reviewInterval is how soon the mirrors follow what no event announces: room in the budget, or another target's Assignment.
const reviewInterval = time.Second

// Mirrors keeps the mirrors of one target.
type Mirrors struct {
	hub    *Hub
	target Target
	client dynamic.Interface
	owner  translate.Owner
	ref    v1alpha1.TargetReference
	writer writer
	// Events have their own queue, with fewer workers, so that they get the smaller part of the budget.
	// wishes go to the target, and never wait for the budget.
	objects, events, wishes *queue
	woken                   chan struct{}
	// stale asks the next review to queue every object.
	stale atomic.Bool
	// starved is true while something other than an event has no room.
	starved atomic.Bool
	// whole counts the real objects that are cached with their content.
	whole  atomic.Int64
	report atomic.Pointer[Report]

	// mu also guards what the feeds say it does.
	mu    sync.Mutex
	feeds map[feedKey]*feed
	// dependents holds, by the UID of an object on the target, those whose mirrors name its counterpart.
	dependents map[types.UID]map[key]bool
	deletions  map[key]*deletion
}

// For returns the Mirrors of a target, which do nothing until they run.
func (h *Hub) For(target Target, client dynamic.Interface, owner translate.Owner) *Mirrors {
	return &Mirrors{
		hub: h, target: target, client: client, owner: owner,
		ref:    owner.TargetRef(),
		writer: writer{h.clients.Objects, h.pace.newAccount()},
		woken:  make(chan struct{}, 1),
		feeds:  map[feedKey]*feed{}, dependents: map[types.UID]map[key]bool{}, deletions: map[key]*deletion{},
	}
}

// Wake says that the target's namespaces may have changed.
func (m *Mirrors) Wake() {
	select {
	case m.woken <- struct{}{}:
	default:
	}
}

// Revisit says that the SyncTarget's spec, or what is sent to it, has changed.
func (m *Mirrors) Revisit() {
	m.stale.Store(true)
	m.Wake()
}

// Run keeps the mirrors until ctx ends, and then leaves them as they are.
func (m *Mirrors) Run(ctx context.Context) {
	m.objects, m.events, m.wishes = newQueue(), newQueue(), newQueue()
	defer m.hub.shelves.listen(m)()
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { m.objects.work(ctx, 8, m.syncMirror) })
	running.Go(func() { m.events.work(ctx, 2, m.syncMirror) })
	running.Go(func() { m.wishes.work(ctx, 8, m.grantWishes) })

	ticker := time.NewTicker(reviewInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		m.review(ctx, &running)
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-m.woken:
		}
	}
}

// review makes the feeds match the target's namespaces and kinds, hands out room, and reports.
func (m *Mirrors) review(ctx context.Context, running *sync.WaitGroup) {
	stale, placed := m.stale.Swap(false), m.target.Placed(ctx)
	chosen := m.choose()
	for _, f := range m.allFeeds() {
		now, stays := placed[f.namespace]
		switch was := f.placed.Load(); {
		case !stays || now.TargetNamespace != f.targetNamespace || !slices.Contains(chosen.kinds, f.kind):
			m.stopFeed(f)
		case stale || now != *was:
			f.placed.Store(&now)
			m.enqueueAll(f)
		}
	}
	for namespace, p := range placed {
		chosen.unread = chosen.unread || p.Unread
		for _, kind := range chosen.kinds {
			if p.TargetNamespace != "" && m.feed(kind, namespace) == nil {
				m.startFeed(ctx, running, feedKey{kind, namespace}, p)
			}
		}
	}
	m.locked(func() {
		maps.DeleteFunc(m.deletions, func(k key, _ *deletion) bool {
			_, stays := placed[k.namespace]
			return !stays
		})
	})
	// Troubles are read last: they are complete only if the first round had ended before.
	watchProblem, unread := m.watchProblem()
	behind := m.writer.account.behind()
	known := !chosen.unread && !unread && (behind || (m.objects.idle() && m.events.idle()))
	troubles := m.troubles()
	m.allot(troubles)
	// Until then a restart would change the condition, and change it back.
	if known || m.Report().Reason != "" {
		m.publish(chosen.problem, watchProblem, m.judge(troubles, behind))
	}
}

func (m *Mirrors) locked(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

func (m *Mirrors) feed(kind *mirror.Kind, namespace string) *feed {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.feeds[feedKey{kind, namespace}]
}

func (m *Mirrors) allFeeds() []*feed {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.feeds))
}

func (m *Mirrors) enqueue(k key) {
	if k.kind == mirror.Events {
		m.events.Add(k)
	} else {
		m.objects.Add(k)
	}
}

// mirrorChanged hears of two versions of a mirror, of which one may be nil.
func (m *Mirrors) mirrorChanged(before, after *record) {
	latest := after
	if latest == nil {
		latest = before
	}
	k := latest.key()
	if k.kind == mirror.Pods {
		if after == nil || before == nil || before.GetDeletionTimestamp() == nil || before.dying() != after.dying() {
			m.noteDeletion(latest)
		}
		if mirror.HasGates(latest.Object) {
			m.wishes.Add(k)
		}
	}
	m.locked(func() {
		if f := m.feeds[feedKey{k.kind, k.namespace}]; f != nil && f.entries[k.name] != nil {
			f.entries[k.name].seen = latest.GetResourceVersion()
		}
	})
	if before == nil {
		m.wakeDependents(latest.mark.UID)
	}
	m.enqueue(k)
}
