package schedule

import (
	"cmp"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// endStandby promotes the new side of a move once that can no longer be called off. Until then, it has the old side's autoscaled replicas.
func (p *planner) endStandby(m *move) {
	var old []*v1alpha1.Assignment
	for _, a := range slices.Concat(m.own, m.foreign) {
		leaving := a.Spec.Withdrawal != nil || !p.isCurrent(m.namespace, a)
		if leaving && !a.Ending() && !a.Spec.Standby && !a.FailingOver() {
			old = append(old, a)
		}
	}
	for _, a := range m.own {
		switch {
		case a.Ending() || a.Spec.Withdrawal != nil || p.undecided(a):
		case len(old) == 0 && len(p.wishes[slotOf(a)]) > 0:
			a.Spec.Standby, a.Spec.StartAt = false, nil
		case p.existing[slotOf(a)] == nil && a.Spec.Standby:
			a.Spec.StartAt = busiest(old)
		}
	}
}

// busiest returns the highest count that an autoscaler has set for each workload.
func busiest(assignments []*v1alpha1.Assignment) []v1alpha1.Scale {
	var scales []v1alpha1.Scale
	for _, a := range assignments {
		if a.Status.Serving != nil {
			scales = append(scales, a.Status.Serving.Autoscaled...)
		}
	}
	slices.SortFunc(scales, func(a, b v1alpha1.Scale) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(b.Replicas, a.Replicas))
	})
	scales = slices.CompactFunc(scales, func(a, b v1alpha1.Scale) bool { return a.ObjectName == b.ObjectName })
	return scales[:min(len(scales), v1alpha1.MaxScales)]
}

// choosePrimary picks the Assignment whose target gives the originals their status. The present one stays until it ends, expires or hands over.
// While a namespace changes workspace, both workspaces' plans make this choice, and each writes its own Assignments.
func (p *planner) choosePrimary(m *move) {
	var best *v1alpha1.Assignment
	alive := func(a *v1alpha1.Assignment) bool {
		return p.targets[a.Spec.TargetRef].heartbeat != v1alpha1.HeartbeatExpired
	}
	inWorkspace := m.namespace != nil && p.Tree.Of(m.namespace) != nil
	for _, a := range slices.Concat(m.own, m.foreign) {
		if a.Committed() || !inWorkspace {
			continue
		}
		if best == nil || cmp.Or(
			first(!a.Ending(), !best.Ending()), first(a.Move() == "", best.Move() == ""),
			first(!a.Spec.Standby, !best.Spec.Standby), first(alive(a), alive(best)), first(a.Spec.Primary, best.Spec.Primary),
			first(a.Spec.Withdrawal == nil, best.Spec.Withdrawal == nil),
			first(p.targets[a.Spec.TargetRef].healthy(), p.targets[best.Spec.TargetRef].healthy()), slotOf(a).compare(slotOf(best))) < 0 {
			best = a
		}
	}
	for _, a := range m.own {
		a.Spec.Primary = a == best
	}
}
