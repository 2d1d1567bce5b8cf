package model

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

// The judges in this file hold Holdfast to its promises, as a user would. They go by what users did and by what
// is on the clusters. They read no withdrawal, report or record of Holdfast's, and call none of its code.

// truth is what really happened. Times are counts of the steps of the history.
type truth struct {
	step    int
	deleted map[types.UID]deletion
	// runs counts the times that each Job was started.
	runs map[types.UID]int
	// assignedAt is when each Assignment was made.
	assignedAt map[types.UID]int
	// These hold, for each namespace, when a user last did not want it to run,
	// let it start afresh, and asked for it on more than one target.
	unwantedAt, recreateAt, severalAt map[string]int
	// struckAt is when someone other than Holdfast last removed a copy of each original, and restoredAt when the hub last lost its past.
	struckAt   map[key]int
	restoredAt int
	// omittedAt is when an Override last omitted each original anywhere, if only in a stale cache.
	// dividedAt is when each namespace was last to be divided.
	omittedAt map[key]int
	dividedAt map[string]int
	// leastTotal holds the fewest replicas that each workload was to have, since it last had all its pods.
	leastTotal map[key]int32
}

func newTruth() truth {
	return truth{
		step: 1, deleted: map[types.UID]deletion{}, runs: map[types.UID]int{}, assignedAt: map[types.UID]int{},
		unwantedAt: map[string]int{}, recreateAt: map[string]int{}, severalAt: map[string]int{}, struckAt: map[key]int{},
		omittedAt: map[key]int{}, dividedAt: map[string]int{}, leastTotal: map[key]int32{},
	}
}

// deletion is how a user deleted an original.
type deletion struct {
	namespace string
	// forced is true if they took the finalizer off, so that nobody saw it.
	forced bool
}

func (w *world) uidOf(namespace string) types.UID {
	if ns := w.namespaces[namespace]; ns != nil {
		return ns.UID
	}
	return ""
}

// homeOf returns the home of the workspace that a namespace is in.
func homeOf(ns *corev1.Namespace) string { return cmp.Or(ns.Labels[v1alpha1.WorkspaceLabel], home) }

func (w *world) places(p *v1alpha1.Placement, namespace string) bool {
	ns := w.namespaces[namespace]
	return p != nil && ns != nil && ns.DeletionTimestamp == nil && homeOf(ns) == p.Namespace && slices.Contains(selectedNamespaces(p), ns.Labels["name"])
}

func (w *world) placed(p *v1alpha1.Placement) []string {
	return slices.DeleteFunc(slices.Clone(namespaceNames), func(namespace string) bool { return !w.places(p, namespace) })
}

// noteWishes ends a step, and notes what users are asking for by then.
func (w *world) noteWishes() {
	w.step++
	maps.DeleteFunc(w.mistyped, func(name string, _ []string) bool {
		return w.placements[name] == nil || len(w.placed(w.placements[name])) > 0
	})
	for _, namespace := range namespaceNames {
		for _, known := range []overrides{w.overrides[namespace], w.staleOverrides[namespace]} {
			if v, omits := known.meant["omit"]; omits {
				w.omittedAt[key{namespace, v.omits}] = w.step
			}
		}
		if w.divided(namespace) {
			w.dividedAt[namespace] = w.step
		}
		for _, name := range workloadNames {
			w.noteTotal(key{namespace, name})
		}
		asked := 0
		for _, p := range w.placements {
			if w.places(p, namespace) {
				asked += cmp.Or(wanted(p), len(targetNames))
				if p.Spec.StatefulPolicy == v1alpha1.StatefulRecreate {
					w.recreateAt[namespace] = w.step
				}
			}
		}
		if asked > 1 {
			w.severalAt[namespace] = w.step
		}
		if asked == 0 && !slices.Contains(slices.Concat(slices.Collect(maps.Values(w.mistyped))...), namespace) {
			w.unwantedAt[namespace] = w.step
		}
	}
}

func (w *world) noteTotal(k key) {
	total := w.originals[k].replicas
	if least, known := w.leastTotal[k]; !known || total < least || (total > least && w.hasReached(w.originals[k])) {
		w.leastTotal[k] = total
	}
}

// hasReached reports whether all of a workload's copies know its total, and have their pods.
func (w *world) hasReached(o original) bool {
	return !slices.ContainsFunc(sorted(w.elsewhere(nil, o.uid)), func(c *running) bool { return !c.orphan && (c.total != o.replicas || c.ready < c.replicas) })
}

// readyOf counts an original's ready pods on all clusters.
func (w *world) readyOf(uid types.UID) (ready int32) {
	for _, c := range w.elsewhere(nil, uid) {
		ready += c.ready
	}
	return ready
}

// elsewhere returns the copies of an original on the other clusters.
func (w *world) elsewhere(here *cluster, uid types.UID) map[string]*running {
	found := map[string]*running{}
	for name, c := range w.clusters {
		for _, o := range c.copies() {
			if c != here && o.original == uid {
				found[name] = o
			}
		}
	}
	return found
}

// judgeDelete: an object that served, and that no user removed, serves somewhere. a is nil if the namespace has no Assignment on the cluster.
func (w *world) judgeDelete(c *cluster, s *space, k key, a *v1alpha1.Assignment) {
	o := s.copies[k.name]
	how, deleted := w.deleted[o.original]
	counterpart := slices.ContainsFunc(sorted(w.elsewhere(c, o.original)), func(other *running) bool { return other.serves })
	switch {
	case o.orphan:
		w.fail("orphan %v is deleted on %s without a prune", k, c.name)
	case deleted && (!how.forced || !k.stateful()):
	case k.stateful():
		w.fail("stateful copy %v is deleted on %s, and no user was seen to delete its original", k, c.name)
	case w.omitted(k, c.name):
	case a == nil || !a.Committed() || a.Spec.Withdrawal.LeaveRunning:
		w.fail("copy %v is deleted on %s, and nobody deleted, omitted or withdrew its original", k, c.name)
	case s.copies[statefulName] != nil && w.originals[k].uid != "":
		w.fail("copy %v is withdrawn from %s, where its namespace holds state", k, c.name)
	case !o.serves, w.unwantedAt[k.namespace] >= w.assignedAt[a.UID]:
	case k.name == jobName:
		w.fail("%v is deleted on %s while it runs", k, c.name)
	case counterpart:
		w.reached["what served serves elsewhere"]++
		w.judgeShrink(k, o, 0)
	case w.struckAt[k] < o.madeAt && w.omittedAt[k] < o.madeAt && w.originals[k].replicas > 0:
		w.fail("%v served on %s, and now serves nowhere", k, c.name)
	}
}

// judgeShrink: while divided replicas move between targets that answer, as many stay ready as were, or else the total.
// A total that is raised counts once it has been reached, since no target waits for another to grow into that. The copy is about to keep so many.
func (w *world) judgeShrink(k key, c *running, keeps int32) {
	if !k.workload() || w.dividedAt[k.namespace] == 0 || w.struckAt[k] >= c.madeAt || w.omittedAt[k] >= c.madeAt {
		return
	}
	if slices.ContainsFunc(w.assignmentsOf(k.namespace), func(a *v1alpha1.Assignment) bool { return w.clusters[a.Spec.TargetRef.Name].away() }) {
		return
	}
	before := w.readyOf(c.original)
	w.reached["replicas move"]++
	if after, total := before-c.ready+keeps, min(w.leastTotal[k], w.cached()[k].replicas); after < min(total, before) {
		w.fail("the ready replicas of %v fall from %d to %d, of a total of %d", k, before, after, total)
	}
}

// judgeCreate: no Job runs twice, and no stateful object starts afresh without Recreate.
func (w *world) judgeCreate(c *cluster, k key, o original, a *v1alpha1.Assignment) {
	if k.name == jobName {
		if w.runs[o.uid]++; w.runs[o.uid] > 1 {
			w.fail("%v runs a second time, on %s", k, c.name)
		}
	}
	// The data that counts was there when the namespace was given this target, on a hub that has not lost its past since.
	data := w.elsewhere(c, o.uid)
	_, deleted := w.deleted[o.uid]
	maps.DeleteFunc(data, func(_ string, old *running) bool {
		return !k.stateful() || deleted || old.madeAt >= w.assignedAt[a.UID] || old.takenUpAt <= w.restoredAt || w.recreateAt[k.namespace] >= old.askedAt || w.struckAt[k] >= old.madeAt
	})
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if w.severalAt[k.namespace] < data[name].madeAt {
			w.fail("%v starts afresh on %s, and its data is on %s", k, c.name, name)
		}
	}
}

// judgeArrivalOfState: however many targets are asked for, a namespace gets no new one while none of those with its data is in use.
func (w *world) judgeArrivalOfState(arriving *v1alpha1.Assignment, plan schedule.Output) {
	k := key{arriving.Spec.Namespace, statefulName}
	data := w.elsewhere(nil, w.originals[k].uid)
	for name, old := range data {
		inUse := func(a v1alpha1.Assignment) bool {
			return a.Spec.Namespace == k.namespace && a.Spec.TargetRef.Name == name
		}
		if slices.ContainsFunc(slices.Concat(plan.Create, values(w.assignments)), inUse) ||
			old.takenUpAt <= w.restoredAt || w.recreateAt[k.namespace] >= old.askedAt || w.struckAt[k] >= old.madeAt {
			return
		}
	}
	if len(data) > 0 && w.originals[k].deletedAt.IsZero() {
		w.fail("%s goes to %s, and leaves all its data behind", k.namespace, arriving.Spec.TargetRef.Name)
	}
}

// judgeTenancy: no tenant gets another's objects, unless they came with their namespace.
func (w *world) judgeTenancy(s *space, a *v1alpha1.Assignment) {
	uid := w.uidOf(a.Spec.Namespace)
	for _, o := range sorted(s.copies) {
		if o.tenant != a.Namespace && o.namespace != uid {
			w.fail("the namespace %s of %s gets the objects of %s", a.Spec.Namespace, a.Namespace, o.tenant)
		}
		if o.tenant = a.Namespace; uid != "" {
			o.namespace = uid
		}
	}
}
