package schedule

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// resolveWeights reads spec.divide, unless the hub ignores it.
func (p *planner) resolveWeights(r *request) *problem {
	divide := r.Spec.Divide
	if divide == nil || p.hub.OneTarget {
		return nil
	}
	if _, err := metav1.LabelSelectorAsSelector(divide.Selector); err != nil {
		return &problem{v1alpha1.ReasonInvalidSelector, fmt.Sprintf("Correct spec.divide.selector: %v.", err)}
	}
	selectors := make([]metav1.LabelSelector, len(divide.Weights))
	for i := range selectors {
		selectors[i] = divide.Weights[i].Selector
	}
	var failed *problem
	r.weighted, failed = parseSelectors("spec.divide.weights[%d].selector", selectors)
	return failed
}

func (r *request) weightOf(t *target) int32 {
	if i := firstMatch(r.weighted, t); i >= 0 {
		return r.Spec.Divide.Weights[i].Weight
	}
	return 1
}

// divide gives a namespace's Assignments their division. The oldest Placement that divides governs them all,
// whichever Placements they are of, since shares add up only if every target works from the same list.
func (p *planner) divide(m *move, requests []*request) {
	governor := p.governor(m, requests)
	switch {
	case p.hub.OneTarget:
		m.setDivision(nil)
	case len(m.destinations) == 0:
	case governor == nil:
		p.undivide(m)
	case governor.failed != nil:
		p.holdDivision(m)
	default:
		members := p.members(m, governor)
		if len(members) > v1alpha1.MaxMembers {
			governor.crowded = cmp.Or(governor.crowded, &problem{v1alpha1.ReasonTooManyTargets, fmt.Sprintf(
				"Namespace %s has %d targets, and replicas are divided among %d at most. Shares stay as they are. Select fewer targets, or remove spec.divide.",
				m.name, len(members), v1alpha1.MaxMembers)})
			p.holdDivision(m)
			return
		}
		m.setDivision(&v1alpha1.Division{Selector: governor.Spec.Divide.Selector, Members: members})
	}
}

// governor returns the oldest of the placements that divide a namespace, or nil. One that cannot be resolved keeps those that it has.
func (p *planner) governor(m *move, oldestFirst []*request) *request {
	for _, r := range oldestFirst {
		if r.Spec.Divide == nil || !p.isCurrentHome(m.namespace, r.Namespace) {
			continue
		}
		if Selects(p.Tree, r.Placement, m.namespace) || (r.failed != nil && slices.ContainsFunc(m.own, r.has)) {
			return r
		}
	}
	return nil
}

// members returns the targets that have a share, in order.
func (p *planner) members(m *move, governor *request) []v1alpha1.Member {
	var all, alive []v1alpha1.Member
	for _, a := range m.destinations {
		t := p.targets[a.Spec.TargetRef]
		member := v1alpha1.Member{TargetReference: t.ref, Weight: governor.weightOf(t)}
		if all = append(all, member); t.keepsShare() {
			alive = append(alive, member)
		}
	}
	members := alive
	if len(alive) == 0 {
		members = all
	}
	if !slices.ContainsFunc(members, func(member v1alpha1.Member) bool { return member.Weight > 0 }) {
		for i := range members {
			members[i].Weight = 1
		}
	}
	slices.SortFunc(members, func(a, b v1alpha1.Member) int { return compareRefs(a.TargetReference, b.TargetReference) })
	return members
}

func (t *target) keepsShare() bool {
	return t.heartbeat != v1alpha1.HeartbeatExpired || t.Spec.EvictionPolicy == v1alpha1.EvictNever || t.massLoss
}

func (m *move) setDivision(division *v1alpha1.Division) {
	for _, a := range m.own {
		if !a.Ending() {
			a.Spec.Division = division.DeepCopy()
		}
	}
}

// holdDivision changes no share. A target that arrives meanwhile gets the others' division, in which it has none.
func (p *planner) holdDivision(m *move) {
	i := slices.IndexFunc(m.own, func(a *v1alpha1.Assignment) bool { return a.Spec.Division != nil && !a.Ending() })
	for _, a := range m.own {
		if p.existing[slotOf(a)] == nil && i >= 0 {
			a.Spec.Division = m.own[i].Spec.Division.DeepCopy()
		}
	}
}

// undivide has each destination run all replicas. A target that departs keeps its share: were it to
// want them all, it would fall short, and the serving gate would open for a new side that has no more than that share.
func (p *planner) undivide(m *move) {
	for _, a := range m.own {
		if slices.Contains(m.destinations, a) && !p.undecided(a) {
			a.Spec.Division = nil
		}
	}
}
