package schedule

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/retention"
)

// assign merges the placements' claims into Assignments, a namespace at a time.
func (p *planner) assign() {
	slots := map[string][]slot{}
	for s := range p.existing {
		slots[s.namespace] = append(slots[s.namespace], s)
	}
	for s := range p.claims {
		if p.existing[s] == nil {
			slots[s.namespace] = append(slots[s.namespace], s)
		}
	}
	namespaces := map[string]*corev1.Namespace{}
	for i := range p.Namespaces {
		namespaces[p.Namespaces[i].Name] = &p.Namespaces[i]
	}
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		slices.SortFunc(slots[name], slot.compare)
		p.assignNamespace(namespaces[name], slots[name])
	}
}

// assignNamespace plans one namespace, which is nil if it is gone.
func (p *planner) assignNamespace(ns *corev1.Namespace, slots []slot) {
	var wanted []*v1alpha1.Assignment
	for _, s := range slots {
		old := p.existing[s]
		switch {
		case old == nil:
			wanted = append(wanted, p.merge(p.newAssignment(s)))
		case p.over(old):
			p.out.End = append(p.out.End, *old)
		case old.Ending() || (ns != nil && ns.DeletionTimestamp != nil):
			// A namespace that is being deleted gets a tombstone, not a withdrawal.
			wanted = append(wanted, old.DeepCopy())
		default:
			wanted = append(wanted, p.merge(old.DeepCopy()))
		}
	}
	endStandby(wanted)
	p.choosePrimary(wanted, ns != nil && p.member(ns))

	for _, a := range wanted {
		if old := p.existing[slotOf(a)]; old == nil {
			p.out.Create = append(p.out.Create, *a)
		} else if !equality.Semantic.DeepEqual(old.Spec, a.Spec) {
			p.out.Update = append(p.out.Update, *a)
		}
	}
}

func (p *planner) newAssignment(s slot) *v1alpha1.Assignment {
	return &v1alpha1.Assignment{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.Workspace.Spec.Namespace, Name: AssignmentName(s.namespace, s.target)},
		Spec: v1alpha1.AssignmentSpec{
			Namespace: s.namespace,
			TargetRef: s.target,
			Standby:   !slices.ContainsFunc(p.claims[s], func(c claim) bool { return !c.standby }),
		},
	}
}

// over reports whether an Assignment has no more to do. Ending it deletes nothing.
func (p *planner) over(a *v1alpha1.Assignment) bool {
	t := p.targets[a.Spec.TargetRef]
	switch {
	case t == nil:
		return true
	case a.Ending() && a.Status.State == v1alpha1.AssignmentWithdrawn && a.Status.ObservedGeneration == a.Generation:
		return true
	case t.DeletionTimestamp != nil:
		return p.passed(retention.Deadline(t.DeletionTimestamp.Time, t.SyncTarget, a))
	}
	// A namespace that has changed workspace can be placed on the same target by
	// its new one, whose Assignment then takes the copies over.
	return !a.Ending() && len(p.claims[slotOf(a)]) == 0 &&
		slices.ContainsFunc(p.byNamespace[a.Spec.Namespace], func(o *v1alpha1.Assignment) bool {
			return o.Namespace != a.Namespace && o.Spec.TargetRef == a.Spec.TargetRef && o.Spec.Withdrawal == nil
		})
}

// merge sets the placements and the withdrawal of a from its claims. It stays
// while any placement wants it, and leaves only when all of them are ready.
func (p *planner) merge(a *v1alpha1.Assignment) *v1alpha1.Assignment {
	claims := p.claims[slotOf(a)]
	if slices.ContainsFunc(claims, func(c claim) bool { return c.frozen }) {
		a.Spec.Withdrawal = nil
		return a
	}
	if len(claims) == 0 {
		a.Spec.Withdrawal = p.withdrawal(a, retention.Exit{Unwanted: v1alpha1.WithdrawalUnplaced, Replacement: p.successor(a)})
		return a
	}

	var all, holding []string
	var careful *v1alpha1.Withdrawal
	stays := false
	for _, c := range claims {
		w := p.withdrawal(a, c.exit)
		all = append(all, c.placement)
		if w == nil || !w.Committed {
			holding = append(holding, c.placement)
		}
		stays = stays || w == nil
		if w != nil && (careful == nil || cmp.Or(first(!w.Committed, !careful.Committed), first(w.LeaveRunning, careful.LeaveRunning)) < 0) {
			careful = w
		}
	}
	a.Spec.Placements, a.Spec.Withdrawal = all, careful
	if stays {
		a.Spec.Placements, a.Spec.Withdrawal = holding, nil
	}
	slices.Sort(a.Spec.Placements)
	return a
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
	if old := a.Spec.Withdrawal; old != nil && old.Reason == w.Reason {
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

// successor judges what other placements have made of a namespace as a stand-in
// for an Assignment that no placement claims.
func (p *planner) successor(a *v1alpha1.Assignment) retention.Replacement {
	if p.targets[a.Spec.TargetRef].healthy() && a.Status.State != v1alpha1.AssignmentAvailable && a.Status.State != v1alpha1.AssignmentPending {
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

// endStandby promotes the new side of a namespace's move once the old side has committed.
func endStandby(assignments []*v1alpha1.Assignment) {
	moving := slices.ContainsFunc(assignments, func(a *v1alpha1.Assignment) bool {
		return a.Spec.Withdrawal != nil && !a.Ending() && !a.Spec.Standby
	})
	for _, a := range assignments {
		if !moving && a.Spec.Withdrawal == nil {
			a.Spec.Standby = false
		}
	}
}

// choosePrimary keeps a namespace's primary until it ends or expires. A
// namespace that has left the workspace has its primary in another.
func (p *planner) choosePrimary(assignments []*v1alpha1.Assignment, member bool) {
	var best *v1alpha1.Assignment
	alive := func(a *v1alpha1.Assignment) bool {
		return p.targets[a.Spec.TargetRef].heartbeat != v1alpha1.HeartbeatExpired
	}
	for _, a := range assignments {
		if a.Committed() || !member {
			continue
		}
		if best == nil || cmp.Or(
			first(!a.Ending(), !best.Ending()), first(!a.Spec.Standby, !best.Spec.Standby), first(alive(a), alive(best)), first(a.Spec.Primary, best.Spec.Primary),
			first(a.Spec.Withdrawal == nil, best.Spec.Withdrawal == nil),
			first(p.targets[a.Spec.TargetRef].healthy(), p.targets[best.Spec.TargetRef].healthy())) < 0 {
			best = a
		}
	}
	for _, a := range assignments {
		a.Spec.Primary = a == best
	}
}
