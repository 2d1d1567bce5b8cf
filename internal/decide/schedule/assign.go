package schedule

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
)

// assign merges the placements' intents into Assignments, a namespace at a time.
func (p *planner) assign() {
	slots := map[string][]slot{}
	for s := range p.existing {
		slots[s.namespace] = append(slots[s.namespace], s)
	}
	for s := range p.intents {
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
	if p.hub.RunsControllers {
		p.handOver(wanted)
	}
	p.endStandby(wanted)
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
			Standby:   !slices.ContainsFunc(p.intents[s], func(c intent) bool { return !c.standby }),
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
	return !a.Ending() && len(p.intents[slotOf(a)]) == 0 &&
		slices.ContainsFunc(p.byNamespace[a.Spec.Namespace], func(o *v1alpha1.Assignment) bool {
			return o.Namespace != a.Namespace && o.Spec.TargetRef == a.Spec.TargetRef && o.Spec.Withdrawal == nil
		})
}

// endStandby promotes the new side of a namespace's move once the old side's withdrawal is committed, or its Pods are being evicted.
func (p *planner) endStandby(assignments []*v1alpha1.Assignment) {
	moving := slices.ContainsFunc(assignments, func(a *v1alpha1.Assignment) bool {
		// If another placement keeps the old side's Assignment, that has no withdrawal, and only the intents show that a move is under way.
		return !a.Ending() && !a.Spec.Standby && a.Move() != v1alpha1.MoveEvicting &&
			(a.Spec.Withdrawal != nil || slices.ContainsFunc(p.intents[slotOf(a)], intent.waits))
	})
	for _, a := range assignments {
		if !moving && a.Spec.Withdrawal == nil && !slices.ContainsFunc(p.intents[slotOf(a)], intent.isFrozen) {
			a.Spec.Standby = false
		}
	}
}

// choosePrimary picks the Assignment whose target gives the originals their status. The present one stays until it ends,
// expires or hands over. member is false for a namespace that has left the workspace, whose primary is then chosen by the new one.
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
			first(!a.Ending(), !best.Ending()), first(a.Move() == "", best.Move() == ""),
			first(!a.Spec.Standby, !best.Spec.Standby), first(alive(a), alive(best)), first(a.Spec.Primary, best.Spec.Primary),
			first(a.Spec.Withdrawal == nil, best.Spec.Withdrawal == nil),
			first(p.targets[a.Spec.TargetRef].healthy(), p.targets[best.Spec.TargetRef].healthy())) < 0 {
			best = a
		}
	}
	for _, a := range assignments {
		a.Spec.Primary = a == best
	}
}
