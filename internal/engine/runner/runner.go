package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Settings are what can change while a runner runs.
type Settings struct {
	// Target must not be changed afterwards. Nothing is written to a cluster
	// until its status.clusterID names that cluster.
	Target *v1alpha1.SyncTarget
	// Exported holds the resources of the target's exports.
	Exported []Exported
	// Kinds holds those that are sent.
	Kinds       []*translate.Kind
	Credentials Credentials
}

// Runner syncs one target.
type Runner struct {
	source      *Source
	observers   Observers
	conn        Connection
	ref         v1alpha1.TargetReference
	started     time.Time
	settings    atomic.Pointer[Settings]
	description atomic.Pointer[Description]

	// cluster is nil without a connection, and surroundings with it.
	cluster      *cluster
	surroundings *surroundings
	link         *link
	chores       *queue.Queue[chore]
	orphans      *orphanage
	surveyor     surveyor
	budget       budget
	importer     *importer
	mirrors      *mirrors.Mirrors
	// deleted holds the objectVersions that have just been deleted.
	deleted sync.Map

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	// refreshing keeps an older Assignment from overtaking a newer one.
	refreshing sync.Mutex
	mu         sync.RWMutex
	lanes      map[*translate.Kind]*lane
	ordered    []*lane
	bindings   map[string]*binding
	lastHealth Problem
}

func newRunner(ctx context.Context, source *Source, observers Observers, conn Connection, settings Settings) (*Runner, error) {
	r := &Runner{
		source: source, observers: observers, conn: conn, started: time.Now(),
		ref:      conn.Owner.TargetRef(),
		link:     newLink(),
		orphans:  &orphanage{marked: map[*translate.Kind]map[types.UID]*translate.Object{}},
		surveyor: surveyor{},
		budget:   newBudget(source.Mirrors),
		lanes:    map[*translate.Kind]*lane{}, bindings: map[string]*binding{},
	}
	r.settings.Store(&settings)
	r.link.tie(settings.Target.Status.ClusterID)
	if conn.Config != nil {
		var err error
		if r.cluster, err = r.newCluster(); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrBadConfig, err)
		}
		r.surroundings, r.importer, r.mirrors = r.newSurroundings(), r.newImporter(), r.newMirrors()
	}
	r.chores = newQueue[chore](source.Timings)
	r.ctx, r.cancel = context.WithCancel(ctx)
	return r, nil
}

func (r *Runner) start(ctx context.Context) error {
	var assignments v1alpha1.AssignmentList
	if err := r.source.Cache.List(ctx, &assignments, client.MatchingFields{lookup.ByTarget: r.ref.String()}); err != nil {
		return fmt.Errorf("listing the Assignments of %s: %w", r.ref, err)
	}
	for _, a := range assignments.Items {
		if err := r.Refresh(ctx, a.Spec.Namespace); err != nil {
			return err
		}
	}
	if r.cluster == nil {
		return nil
	}
	r.source.Tokens.Listen(r.ctx, r.accountsChanged)
	r.spawn(func() { r.probe(r.ctx) })
	r.spawn(func() { r.describeCluster(r.ctx) })
	r.spawn(func() {
		select {
		case <-r.surroundings.autoscalers.Filled():
			r.revisit() // Until now, workloads were judged without them.
		case <-r.ctx.Done():
		}
	})
	r.spawn(func() { r.importer.run(r.ctx) })
	r.spawn(func() { r.watch(r.ctx, r.importer.definitions) })
	r.spawn(func() { r.chores.Work(r.ctx, r.link.await, r.doChore) })
	for _, cache := range r.surroundings.caches() {
		r.spawn(func() { r.watch(r.ctx, cache) })
	}
	r.configure(*r.settings.Load())
	r.spawn(func() { r.mirrors.Run(r.ctx) })
	return nil
}

// spawn runs f in a goroutine that stop waits for, unless the runner has stopped.
func (r *Runner) spawn(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() == nil {
		r.running.Go(f)
	}
}

func (r *Runner) stop() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.running.Wait()
	r.chores.ShutDown()

	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	for _, b := range r.allBindings() {
		b.stopListening()
	}
	for _, l := range r.allLanes() {
		l.queue.ShutDown()
	}
	if r.cluster != nil {
		r.cluster.dialer.CloseAll()
	}
}

// serves reports whether the runner can go on with that connection and those settings.
func (r *Runner) serves(conn Connection, settings Settings) bool {
	before := r.Target().Status.ClusterID
	return conn.Owner == r.conn.Owner && conn.UID == r.conn.UID && conn.Revision == r.conn.Revision &&
		(before == "" || before == settings.Target.Status.ClusterID) && !r.link.state().spoiled
}

func (r *Runner) configure(settings Settings) {
	previous := r.settings.Swap(&settings)
	before := previous.Target
	if r.cluster == nil {
		return
	}
	r.link.tie(settings.Target.Status.ClusterID)
	if r.setLanes(settings.Kinds) || before.Generation != settings.Target.Generation {
		r.revisit()
		r.mirrors.Revisit()
	}
	if !slices.Equal(previous.Exported, settings.Exported) || !slices.Equal(previous.Kinds, settings.Kinds) {
		r.importer.wake()
	}
	if request := settings.Target.Annotations[v1alpha1.PruneAnnotation]; request != "" {
		r.chores.Add(chore{task: pruneTask})
	}
	if before.HeartbeatTimeout() != settings.Target.HeartbeatTimeout() {
		r.link.probeNow()
	}
}

// Connection returns what the runner was started with. The caller must not change its Config.
func (r *Runner) Connection() Connection { return r.conn }

// Target returns the SyncTarget as the runner last saw it. The caller must not change it.
func (r *Runner) Target() *v1alpha1.SyncTarget { return r.settings.Load().Target }

// revisit looks again at every namespace, and so at every object.
func (r *Runner) revisit() {
	for _, b := range r.allBindings() {
		b.invalidate()
		r.chores.Add(namespaceChore(b.namespace))
	}
	for namespace := range r.surroundings.located() {
		r.chores.Add(namespaceChore(namespace))
	}
}

func (r *Runner) binding(namespace string) *binding {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.bindings[namespace]
}

func (r *Runner) allBindings() []*binding {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Values(r.bindings))
}

// Refresh makes the runner read a hub namespace and its Assignment again.
func (r *Runner) Refresh(ctx context.Context, namespace string) error {
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	if r.ctx.Err() != nil {
		return nil
	}
	assignments, err := lookup.AssignmentsOn(ctx, r.source.Cache, namespace, r.ref)
	if err != nil {
		return err
	}
	a := inForce(assignments)

	var ns corev1.Namespace
	if err := r.source.Cache.Get(ctx, client.ObjectKey{Name: namespace}, &ns); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading namespace %s: %w", namespace, err)
	}

	b := r.binding(namespace)
	if b != nil && (a == nil || a.UID != b.view().assignment.UID) {
		b.stopListening()
		r.mu.Lock()
		delete(r.bindings, namespace)
		r.mu.Unlock()
		b = nil
		r.observers.Target(client.ObjectKeyFromObject(r.Target()))
	}
	switch {
	case b != nil:
		unchanged := a.Generation == b.view().assignment.Generation && ns.ResourceVersion == b.namespaceVersion
		b.assign(a)
		if b.namespaceVersion = ns.ResourceVersion; unchanged {
			return nil
		}
	case a != nil:
		b = r.newBinding(a)
		r.mu.Lock()
		r.bindings[namespace] = b
		r.mu.Unlock()
		r.observers.Target(client.ObjectKeyFromObject(r.Target()))
	}
	r.chores.Add(namespaceChore(namespace))
	return nil
}

// inForce picks among the Assignments of one namespace on one target. There are
// two only while the namespace changes workspace: the older one has it until it ends.
func inForce(assignments []v1alpha1.Assignment) *v1alpha1.Assignment {
	if len(assignments) == 0 {
		return nil
	}
	return new(slices.MinFunc(assignments, func(a, b v1alpha1.Assignment) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace))
	}))
}
