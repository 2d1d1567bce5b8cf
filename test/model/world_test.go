package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/history"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const (
	home = "default"
	// guest is the name and the home of a workspace that uses root's targets.
	guest         = "team"
	timeout       = 40 * time.Second
	withdrawDelay = 30 * time.Second
)

var (
	// Four targets are the fewest that leave a mass loss somewhere to fail over to.
	targetNames    = []string{"a", "b", "c", "d"}
	namespaceNames = []string{"shop", "blog"}
	// The last is the guest's.
	placementNames = []string{"p", "q", "g"}
	workloadNames  = []string{"web", "api"}
	objectNames    = []string{"web", "api", jobName, statefulName}

	tree = workspace.NewTree([]v1alpha1.Workspace{
		{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.RootWorkspaceName}, Spec: v1alpha1.WorkspaceSpec{Path: v1alpha1.RootPath, Namespace: home}},
		{ObjectMeta: metav1.ObjectMeta{Name: guest}, Spec: v1alpha1.WorkspaceSpec{Path: "root:" + guest, Namespace: guest}},
	}, "holdfast-system")
)

const statefulName, jobName = "data", "job"

// key names an original, and its copies.
type key struct{ namespace, name string }

func (k key) stateful() bool { return k.name == statefulName }

func (k key) workload() bool { return slices.Contains(workloadNames, k.name) }

func keysOf(namespace string) []key {
	keys := make([]key, len(objectNames))
	for i, name := range objectNames {
		keys[i] = key{namespace, name}
	}
	return keys
}

type original struct {
	uid      types.UID
	version  int
	replicas int32
	// held is true while it has the finalizer, and deletedAt is set if it waits on that.
	held      bool
	deletedAt time.Time
	// runOn and finished are a Job's record and outcome.
	runOn    string
	finished bool
}

// hub is what a backup holds.
type hub struct {
	targets     map[string]*v1alpha1.SyncTarget
	placements  map[string]*v1alpha1.Placement
	namespaces  map[string]*corev1.Namespace
	assignments map[string]*v1alpha1.Assignment
	originals   map[key]original
	overrides   map[string]overrides
	ledger      history.Ledger
	// heard is when each SyncTarget last answered. Only the judges read it, but
	// it goes back with a restore: a hub cannot know what its backup lacks.
	heard map[string]time.Time
	// mistyped holds the namespaces that each Placement selected before it was edited to select none. Only the judges read it.
	mistyped map[string][]string
}

func (h hub) clone() hub {
	return hub{
		deepCopies(h.targets), deepCopies(h.placements), deepCopies(h.namespaces), deepCopies(h.assignments),
		maps.Clone(h.originals), maps.Clone(h.overrides), h.ledger, maps.Clone(h.heard), maps.Clone(h.mistyped),
	}
}

func deepCopies[T interface{ DeepCopy() T }](objects map[string]T) map[string]T {
	copies := maps.Clone(objects)
	for name, o := range objects {
		copies[name] = o.DeepCopy()
	}
	return copies
}

// sorted makes a run depend on its seed alone.
func sorted[T any](objects map[string]T) []T {
	list := make([]T, 0, len(objects))
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		list = append(list, objects[name])
	}
	return list
}

func (h hub) assignmentsOf(namespace string) []*v1alpha1.Assignment {
	return slices.DeleteFunc(sorted(h.assignments), func(a *v1alpha1.Assignment) bool { return a.Spec.Namespace != namespace })
}

// idOf is an Assignment's key in the hub.
func idOf(a *v1alpha1.Assignment) string { return a.Namespace + "/" + a.Name }

// operator is all that a restart loses.
type operator struct {
	startedAt time.Time
	stamp     history.Stamp
	seen      map[string]heartbeat.Observation
	// witnessed holds the originals whose deletion came down the watch.
	witnessed map[types.UID]bool
	// stale is the cache of originals while it is not following the hub, or nil.
	stale map[key]original
	// staleOverrides is the same of Overrides.
	staleOverrides map[string]overrides
}

type world struct {
	t   *rapid.T
	now time.Time
	ids int64
	hub
	backup   *hub
	clusters map[string]*cluster
	operator
	truth
	reached tally
}

func newWorld(t *rapid.T, reached tally) *world {
	w := &world{
		t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), clusters: map[string]*cluster{}, reached: reached,
		hub: hub{
			targets: map[string]*v1alpha1.SyncTarget{}, placements: map[string]*v1alpha1.Placement{},
			namespaces: map[string]*corev1.Namespace{}, assignments: map[string]*v1alpha1.Assignment{},
			originals: map[key]original{}, overrides: map[string]overrides{}, heard: map[string]time.Time{}, mistyped: map[string][]string{},
		},
		truth: newTruth(),
	}
	for _, name := range targetNames {
		w.clusters[name] = newCluster(name)
	}
	w.restart()
	return w
}

func (w *world) newUID() types.UID {
	w.ids++
	return types.UID(fmt.Sprint("uid-", w.ids))
}

func (w *world) newMeta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: namespace, Name: name, UID: w.newUID(), Generation: 1,
		CreationTimestamp: metav1.NewTime(w.now), Labels: map[string]string{"name": name},
	}
}

func (w *world) restart() {
	w.ids++
	w.operator = operator{
		startedAt: w.now, stamp: history.Stamp{Run: w.ids},
		seen: map[string]heartbeat.Observation{}, witnessed: map[types.UID]bool{},
	}
}

// cached returns the operator's cache of originals.
func (w *world) cached() map[key]original {
	if w.stale != nil {
		return w.stale
	}
	return w.originals
}

// describe shows the world in a failure.
func (w *world) describe() string {
	var text string
	for _, t := range sorted(w.targets) {
		text += fmt.Sprintf("\n  target %s: %s, cut %t, deleted %t, drained %t, cordoned %t, paused %t", t.Name, t.HeartbeatState(),
			w.clusters[t.Name].cut, t.DeletionTimestamp != nil, t.Spec.EvictAfter != nil, t.Spec.Unschedulable, t.Spec.Paused)
	}
	for _, p := range sorted(w.placements) {
		text += fmt.Sprintf("\n  placement %s: %d (0 is all) of %v for %v, %s, divide %v; %+v", p.Name, wanted(p),
			selectedTargets(p), selectedNamespaces(p), p.Spec.StatefulPolicy, p.Spec.Divide, p.Status)
	}
	for _, ns := range sorted(w.namespaces) {
		text += fmt.Sprintf("\n  namespace %s: %v, %v, Overrides %+v", ns.Name, ns.Labels, ns.Annotations, w.overrides[ns.Name].meant)
	}
	for _, a := range sorted(w.assignments) {
		text += fmt.Sprintf("\n  %s on %s for %v: %s, primary %t, standby %t, %d tombstones, withdrawal %+v", a.Spec.Namespace, a.Spec.TargetRef.Name,
			a.Spec.Placements, cmp.Or(a.Status.State, "new"), a.Spec.Primary, a.Spec.Standby, len(a.Spec.Tombstones), a.Spec.Withdrawal)
		if a.Spec.Division != nil {
			text += fmt.Sprintf("\n    division %s: %s", divide.Digest(a.Spec.Division), nested.Encode(a.Spec.Division.Members))
		}
		for _, r := range a.Status.Copies {
			text += fmt.Sprintf("\n    %s: %s, %d of %d ready, division %q, grown %t", r.Name, r.State, r.Ready, r.Wanted, r.Division, r.Grown)
		}
	}
	return text
}
