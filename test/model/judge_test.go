package model

import (
	"slices"
	"strings"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

// The judges in this file check the rules of heartbeats, waits and scheduling. They go by what users wrote, and never ask the code under test.

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf(format+"%s", append(args, w.describe())...)
}

// graceOver reports whether a target has been silent for its timeout and its grace period.
func (w *world) graceOver(t *v1alpha1.SyncTarget) bool {
	heard, ever := w.heard[t.Name]
	return ever && w.now.Sub(heard) >= timeout+t.Spec.Heartbeat.GracePeriod.Duration
}

func (w *world) judgeHeartbeat(t *v1alpha1.SyncTarget, next v1alpha1.HeartbeatState) {
	switch expires := next == v1alpha1.HeartbeatExpired; {
	case expires && !w.graceOver(t):
		w.fail("target %s is Expired inside its grace period", t.Name)
	case expires && t.HeartbeatState() != next && w.clusters[t.Name].refusing && !w.clusters[t.Name].cut:
		w.fail("target %s expires, although it answers", t.Name)
	case expires && t.HeartbeatState() != next && w.now.Sub(w.startedAt) < timeout:
		w.fail("an outage of the operator is held against target %s", t.Name)
	}
}

// mayLose reports whether a placement has any cause to leave a target.
func (w *world) mayLose(p *v1alpha1.Placement, name string) bool {
	t := w.targets[name]
	return t == nil || t.DeletionTimestamp != nil || !slices.Contains(selectedTargets(p), name) ||
		(t.Spec.EvictAfter != nil && !w.now.Before(t.Spec.EvictAfter.Time)) ||
		(w.graceOver(t) && t.Spec.EvictionPolicy != v1alpha1.EvictNever && wanted(p) > 0)
}

// holders returns the targets that have a placement, and how many of them it has no cause to leave.
func (w *world) holders(p *v1alpha1.Placement) (all map[string]bool, staying int) {
	all = map[string]bool{}
	leaving := map[string]bool{}
	for _, a := range w.assignments {
		if name := a.Spec.TargetRef.Name; w.places(p, a.Spec.Namespace) && a.Namespace == p.Namespace && slices.Contains(a.Spec.Placements, p.Name) {
			all[name] = true
			leaving[name] = leaving[name] || a.Ending() || w.mayLose(p, name)
		}
	}
	for name := range all {
		if !leaving[name] {
			staying++
		}
	}
	return all, staying
}

func (w *world) judgePlan(plan schedule.Output) {
	for _, a := range plan.Create {
		if t := w.targets[a.Spec.TargetRef.Name]; t.Spec.Unschedulable || w.now.Sub(w.heard[t.Name]) >= 2*timeout && w.now.Sub(w.startedAt) >= timeout {
			w.fail("target %s, which takes nothing new, gets %s", t.Name, a.Spec.Namespace)
		}
		w.judgeArrivalOfState(&a, plan)
		for _, name := range a.Spec.Placements {
			w.judgeArrival(w.placements[name], a.Spec.TargetRef)
		}
	}
	for _, a := range plan.Update {
		switch before := w.assignments[idOf(&a)]; {
		case before.Committed() && (a.Spec.Withdrawal == nil || *a.Spec.Withdrawal != *before.Spec.Withdrawal):
			w.fail("the committed withdrawal of %s is changed", a.Name)
		case a.Spec.Withdrawal != nil && !before.Ending():
			w.judgeWithdrawal(&a)
		}
	}
}

func (w *world) judgeArrival(p *v1alpha1.Placement, ref v1alpha1.TargetReference) {
	all, staying := w.holders(p)
	toState := slices.ContainsFunc(w.placed(p), func(namespace string) bool {
		return strings.Contains(w.namespaces[namespace].Annotations[v1alpha1.StateAnnotation], ref.String()) || w.originals[key{namespace, statefulName}].uid != ""
	})
	if wanted(p) > 0 && staying >= wanted(p) && !all[ref.Name] && !toState {
		w.fail("placement %s moves to %s inside the grace period, or with no cause at all", p.Name, ref.Name)
	}
}

func (w *world) judgeWithdrawal(a *v1alpha1.Assignment) {
	name, withdrawal := a.Spec.TargetRef.Name, a.Spec.Withdrawal
	for _, placement := range a.Spec.Placements {
		p := w.placements[placement]
		if !w.places(p, a.Spec.Namespace) {
			continue
		}
		if withdrawal.Reason != v1alpha1.WithdrawalSurplus && p.Namespace == a.Namespace && len(a.Spec.Placements) == 1 && !w.mayLose(p, name) {
			w.fail("%s is withdrawn as %s inside the grace period, or with no cause at all", a.Name, withdrawal.Reason)
		}
	}
}

// judgeWait judges a deletion on the hub that goes on waiting for a target.
func (w *world) judgeWait(t v1alpha1.Tombstone, target *v1alpha1.SyncTarget) {
	unwritable := target.Spec.Paused || w.heard[target.Name].Before(w.now.Add(-time.Second))
	if unwritable && w.now.Sub(t.DeletedAt.Time) >= target.Spec.Heartbeat.GracePeriod.Duration {
		w.fail("the deletion of %s waits for %s for more than a grace period", t.Name, target.Name)
	}
}
