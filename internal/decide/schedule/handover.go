package schedule

import (
	"fmt"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Workloads is what a cluster hub's own controllers have made of a namespace.
type Workloads struct {
	Pods []Pod
	// Replicas is how many Pods its Deployments and StatefulSets want.
	Replicas int
}

// ready reports whether the Pods that controllers have made for targets are ready, and are as many as wanted. The count
// matters because a replacement is made only a moment after a Pod has gone. A pinned Pod counts
// as ready, since it may be on a Node where nothing will run it.
func (w Workloads) ready() bool {
	replicas := 0
	for _, pod := range w.Pods {
		switch {
		case pod.Terminating || pod.Controller == Controller{}:
		case !pod.Ready && !pod.Pinned && translate.MayBeVirtual(pod.Node):
			return false
		case (pod.Ready || pod.Pinned) && (pod.Controller.Kind == "ReplicaSet" || pod.Controller.Kind == "StatefulSet"):
			replicas++
		}
	}
	return replicas >= w.Replicas
}

func (w Workloads) on(a *v1alpha1.Assignment) []Pod {
	node := translate.NodeName(a.Spec.TargetRef)
	return slices.DeleteFunc(slices.Clone(w.Pods), func(pod Pod) bool { return pod.Node != node })
}

// handOver is for a hub that makes the Pods itself. It is given a namespace's Assignments as they would be on a control plane,
// and holds back the commit of a withdrawal whose target still has Pods. The new target becomes
// the primary first, so that new Pods go there, and the withdrawal is committed once the Pods have moved.
func (p *planner) handOver(wanted []*v1alpha1.Assignment) {
	for _, a := range wanted {
		stored, w := p.existing[slotOf(a)], a.Spec.Withdrawal
		if stored == nil || stored.Ending() || w == nil || w.LeaveRunning {
			continue
		}
		w.Move = stored.Move()
		next := p.next(a, wanted)
		if next == nil || !w.Committed {
			continue
		}
		workloads := p.Workloads(a.Spec.Namespace)
		hasPods, arrived := len(workloads.on(a)) > 0, next.Status.State == v1alpha1.AssignmentAvailable
		switch {
		case w.Move != "":
			w.Committed, w.Replaced = !hasPods && arrived && workloads.ready(), true
		case hasPods:
			w.Committed, w.Replaced = false, true
			if arrived {
				w.Move = v1alpha1.MoveHandedOver
			}
		}
	}
}

// next returns the Assignment that keeps a's namespace after a has gone, or nil.
func (p *planner) next(a *v1alpha1.Assignment, wanted []*v1alpha1.Assignment) *v1alpha1.Assignment {
	// The namespace may have gone to another workspace.
	elsewhere := slices.DeleteFunc(slices.Clone(p.byNamespace[a.Spec.Namespace]), func(o *v1alpha1.Assignment) bool { return o.Namespace == a.Namespace })
	for _, o := range slices.Concat(wanted, elsewhere) {
		if o.Spec.Withdrawal == nil && !o.Ending() {
			return o
		}
	}
	return nil
}

// rankEvicted ranks a target whose Pods are already being evicted for a move as a new one: going back to it is another move.
func (c *candidate) rankEvicted(r *request) {
	if c.rank > rankFresh || !c.has(func(a *v1alpha1.Assignment) bool { return a.Move() == v1alpha1.MoveEvicting }) {
		return
	}
	c.rank, c.locators = rankFresh, len(c.assignments)
	if !r.selected[c.ref] || c.target.ineligible(r.needs) != "" {
		c.rank = rankLeaving
	}
}

// movingPods says what a placement that has been handed over still waits for.
func (p *planner) movingPods(ch choice) *problem {
	for _, c := range ch.dropped {
		var bare []string
		moving, replaceable := false, false
		for _, a := range c.assignments {
			if a.Move() == "" {
				continue
			}
			moving = true
			for _, pod := range p.Workloads(a.Spec.Namespace).on(a) {
				if replaceable = replaceable || pod.replaceable(); !pod.replaceable() {
					bare = append(bare, a.Spec.Namespace+"/"+pod.Name)
				}
			}
		}
		var awaited string
		switch {
		case !moving:
			continue
		case replaceable:
			awaited = "Its Pods there are being replaced, as far as their disruption budgets allow."
		case len(bare) > 0:
			awaited = fmt.Sprintf("Pods without a controller, or with a nodeName in their template, stay there, with the other copies, until they finish or you delete them: %s.", FirstFew(bare))
		default:
			awaited = "Its other copies there stay until the new Pods are ready."
		}
		return &problem{v1alpha1.ReasonMoving, fmt.Sprintf("The placement is leaving target %s. %s", c.ref, awaited)}
	}
	return nil
}
