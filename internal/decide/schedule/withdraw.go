package schedule

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
)

// merge sets the placements and the withdrawal of a from its claims. It stays
// while any placement wants it, and leaves only when all of them are ready.
func (p *planner) merge(a *v1alpha1.Assignment) *v1alpha1.Assignment {
	switch claims := p.claims[slotOf(a)]; {
	case slices.ContainsFunc(claims, claim.isFrozen):
		a.Spec.Withdrawal = nil
	case len(claims) == 0:
		a.Spec.Withdrawal = p.withdrawal(a, retention.Exit{Unwanted: v1alpha1.WithdrawalUnplaced, Replacement: p.successor(a)})
	case slices.ContainsFunc(claims, claim.keeps):
		a.Spec.Withdrawal = nil
		a.Spec.Placements = placementsOf(slices.DeleteFunc(slices.Clone(claims), claim.done))
	default:
		a.Spec.Withdrawal = p.mostCareful(a, claims)
		a.Spec.Placements = placementsOf(claims)
	}
	return a
}

func placementsOf(claims []claim) []string {
	names := make([]string, len(claims))
	for i, c := range claims {
		names[i] = c.placement
	}
	slices.Sort(names)
	return names
}

// mostCareful returns the withdrawal of an Assignment that all of its placements are leaving.
func (p *planner) mostCareful(a *v1alpha1.Assignment, claims []claim) *v1alpha1.Withdrawal {
	var careful *v1alpha1.Withdrawal
	for _, c := range claims {
		w := p.withdrawal(a, c.exit)
		if careful == nil || cmp.Or(
			first(!w.Committed, !careful.Committed), first(w.LeaveRunning, careful.LeaveRunning), first(w.Replaced, careful.Replaced)) < 0 {
			careful = w
		}
	}
	return careful
}

// withdrawal turns the deletion table's verdict into a withdrawal, or nil.
func (p *planner) withdrawal(a *v1alpha1.Assignment, exit retention.Exit) *v1alpha1.Withdrawal {
	asked := retention.Decide(retention.Facts{Exit: exit})
	if asked.Action() == retention.Keep {
		return nil
	}
	w := &v1alpha1.Withdrawal{
		Reason:       asked.Withdrawal(),
		RequestedAt:  metav1.NewTime(heartbeat.CeilSecond(p.Now)),
		LeaveRunning: asked.Action() == retention.LeaveRunning,
	}
	if old := a.Spec.Withdrawal; old != nil && (old.Reason == w.Reason || p.sharesDelay(a, exit)) {
		w.RequestedAt = old.RequestedAt
	}
	if w.LeaveRunning {
		// While the target is away, a replacement may yet become eligible.
		w.Committed = retention.Writable(p.targets[a.Spec.TargetRef].SyncTarget)
		return w
	}
	w.Replaced = exit.Replacement != retention.ReplacementNotNeeded
	exit.DelayOver = exit.Unwanted != "" && p.passed(w.RequestedAt.Add(p.WithdrawDelay))
	action := retention.Decide(retention.Facts{Exit: exit}).Action()
	w.Committed = action == retention.Delete || action == retention.Orphan
	return w
}

// sharesDelay reports whether the withdraw delay is already running for another
// placement's reason. With one each, they would restart each other's for ever.
func (p *planner) sharesDelay(a *v1alpha1.Assignment, exit retention.Exit) bool {
	return exit.Unwanted != "" && slices.ContainsFunc(p.claims[slotOf(a)], func(c claim) bool { return c.exit.Unwanted == a.Spec.Withdrawal.Reason })
}

// successor judges what other placements have made of a namespace as a stand-in
// for an Assignment that no placement claims.
func (p *planner) successor(a *v1alpha1.Assignment) retention.Replacement {
	if p.targets[a.Spec.TargetRef].healthy() && fallsShort(a) {
		return retention.ReplacementNotNeeded
	}
	state := retention.ReplacementNotNeeded
	for ref, t := range p.targets {
		if s := (slot{a.Spec.Namespace, ref}); p.existing[s] == nil && len(p.claims[s]) > 0 && t.healthy() {
			state = retention.ReplacementPending
		}
	}
	for _, o := range p.byNamespace[a.Spec.Namespace] {
		unclaimed := o.Namespace == a.Namespace && len(p.claims[slotOf(o)]) == 0
		if unclaimed || o.Spec.Withdrawal != nil || !p.targets[o.Spec.TargetRef].healthy() {
			continue
		}
		if o.Status.State == v1alpha1.AssignmentAvailable {
			return retention.ReplacementAvailable
		}
		state = retention.ReplacementPending
	}
	return state
}
