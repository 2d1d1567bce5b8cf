package model

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

func values[T any](objects map[string]*T) []T {
	list := make([]T, 0, len(objects))
	for _, o := range sorted(objects) {
		list = append(list, *o)
	}
	return list
}

func (w *world) plan(home string) schedule.Output {
	return schedule.Plan(schedule.Input{
		Now: w.now, WithdrawDelay: withdrawDelay, Tree: tree, Workspace: tree.ByHome(home),
		Placements: values(w.placements), Namespaces: values(w.namespaces), Targets: values(w.targets), Assignments: values(w.assignments),
		HasOriginal: func(string, v1alpha1.GroupResource) bool { return true },
		HasStatefulOriginal: func(namespace string) bool {
			_, has := w.cached()[key{namespace, statefulName}]
			return has
		},
	})
}

// schedule plans each workspace, and fails after so many writes.
func (w *world) schedule(writes int) {
	w.write(w.plan(home), writes)
	w.write(w.plan(guest), writes)
}

// write makes a plan's writes in their order.
func (w *world) write(plan schedule.Output, writes int) {
	w.judgePlan(plan)
	next := func() bool {
		if writes--; writes == -1 && plan.ChangesAssignments() {
			w.reached["partly applied plan"]++
		}
		return writes >= 0
	}
	for _, record := range plan.Records {
		if next() {
			ns := w.namespaces[record.Namespace.Name].DeepCopy()
			record.Targets.Write(&ns.ObjectMeta)
			w.namespaces[ns.Name] = ns
		}
	}
	for _, a := range plan.Create {
		if next() {
			a.UID, a.Generation = w.newUID(), 1
			w.assignments[idOf(&a)], w.assignedAt[a.UID] = &a, w.step
		}
	}
	for _, a := range plan.Update {
		if next() {
			w.count(w.assignments[idOf(&a)], &a)
			a.Generation++
			w.assignments[idOf(&a)] = &a
		}
	}
	for _, p := range plan.Placements {
		if next() {
			w.reached["placement: "+meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady).Reason]++
			w.placements[p.Name] = &p
		}
	}
	for _, a := range plan.End {
		if next() {
			delete(w.assignments, idOf(&a))
		}
	}
}

func (w *world) count(before, after *v1alpha1.Assignment) {
	switch was := before.Spec.Withdrawal; {
	case after.Committed() && !before.Committed():
		w.reached["commit: "+string(after.Spec.Withdrawal.Reason)]++
	case was != nil && after.Spec.Withdrawal == nil:
		w.reached["call-off: "+string(was.Reason)]++
	}
	if is := after.Spec.Withdrawal; is != nil && strings.HasSuffix(is.Awaited, "to finish there") {
		w.reached["move awaits a Job"]++
	} else if after.Committed() && is.Replaced && before.Status.Serving != nil && len(before.Status.Serving.Shortfalls) > 0 {
		w.reached["partly healthy namespace moves"]++
	}
	if len(after.Spec.Placements) > 1 {
		w.reached["shared Assignment"]++
	}
}

func (w *world) markMassLoss() {
	together := heartbeat.LostTogether(sorted(w.targets))
	for name, t := range w.targets {
		if together[name] && heartbeat.MarkedLostTogether(t) {
			continue
		}
		meta.RemoveStatusCondition(&t.Status.Conditions, v1alpha1.ConditionMassLoss)
		if together[name] {
			w.reached["mass loss"]++
			meta.SetStatusCondition(&t.Status.Conditions,
				metav1.Condition{Type: v1alpha1.ConditionMassLoss, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(w.now)})
		}
	}
}

// finalize lets go of the deleted hub objects that need wait no longer.
func (w *world) finalize() {
	for _, t := range sorted(w.targets) {
		if t.DeletionTimestamp != nil && !slices.ContainsFunc(sorted(w.assignments), func(a *v1alpha1.Assignment) bool {
			return a.Spec.TargetRef.Name == t.Name && w.now.Before(retention.Deadline(t.DeletionTimestamp.Time, t, a))
		}) {
			delete(w.targets, t.Name)
			delete(w.seen, t.Name)
			delete(w.heard, t.Name)
		}
	}
	for _, ns := range sorted(w.namespaces) {
		w.finalizeNamespace(ns.Name)
	}
}

func (w *world) finalizeNamespace(name string) {
	ns, data := w.namespaces[name], key{name, statefulName}
	assignments := slices.DeleteFunc(w.assignmentsOf(name), func(a *v1alpha1.Assignment) bool {
		return a.NamespaceTombstone() != nil && a.NamespaceTombstone().UID != ns.UID
	})
	for _, a := range assignments {
		before := len(a.Spec.Tombstones)
		a.Spec.Tombstones = slices.DeleteFunc(slices.Clone(a.Spec.Tombstones), func(t v1alpha1.Tombstone) bool {
			return t.UID != ns.UID && t.UID != w.originals[data].uid && a.TombstoneState(t.UID) == v1alpha1.TombstoneDone
		})
		a.Generation += int64(before - len(a.Spec.Tombstones))
	}
	if o := w.originals[data]; !o.deletedAt.IsZero() && !w.awaits(assignments, v1alpha1.Tombstone{
		GroupResource: v1alpha1.GroupResource{Resource: "persistentvolumeclaims"}, Name: statefulName, UID: o.uid, DeletedAt: metav1.NewTime(o.deletedAt),
	}) {
		delete(w.originals, data)
	}
	if ns.DeletionTimestamp == nil {
		return
	}
	waits := w.awaits(assignments, v1alpha1.Tombstone{
		GroupResource: v1alpha1.GroupResource{Resource: "namespaces"}, Name: name, UID: ns.UID, DeletedAt: *ns.DeletionTimestamp,
	})
	if _, holds := w.originals[data]; !waits && !holds {
		delete(w.namespaces, name)
	}
}

// awaits writes a tombstone, and reports whether its object still waits for a target.
func (w *world) awaits(assignments []*v1alpha1.Assignment, t v1alpha1.Tombstone) bool {
	waits := false
	for _, a := range assignments {
		if !tombstoned(a, t.UID) {
			a.Spec.Tombstones = append(slices.Clone(a.Spec.Tombstones), t)
			a.Generation++
		}
		target := w.targets[a.Spec.TargetRef.Name]
		awaited, until := retention.Awaited(t, target, a, w.now)
		if awaited {
			w.judgeWait(t, target)
		} else if until != (time.Time{}) {
			w.reached["tombstone outlives its object"]++
		}
		waits = waits || awaited
	}
	return waits
}
