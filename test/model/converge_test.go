package model

import (
	"cmp"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
		if quiet++; w.plan(home).ChangesAssignments() || w.plan(guest).ChangesAssignments() {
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
	w.stale, w.staleOverrides = nil, nil
	for _, c := range w.clusters {
		c.cut, c.refusing, c.slow = false, false, false
		clear(c.broken)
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

	w.removeObstacles()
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
	w.judgeShares()
	if wake := cmp.Or(w.plan(home).Wake, w.plan(guest).Wake); !wake.IsZero() {
		w.fail("a settled plan wakes again at %v", wake)
	}
}

// removeObstacles does all that a Placement's status could ask of a user. Nothing may then be left to wait for.
func (w *world) removeObstacles() {
	for _, name := range targetNames {
		w.addTarget(name)
		w.targets[name].Spec.Unschedulable, w.targets[name].Spec.EvictAfter = false, nil
	}
	for _, p := range sorted(w.placements) {
		if p.Spec.StatefulPolicy = v1alpha1.StatefulRecreate; slices.Contains(selectedTargets(p), "typo") {
			p.Spec.LocationSelectors = []metav1.LabelSelector{named(targetNames)}
		}
		if len(w.placed(p)) == 0 {
			delete(w.placements, p.Name)
		}
	}
	w.noteWishes()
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
	for _, namespace := range namespaceNames {
		if !w.places(p, namespace) {
			continue
		}
		has := slices.DeleteFunc(w.assignmentsOf(namespace), func(a *v1alpha1.Assignment) bool { return !slices.Contains(a.Spec.Placements, p.Name) })
		switch {
		case len(has) != len(holders):
			w.fail("the namespaces of %s are not together", p.Name)
		case wanted(p) > 0 && len(holders) > wanted(p), staying != want:
			w.fail("placement %s has %d targets, %d of them for good, and should have %d", p.Name, len(holders), staying, want)
		}
	}
}

// judgeCopies checks that a target runs what it is assigned, and that all else on it is marked.
func (w *world) judgeCopies(target string) {
	managed := map[key]*running{}
	for k, c := range w.clusters[target].copies() {
		if !c.orphan && managed[k] != nil {
			w.fail("%v has two copies on %s", k, target)
		} else if !c.orphan {
			managed[k] = c
		}
	}
	for _, namespace := range namespaceNames {
		assigned := slices.ContainsFunc(w.assignmentsOf(namespace), func(a *v1alpha1.Assignment) bool { return a.Spec.TargetRef.Name == target })
		for _, k := range keysOf(namespace) {
			o, exists := w.originals[k]
			c := managed[k]
			exists = exists && !w.omitted(k, target)
			if k.name == jobName && exists && assigned {
				if o.runOn == "" && !o.finished {
					w.fail("%v has never run", k)
				}
			} else if (c != nil) != (assigned && exists) || (c != nil && (c.original != o.uid || c.version != o.version || c.site != w.site(k, target))) {
				w.fail("%v on %s is %+v, and its original is %+v", k, target, c, o)
			}
		}
	}
}

// judgeShares checks that divided replicas add up to their total, and that each target runs all of any others.
func (w *world) judgeShares() {
	for _, namespace := range namespaceNames {
		// One that a mistyped Placement holds on to stays as it was.
		if !slices.ContainsFunc(sorted(w.placements), func(p *v1alpha1.Placement) bool { return w.places(p, namespace) }) {
			continue
		}
		for _, name := range workloadNames {
			k := key{namespace, name}
			o, divided := w.originals[k], w.divided(namespace)
			var shares []int32
			var sum int32
			for _, c := range sorted(w.elsewhere(nil, o.uid)) {
				if !c.orphan {
					shares, sum = append(shares, c.replicas), sum+c.replicas
				}
			}
			switch {
			case !divided && slices.ContainsFunc(shares, func(n int32) bool { return n != o.replicas }):
				w.fail("%v has %d replicas and is not divided, but its targets run %v", k, o.replicas, shares)
			case divided && len(shares) > 0 && sum != o.replicas:
				w.fail("the shares of %v are %v, and its total is %d", k, shares, o.replicas)
			case divided && o.replicas > 0 && slices.Contains(shares, 0):
				w.reached["share of zero"]++
			}
		}
	}
}
