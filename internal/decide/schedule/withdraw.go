package schedule

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
)

// merge sets an Assignment's placements and withdrawal from the intents for its slot. It
// stays while any placement wants it, and is withdrawn only when all of them are ready to leave.
func (p *planner) merge(a *v1alpha1.Assignment) *v1alpha1.Assignment {
	switch intents := p.intents[slotOf(a)]; {
	case slices.ContainsFunc(intents, intent.isFrozen):
		a.Spec.Withdrawal = nil
	case len(intents) == 0:
		a.Spec.Withdrawal = p.withdrawal(a, retention.Exit{Unwanted: v1alpha1.WithdrawalUnplaced, Replacement: p.successor(a)})
	case slices.ContainsFunc(intents, intent.keeps):
		a.Spec.Withdrawal = nil
		a.Spec.Placements = placementsOf(slices.DeleteFunc(slices.Clone(intents), intent.done))
	default:
		a.Spec.Withdrawal = p.mostCareful(a, intents)
		a.Spec.Placements = placementsOf(intents)
	}
	return a
}

func placementsOf(intents []intent) []string {
	names := make([]string, len(intents))
	for i, c := range intents {
		names[i] = c.placement
	}
	slices.Sort(names)
	return names
}

// mostCareful returns the withdrawal of an Assignment that all of its placements are leaving.
func (p *planner) mostCareful(a *v1alpha1.Assignment, intents []intent) *v1alpha1.Withdrawal {
	var careful *v1alpha1.Withdrawal
	for _, c := range intents {
		w := p.withdrawal(a, c.exit)
		if careful == nil || cmp.Or(
			first(!w.Committed, !careful.Committed), first(w.LeaveRunning, careful.LeaveRunning), first(w.Replaced, careful.Replaced)) < 0 {
			careful = w
		}
	}
	return careful
}

// withdrawal turns the verdict of package retention into a withdrawal, or nil if the Assignment stays.
func (p *planner) withdrawal(a *v1alpha1.Assignment, exit retention.Exit) *v1alpha1.Withdrawal {
	asked := retention.Forecast(retention.Facts{Exit: exit})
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
		// It is committed only once the target can be written to. Until then a replacement may yet become eligible.
		w.Committed = retention.Writable(p.targets[a.Spec.TargetRef].SyncTarget)
		return w
	}
	w.Replaced = exit.Replacement != retention.ReplacementNotNeeded
	exit.DelayOver = exit.Unwanted != "" && p.passed(w.RequestedAt.Add(p.WithdrawDelay))
	action := retention.Forecast(retention.Facts{Exit: exit}).Action()
	w.Committed = action == retention.Delete || action == retention.Orphan
	return w
}

// sharesDelay reports whether the withdraw delay is already running for another placement's reason.
// If each reason started a delay of its own, two placements would restart each other's for ever.
func (p *planner) sharesDelay(a *v1alpha1.Assignment, exit retention.Exit) bool {
	return exit.Unwanted != "" && slices.ContainsFunc(p.intents[slotOf(a)], func(c intent) bool { return c.exit.Unwanted == a.Spec.Withdrawal.Reason })
}

// successor says, for an Assignment that no placement has any more, how far
// the targets that other placements give its namespace are ready to take over.
func (p *planner) successor(a *v1alpha1.Assignment) retention.Replacement {
	if p.targets[a.Spec.TargetRef].healthy() && fallsShort(a) {
		return retention.ReplacementNotNeeded
	}
	state := retention.ReplacementNotNeeded
	for ref, t := range p.targets {
		if s := (slot{a.Spec.Namespace, ref}); p.existing[s] == nil && len(p.intents[s]) > 0 && t.healthy() {
			state = retention.ReplacementPending
		}
	}
	for _, o := range p.byNamespace[a.Spec.Namespace] {
		unclaimed := o.Namespace == a.Namespace && len(p.intents[slotOf(o)]) == 0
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
