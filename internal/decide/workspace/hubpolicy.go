package workspace

import "github.com/holdfast-dev/holdfast/api/v1alpha1"

// HubPolicy is all that follows from the kind of hub. Code asks it for the
// trait that it depends on, and does not compare kinds.
type HubPolicy struct {
	// RunsControllers is true if the hub's own controllers turn workloads into Pods, so that only those Pods are sent.
	RunsControllers bool
	// HasNodes is true if the hub has a scheduler and real Nodes beside the virtual ones.
	HasNodes bool
	// RoutesToPods is true if the hub's own network would act on the addresses in a status, which are a target's.
	RoutesToPods bool
	// BindsClaims is true if the hub's own controller works out the phase of claims and volumes.
	BindsClaims bool
	// RootOwnsUnlabelled is true if a namespace without the workspace label belongs to the root workspace.
	RootOwnsUnlabelled bool
	// OneTarget is true if a namespace runs on one target at a time, as it must where the hub makes each Pod once.
	OneTarget bool
}

// TargetGuardsEviction reports whether the eviction of a Pod that was written on the hub needs the consent of the target's budgets.
// It does not if the whole namespace is leaving. On a cluster hub that holds from the start of a move:
// the target cannot count the Pods that have moved, and the hub's own budgets can.
func (p HubPolicy) TargetGuardsEviction(a *v1alpha1.Assignment) bool {
	return !a.Ending() && (!p.RunsControllers || a.Spec.Withdrawal == nil)
}

// Policy returns the traits of a kind of hub.
func (k HubKind) Policy() HubPolicy {
	if k == ClusterHub {
		return HubPolicy{RunsControllers: true, HasNodes: true, RoutesToPods: true, BindsClaims: true, OneTarget: true}
	}
	return HubPolicy{RootOwnsUnlabelled: k == ControlPlaneHub}
}

// HubPolicy returns the traits of the kind of hub that the root Workspace records.
func (t Tree) HubPolicy() HubPolicy { return t.HubKind().Policy() }
