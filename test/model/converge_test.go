package model

import (
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// round lets every part of the system take one turn.
func (w *world) round() {
	w.probe()
	w.schedule(math.MaxInt)
	w.finalize()
	for _, name := range targetNames {
		w.clusters[name].rollOut()
		w.sync(name)
	}
}

// calm runs until a withdraw delay passes in which no Assignment changes.
func (w *world) calm() {
	quiet := 0
	for range 40 {
		w.now = w.now.Add(withdrawDelay)
		w.probe()
		if quiet++; w.plan().ChangesAssignments() {
			quiet = 0
		}
		// A new copy takes three rounds to be made, to roll out and to be reported.
		if w.round(); quiet == 4 {
			return
		}
	}
	w.fail("the plan never settles")
}

// converge ends the faults, and judges where that leads.
func (w *world) converge() {
	w.stale = nil
	for _, c := range w.clusters {
		c.cut = false
	}
	for _, t := range w.targets {
		t.Spec.Paused = false
	}
	w.calm()
	// A cordon can hold a move up, and with it a deleted SyncTarget until its deadline.
	w.now = w.now.Add(time.Hour)
	w.calm()
	w.judgeFinalizers()
	w.judgePrimaries()

	for _, t := range w.targets {
		t.Spec.Unschedulable, t.Spec.EvictAfter = false, nil
	}
	w.calm()
	w.judgePrimaries()
	for _, a := range sorted(w.assignments) {
		if a.Spec.Withdrawal != nil || a.Spec.Standby || a.Status.State != v1alpha1.AssignmentAvailable {
			w.fail("%s has not come to rest", a.Name)
		}
	}
	for _, p := range sorted(w.placements) {
		w.judgePlacement(p)
	}
	for _, t := range sorted(w.targets) {
		w.judgeCopies(t.Name)
	}
	if wake := w.plan().Wake; !wake.IsZero() {
		w.fail("a settled plan wakes again at %v", wake)
	}
}

func (w *world) judgeFinalizers() {
	for _, t := range sorted(w.targets) {
		if t.DeletionTimestamp != nil {
			w.fail("SyncTarget %s still waits", t.Name)
		}
	}
	for _, ns := range sorted(w.namespaces) {
		if ns.DeletionTimestamp != nil || !w.originals[key{ns.Name, statefulName}].deletedAt.IsZero() {
			w.fail("a deletion in or of %s still waits", ns.Name)
		}
	}
	for _, a := range sorted(w.assignments) {
		if len(a.Spec.Tombstones) > 0 || a.Committed() {
			w.fail("%s has not finished a deletion or a withdrawal", a.Name)
		}
	}
}

func (w *world) judgePrimaries() {
	for _, namespace := range namespaceNames {
		all := w.assignmentsOf(namespace)
		primaries := slices.DeleteFunc(slices.Clone(all), func(a *v1alpha1.Assignment) bool { return !a.Spec.Primary })
		if len(primaries) != min(len(all), 1) {
			w.fail("%s has %d primaries", namespace, len(primaries))
		}
	}
}

func (w *world) judgePlacement(p *v1alpha1.Placement) {
	holders, staying := w.holders(p)
	eligible := len(slices.DeleteFunc(slices.Clone(selectedTargets(p)), func(name string) bool { return w.targets[name] == nil }))
	want := eligible
	if wanted(p) > 0 {
		want = min(wanted(p), eligible)
	}
	pinned := slices.ContainsFunc(p.Status.Targets, func(c v1alpha1.ChosenTarget) bool { return c.HoldsState }) &&
		meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady).Reason == v1alpha1.ReasonCannotMove
	for _, namespace := range namespaceNames {
		if !w.places(p, namespace) {
			continue
		}
		has := slices.DeleteFunc(w.assignmentsOf(namespace), func(a *v1alpha1.Assignment) bool { return !slices.Contains(a.Spec.Placements, p.Name) })
		switch {
		case len(has) != len(holders):
			w.fail("the namespaces of %s are not together", p.Name)
		case wanted(p) > 0 && len(holders) > wanted(p), staying != want && !pinned:
			w.fail("placement %s has %d targets, %d of them for good, and should have %d", p.Name, len(holders), staying, want)
		}
	}
}

// judgeCopies checks that a target runs what it is assigned, and that all else on it is marked.
func (w *world) judgeCopies(target string) {
	for _, namespace := range namespaceNames {
		assigned := slices.ContainsFunc(w.assignmentsOf(namespace), func(a *v1alpha1.Assignment) bool { return a.Spec.TargetRef.Name == target })
		for _, k := range keysOf(namespace) {
			o, exists := w.originals[k]
			c := w.clusters[target].copies[k]
			if managed := c != nil && !c.orphan; managed != (assigned && exists) || (managed && (c.original != o.uid || c.version != o.version)) {
				w.fail("%v on %s is %+v, and its original is %+v", k, target, c, o)
			}
		}
	}
}
