// Package leftbehind works out which resources a target could run and is not sent, so that whoever creates one can be warned.
package leftbehind

import (
	"cmp"
	"maps"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// bookkeeping is what programs that talk to the hub write there for their own use.
var bookkeeping = []v1alpha1.GroupResource{
	{Resource: "events"},
	{Group: "events.k8s.io", Resource: "events"},
	{Group: "coordination.k8s.io", Resource: "leases"},
	{Group: "apps", Resource: "controllerrevisions"},
}

// Of returns those of a target's resources that are not exported to it and would do nothing on the hub, in their order.
func Of(served []v1alpha1.GroupResource, exported func(v1alpha1.GroupResource) bool, hub workspace.HubPolicy) []v1alpha1.GroupResource {
	var left []v1alpha1.GroupResource
	for _, resource := range served {
		if !exported(resource) && !alwaysSent(resource) && !worksOnHub(resource, hub) && len(left) < v1alpha1.MaxUnexportedResources {
			left = append(left, resource)
		}
	}
	return left
}

func alwaysSent(resource v1alpha1.GroupResource) bool {
	kind := translate.Lookup(resource)
	return kind != nil && !kind.NeedsExport()
}

func worksOnHub(resource v1alpha1.GroupResource, hub workspace.HubPolicy) bool {
	return translate.WhyNeverExported(resource) != "" || slices.Contains(bookkeeping, resource) ||
		(hub.RunsControllers && translate.StaysOnClusterHub(resource))
}

// OfAny returns, sorted, the resources that at least one of the targets reports as unexported.
func OfAny(targets []v1alpha1.SyncTarget) []v1alpha1.GroupResource {
	all := map[v1alpha1.GroupResource]bool{}
	for i := range targets {
		for _, resource := range targets[i].Status.UnexportedResources {
			all[resource] = true
		}
	}
	return slices.SortedFunc(maps.Keys(all), Compare)
}

// Compare orders resources by their group, and then by their name.
func Compare(a, b v1alpha1.GroupResource) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
}
