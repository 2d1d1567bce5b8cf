package model

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

// truth is what really happened. The judges in this file go by it, and by what
// users wrote, and never ask the code under test.
type truth struct {
	deleted map[types.UID]deletion
	// served holds the Assignments whose copies have all been ready at once.
	served map[types.UID]bool
}

// deletion is how a user deleted an original.
type deletion struct {
	namespace string
	// forced is true if they took the finalizer off, so that nobody saw it.
	forced bool
}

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

func (w *world) places(p *v1alpha1.Placement, namespace string) bool {
	ns := w.namespaces[namespace]
	return p != nil && ns != nil && ns.DeletionTimestamp == nil && slices.Contains(selectedNamespaces(p), namespace)
}

// holders returns the targets that have a placement, and how many of them it has no cause to leave.
func (w *world) holders(p *v1alpha1.Placement) (all map[string]bool, staying int) {
	all = map[string]bool{}
	leaving := map[string]bool{}
	for _, a := range w.assignments {
		if name := a.Spec.TargetRef.Name; w.places(p, a.Spec.Namespace) && slices.Contains(a.Spec.Placements, p.Name) {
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
		for _, name := range a.Spec.Placements {
			w.judgeArrival(w.placements[name], a.Spec.TargetRef)
		}
	}
	for _, a := range plan.Update {
		switch before := w.assignments[a.Name]; {
		case before.Committed() && (a.Spec.Withdrawal == nil || *a.Spec.Withdrawal != *before.Spec.Withdrawal):
			w.fail("the committed withdrawal of %s is changed", a.Name)
		case a.Spec.Withdrawal != nil && !before.Ending():
			w.judgeWithdrawal(&a)
		}
	}
}

func (w *world) judgeArrival(p *v1alpha1.Placement, ref v1alpha1.TargetReference) {
	all, staying := w.holders(p)
	returning := slices.ContainsFunc(p.Status.Targets, func(c v1alpha1.ChosenTarget) bool { return c.TargetReference == ref && c.HoldsState })
	if wanted(p) > 0 && staying >= wanted(p) && !all[ref.Name] && !returning {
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
		if withdrawal.Reason != v1alpha1.WithdrawalSurplus && len(a.Spec.Placements) == 1 && !w.mayLose(p, name) {
			w.fail("%s is withdrawn as %s inside the grace period, or with no cause at all", a.Name, withdrawal.Reason)
		}
		if withdrawal.Committed && !withdrawal.LeaveRunning && !a.Spec.Standby && w.graceOver(w.targets[name]) &&
			w.targets[name].HeartbeatState() != v1alpha1.HeartbeatHealthy && !w.replaced(a) {
			w.fail("the withdrawal of %s from a lost target is committed before a replacement is available", a.Name)
		}
	}
}

func (w *world) replaced(a *v1alpha1.Assignment) bool {
	return slices.ContainsFunc(w.assignmentsOf(a.Spec.Namespace), func(o *v1alpha1.Assignment) bool {
		return o.UID != a.UID && !o.Ending() && w.served[o.UID]
	})
}

// judgeDelete judges a delete as it arrives on a target. a is nil if the namespace has no Assignment there.
func (w *world) judgeDelete(c *cluster, k key, a *v1alpha1.Assignment) {
	how, deleted := w.deleted[c.copies[k].original]
	switch {
	case c.copies[k].orphan:
		w.fail("orphan %v is deleted on %s without a prune", k, c.name)
	case deleted && (!how.forced || !k.stateful()):
	case k.stateful():
		w.fail("stateful copy %v is deleted on %s, and no user was seen to delete its original", k, c.name)
	case a == nil || !a.Committed() || a.Spec.Withdrawal.LeaveRunning:
		w.fail("copy %v is deleted on %s, and nobody deleted or withdrew its original", k, c.name)
	case c.copies[key{k.namespace, statefulName}] != nil && w.originals[k].uid != "":
		w.fail("copy %v is withdrawn from %s, where its namespace holds state", k, c.name)
	case slices.Contains([]v1alpha1.WithdrawalReason{v1alpha1.WithdrawalExpired, v1alpha1.WithdrawalDrained}, a.Spec.Withdrawal.Reason) && !w.replaced(a):
		w.fail("copy %v is deleted on %s before its replacement is available", k, c.name)
	}
}

// judgeWait judges a deletion on the hub that goes on waiting for a target.
func (w *world) judgeWait(t v1alpha1.Tombstone, target *v1alpha1.SyncTarget) {
	unwritable := target.Spec.Paused || w.heard[target.Name].Before(w.now.Add(-time.Second))
	if unwritable && w.now.Sub(t.DeletedAt.Time) >= target.Spec.Heartbeat.GracePeriod.Duration {
		w.fail("the deletion of %s waits for %s for more than a grace period", t.Name, target.Name)
	}
}
