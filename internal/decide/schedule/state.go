package schedule

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/staterecord"
)

// Record is a new value of a namespace's v1alpha1.StateAnnotation.
type Record struct {
	// Namespace is as it was read.
	Namespace *corev1.Namespace
	Targets   staterecord.Targets
}

// stateOn returns the targets that hold a namespace's state: what its record says, brought up to date by its Assignments.
func (p *planner) stateOn(namespace string) staterecord.Targets {
	homes, known := p.homes[namespace]
	ns := p.namespaces[namespace]
	if known || ns == nil || ns.DeletionTimestamp != nil {
		return homes
	}
	homes, recorded := staterecord.Of(ns)
	if !recorded {
		homes = p.unrecordedState(ns)
	}
	hasStateful := p.HasStatefulOriginal(namespace)
	for _, a := range p.byNamespace[namespace] {
		switch ref := a.Spec.TargetRef; {
		case a.NamespaceTombstone() != nil, a.Spec.Standby:
			// It is an earlier namespace's, or a move that may yet be called off.
		case a.Committed() && p.gaveUpState(a):
			homes = homes.Without(ref)
		case withdrawn(a) && !a.Status.HoldsState:
			// It was recorded for a stateful original that never arrived.
			homes = homes.Without(ref)
		case a.Committed() && recorded:
			// The record was written before the commit, and a user may have changed it since.
		case a.Status.HoldsState, hasStateful && !a.Committed():
			homes = homes.With(ref)
		case !a.Committed() && a.Status.Serving != nil && !a.Status.Serving.Unknown:
			homes = homes.Without(ref)
		}
	}
	p.homes[namespace] = homes
	return homes
}

// gaveUpState reports whether a committed withdrawal leaves state that the user no longer wants the namespace to come back to.
func (p *planner) gaveUpState(a *v1alpha1.Assignment) bool {
	recreates := func(placement *v1alpha1.Placement) bool { return !keepsStateInPlace(placement) }
	w := a.Spec.Withdrawal
	return w.Replaced && (w.Reason != v1alpha1.WithdrawalUnplaced || slices.ContainsFunc(p.selecting(a.Spec.Namespace), recreates))
}

// unrecordedState finds the state of a namespace that has neither a record nor an Assignment, as one that
// was made again from its manifest has. It goes by the targets' orphans, and by what its Placements last said.
func (p *planner) unrecordedState(ns *corev1.Namespace) (homes staterecord.Targets) {
	w := p.Tree.Of(ns)
	if w == nil || len(p.byNamespace[ns.Name]) > 0 {
		return nil
	}
	for ref, t := range p.targets {
		if slices.Contains(t.Status.Orphans.State, v1alpha1.OrphanedState{Namespace: ns.Name, Tenant: w.Spec.Path}) {
			homes = homes.With(ref)
		}
	}
	for _, placement := range p.selecting(ns.Name) {
		// A status without a selector is from before namespaces had records. It alone knows of state on a SyncTarget that is gone.
		for _, chosen := range placement.Status.Targets {
			if placement.Status.LastSelector == "" && chosen.HoldsState && p.targets[chosen.TargetReference] == nil {
				homes = homes.With(chosen.TargetReference)
			}
		}
	}
	return homes
}

// recordState plans the write of a namespace's record, if it has changed.
func (p *planner) recordState(ns *corev1.Namespace) {
	if stored, _ := staterecord.Of(ns); ns.DeletionTimestamp == nil && !slices.Equal(stored, p.stateOn(ns.Name)) {
		p.out.Records = append(p.out.Records, Record{ns, p.stateOn(ns.Name)})
	}
}

// gateState is the state gate. While a target that holds a namespace's state is not to have the
// namespace, no placement gives it a new target in that one's place, unless it says Recreate.
func (p *planner) gateState(namespace string, slots []slot) {
	homes := p.stateOn(namespace)
	displaced := slices.DeleteFunc(slices.Clone(homes), func(home v1alpha1.TargetReference) bool {
		return slices.ContainsFunc(p.wishes[slot{namespace, home}], wish.keeps)
	})
	if len(displaced) == 0 {
		return
	}
	for _, s := range slots {
		a := p.existing[s]
		if slices.Contains(homes, s.target) || (a != nil && !a.Spec.Standby) {
			continue
		}
		for i, w := range p.wishes[s] {
			// A target that joins a placement on all targets takes no other's place, as long as some of the state is in use.
			if joins := w.of.all() && len(displaced) < len(homes); w.keeps() && w.of.stays() && w.of.failed == nil && !joins {
				p.wishes[s][i].leaves = v1alpha1.WithdrawalSurplus
				w.of.refused = &problem{v1alpha1.ReasonCannotMove, stateElsewhere(namespace, displaced[0], "is not among its targets")}
			}
		}
	}
}

func stateElsewhere(namespaces string, home v1alpha1.TargetReference, trouble string) string {
	return fmt.Sprintf("Target %s holds state of %s, and %s. No data moves. Let the placement use that target, or set statefulPolicy to Recreate "+
		"to start afresh elsewhere. If the state is gone, take the target out of the namespace's annotation %s.", home, namespaces, trouble, v1alpha1.StateAnnotation)
}
