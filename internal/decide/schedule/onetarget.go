package schedule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
)

// chooseHolders gives each namespace to one of the Placements that select it: the one that has it, else the oldest.
func (p *planner) chooseHolders(oldestFirst []v1alpha1.Placement) {
	p.holders = map[string]string{}
	best := map[string]int{}
	for i := range oldestFirst {
		r := &request{Placement: &oldestFirst[i]}
		if p.selectNamespaces(r) != nil {
			// A selector that cannot be read changes nothing, so it keeps what it has.
			for s, a := range p.existing {
				if r.has(a) {
					r.namespaces = append(r.namespaces, s.namespace)
				}
			}
		}
		for _, ns := range r.namespaces {
			if hold := p.hold(r, ns); hold > best[ns] {
				p.holders[ns], best[ns] = r.Name, hold
			}
		}
	}
}

// hold scores a placement's right to a namespace that it selects. Having it counts more than leaving it, and that more than only selecting it.
func (p *planner) hold(r *request, namespace string) int {
	const selects, isLeaving, has = 1, 2, 3
	hold := selects
	for _, a := range p.byNamespace[namespace] {
		if r.has(a) && a.Spec.Withdrawal == nil {
			return has
		} else if r.has(a) {
			hold = isLeaving
		}
	}
	return hold
}

// limitToOneTarget takes from a request the namespaces that another Placement has.
func (p *planner) limitToOneTarget(r *request) *problem {
	if r.single = p.hub.OneTarget; !r.single {
		return nil
	}
	r.namespaces = slices.DeleteFunc(r.namespaces, func(ns string) bool {
		holder := p.holders[ns]
		if holder != r.Name {
			r.yielded = append(r.yielded, fmt.Sprintf("%s (Placement %s)", ns, holder))
		}
		return holder != r.Name
	})
	return nil
}

// askedForMore returns the problem of a placement that wants more than the one target that a cluster hub gives a namespace, or nil.
func (r *request) askedForMore() *problem {
	const rule = "A cluster hub gives a namespace one target"
	switch s := r.Spec.Scheduling; {
	case !r.single:
	case s.Type == v1alpha1.SchedulingAll || *cmp.Or(s.Count, new(int32)) > 1:
		return &problem{v1alpha1.ReasonOneTargetOnly, rule + ", and the placement has that one. Set spec.scheduling to a count of 1."}
	case r.Spec.Divide != nil:
		return &problem{v1alpha1.ReasonOneTargetOnly, rule + ", which runs all its replicas. Remove spec.divide."}
	case len(r.yielded) > 0:
		return &problem{v1alpha1.ReasonOneTargetOnly,
			fmt.Sprintf("%s, and these already have a Placement: %s. Narrow spec.namespaceSelector.", rule, wording.FirstFew(r.yielded))}
	}
	return nil
}
