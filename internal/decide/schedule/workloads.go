package schedule

import (
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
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

// missingPods counts the replicas that are not ready on a target.
func (w Workloads) missingPods() int32 {
	missing := int32(w.Replicas)
	for _, pod := range w.Pods {
		if pod.Ready && !pod.Terminating && pod.moves() && translate.MayBeVirtual(pod.Node) {
			missing--
		}
	}
	return missing
}

// awaited says what a withdrawal that has been handed over still waits for, or returns "".
func (w Workloads) awaited(a *v1alpha1.Assignment) string {
	left := w.on(a)
	var names []string
	for _, pod := range left {
		names = append(names, "pods/"+pod.Name)
	}
	var unready []string
	for _, pod := range w.Pods {
		if pod.moves() && !pod.Ready && !pod.Terminating && !pod.on(a) && translate.MayBeVirtual(pod.Node) {
			unready = append(unready, "pods/"+pod.Name)
		}
	}
	switch {
	case slices.ContainsFunc(left, Pod.moves) && len(unready) > 0:
		return "its Pods to be replaced, and first for " + wording.FirstFew(unready) + " to be ready"
	case slices.ContainsFunc(left, Pod.moves):
		return "its Pods to be replaced, one at a time or as their disruption budgets allow"
	case len(left) > 0:
		return wording.FirstFew(names) + " to finish there, or to be deleted"
	case !w.ready() && w.missingPods() > a.Spec.Withdrawal.MissingPods:
		return "its new Pods to be ready"
	}
	return ""
}

// rankDiscarded ranks a target whose Pods a failover has begun to replace as a new one. If it returns,
// going back to it would move them all again. A user can call any other move off.
func (c *candidate) rankDiscarded(r *request) {
	if c.rank > rankFresh || !c.has((*v1alpha1.Assignment).FailingOver) {
		return
	}
	c.rank, c.locators = rankFresh, len(c.assignments)
	if !r.selected[c.ref] || c.target.ineligible(r.needs) != "" {
		c.rank = rankLeaving
	}
}
