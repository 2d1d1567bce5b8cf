package model

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/serving"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// probe asks every target, and writes its heartbeat.
func (w *world) probe() {
	for _, t := range sorted(w.targets) {
		seen, known := w.seen[t.Name]
		if seen.Awake = w.now; !known {
			seen.Since = w.now
		}
		ready := metav1.ConditionFalse
		switch c := w.clusters[t.Name]; {
		case c.cut:
		case c.refusing:
			seen.LastRefusal = w.now
		default:
			seen.LastAnswer, w.heard[t.Name], ready = w.now, w.now, metav1.ConditionTrue
		}
		w.seen[t.Name] = seen
		record, _ := heartbeat.Next(t, seen, w.now)
		w.judgeHeartbeat(t, record.State)
		record.Write(t)
		meta.SetStatusCondition(&t.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionReady, Status: ready})
	}
	w.markMassLoss()
}

// runner is one pass over one target.
type runner struct {
	*world
	cluster *cluster
	target  *v1alpha1.SyncTarget
}

func (w *world) sync(name string) {
	r := runner{w, w.clusters[name], w.targets[name]}
	if r.target == nil {
		return
	}
	used := map[*space]bool{}
	for _, namespace := range namespaceNames {
		here := slices.DeleteFunc(w.assignmentsOf(namespace), func(a *v1alpha1.Assignment) bool { return a.Spec.TargetRef.Name != name })
		// While a namespace changes workspace, the older Assignment counts.
		slices.SortFunc(here, func(a, b *v1alpha1.Assignment) int { return cmp.Compare(w.assignedAt[a.UID], w.assignedAt[b.UID]) })
		for i, a := range here {
			a.Status.State, a.Status.ObservedGeneration = v1alpha1.AssignmentPending, a.Generation
			if i == 0 {
				a.Status.State = r.syncAssignment(a)
				used[r.cluster.spaces[r.locate(a)]] = true
			}
		}
	}
	if r.cluster.away() {
		return
	}
	r.target.Status.Orphans = v1alpha1.Orphans{}
	for _, s := range sorted(r.cluster.spaces) {
		if !used[s] {
			r.abandon(s)
		}
	}
}

// abandon deals with a namespace that has no Assignment.
func (r runner) abandon(s *space) {
	orphans := &r.target.Status.Orphans
	if len(s.copies) > 0 {
		orphans.Namespaces = append(orphans.Namespaces, s.locator.Namespace)
	}
	if s.copies[statefulName] != nil {
		orphans.State = append(orphans.State, v1alpha1.OrphanedState{Namespace: s.locator.Namespace, Tenant: s.locator.Holder()})
	}
	for _, k := range keysOf(s.locator.Namespace) {
		if c := s.copies[k.name]; c != nil && !c.orphan && !r.target.Spec.Paused && r.target.DeletionTimestamp == nil {
			r.carryOut(retention.Decide(retention.Facts{Hub: retention.HubNormal, Original: retention.OriginalUnassigned, Stateful: k.stateful()}), s, k, nil)
		}
	}
}

// locate returns the name of an Assignment's namespace on the target, or of the first that is free.
func (r runner) locate(a *v1alpha1.Assignment) string {
	var admitted, free string
	for name := range (translate.Owner{}).LocatorFor(a).Names() {
		switch s := r.cluster.spaces[name]; {
		case s == nil:
			free = cmp.Or(free, name)
		case !s.locator.Admits(name, a, r.target):
		case s.locator.StandsFor(a.Spec.NamespaceUID):
			return name
		default:
			admitted = cmp.Or(admitted, name)
		}
	}
	return cmp.Or(admitted, free)
}

// open returns an Assignment's namespace on the target. It makes one, unless the Assignment is ending.
func (r runner) open(a *v1alpha1.Assignment) *space {
	name := r.locate(a)
	s := cmp.Or(r.cluster.spaces[name], &space{copies: map[string]*running{}})
	if !a.Ending() {
		if len(r.cluster.spaces) > 0 && r.cluster.spaces[name] == nil && name != a.Spec.Namespace {
			r.reached["second tenant"]++
		}
		s.locator = translate.Owner{}.LocatorFor(a)
		r.cluster.spaces[name], a.Status.TargetNamespace = s, name
		r.judgeTenancy(s, a)
	}
	return s
}

func (r runner) syncAssignment(a *v1alpha1.Assignment) v1alpha1.AssignmentState {
	switch {
	case r.cluster.away():
		return v1alpha1.AssignmentUnreachable
	case r.target.Spec.Paused:
		if a.Status.Serving != nil {
			a.Status.Serving = r.serving(a, cmp.Or(r.cluster.spaces[r.locate(a)], &space{}))
		}
		return v1alpha1.AssignmentPaused
	}
	s := r.open(a)
	exit, done := r.checkExit(a, s), true
	for _, k := range keysOf(a.Spec.Namespace) {
		o, cached := r.cached()[k]
		c := s.copies[k.name]
		state := r.stateOf(a, c, o, cached, r.omits(r.cachedOverrides(), k))
		if state == retention.OriginalOmitted && k.workload() {
			noteReport(a, reportOf(k, o, nil, nil))
		} else if !cached {
			a.Status.Copies = slices.DeleteFunc(a.Status.Copies, func(report v1alpha1.CopyReport) bool { return report.Name == k.name })
		}
		switch {
		case state == retention.OriginalPresent && !a.Ending():
			done = r.send(a, s, k, o) && done
		case c != nil && !c.orphan:
			done = r.retire(a, s, k, state, exit) && done
		case c != nil:
			r.carryOut(retention.Decide(retention.Facts{Hub: retention.HubNormal, Copy: retention.CopyOrphan, Original: state, Stateful: k.stateful(), Exit: exit}), s, k, a)
		}
	}
	data := s.copies[statefulName]
	a.Status.HoldsState, a.Status.Serving, a.Status.Tombstones = data != nil, r.serving(a, s), nil
	for _, t := range a.Spec.Tombstones {
		if (t.Name == statefulName && (data == nil || data.orphan || data.original != t.UID)) || (done && a.Ending()) {
			a.Status.Tombstones = append(a.Status.Tombstones, v1alpha1.TombstoneStatus{UID: t.UID, State: v1alpha1.TombstoneDone})
		}
	}
	switch {
	case a.Ending() && done:
		return v1alpha1.AssignmentWithdrawn
	case a.Ending():
		return v1alpha1.AssignmentWithdrawing
	case done:
		return v1alpha1.AssignmentAvailable
	}
	return v1alpha1.AssignmentSyncing
}

// serving is the runner's report of what serves.
func (r runner) serving(a *v1alpha1.Assignment, s *space) *v1alpha1.Serving {
	report := &v1alpha1.Serving{HandedOver: a.Move() != "", Unknown: r.stale != nil}
	for _, k := range keysOf(a.Spec.Namespace) {
		o, exists := r.originals[k]
		switch c, name := s.copies[k.name], k.objectName(); {
		case !exists || !o.deletedAt.IsZero(), !a.Ending() && r.omits(r.cachedOverrides(), k):
		case k.name == jobName:
			if c != nil && c.serves && !c.orphan && c.original == o.uid {
				report.Running = append(report.Running, name)
			}
		case c == nil:
			report.Shortfalls = append(report.Shortfalls, v1alpha1.Shortfall{ObjectName: name})
		case c.ready < c.replicas:
			report.Shortfalls = append(report.Shortfalls, v1alpha1.Shortfall{ObjectName: name, Ready: c.ready})
		}
	}
	return report
}

// checkExit reads again, live, what a withdrawal was committed on.
func (r runner) checkExit(a *v1alpha1.Assignment, s *space) retention.Exit {
	if !a.Committed() || a.NamespaceTombstone() != nil {
		return retention.Exit{}
	}
	_, stateful := r.originals[key{a.Spec.Namespace, statefulName}]
	exit := retention.Exit{Committed: a.Spec.Withdrawal, HoldsState: stateful || s.copies[statefulName] != nil}
	here := serving.Old{Target: a.Spec.TargetRef, Serving: r.serving(a, s), ReadyPods: map[v1alpha1.ObjectName]int32{}}
	for _, name := range workloadNames {
		if c := s.copies[name]; c != nil {
			here.ReadyPods[key{name: name}.objectName()] = c.ready
		}
	}
	var others []serving.Side
	for _, other := range r.assignmentsOf(a.Spec.Namespace) {
		there := serving.Side{Assignment: other, Target: r.targets[other.Spec.TargetRef.Name]}
		givesUp := other.Spec.Division != nil && other.Spec.Withdrawal != nil && other.Spec.Withdrawal.Replaced
		if !other.Ending() && !givesUp && there.Answers() {
			others = append(others, there)
		}
	}
	grown := serving.SharesOf(others).Awaited(here) == ""
	for _, there := range others {
		if exit.Replacement = retention.ReplacementPending; grown && serving.Awaited(here, there) == "" {
			exit.Replacement = retention.ReplacementAvailable
			break
		}
	}
	if len(here.Serving.Running) > 0 {
		exit.Replacement = retention.ReplacementPending
	}
	return exit
}

func tombstoned(a *v1alpha1.Assignment, uid types.UID) bool {
	return slices.ContainsFunc(a.Spec.Tombstones, func(t v1alpha1.Tombstone) bool { return t.UID == uid })
}

// stateOf says what became of a copy's original, given what has its name on the hub.
func (r runner) stateOf(a *v1alpha1.Assignment, c *running, o original, exists, omitted bool) retention.Original {
	another := c != nil && c.original != o.uid
	switch {
	case another && (r.witnessed[c.original] || tombstoned(a, c.original)) && !c.orphan:
		return retention.OriginalDeleted
	case !exists, another && (!o.deletedAt.IsZero() || a.NamespaceTombstone() != nil):
		return retention.OriginalUncached
	case o.deletedAt.IsZero() && omitted && !a.Ending():
		return retention.OriginalOmitted
	case o.deletedAt.IsZero():
		return retention.OriginalPresent
	}
	return retention.OriginalDeleted
}
