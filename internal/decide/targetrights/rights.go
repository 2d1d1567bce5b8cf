// Package targetrights is the one table of what a runner does on a target. The
// runner checks its credentials against it, and an agent's role is made from it.
package targetrights

import (
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Right is some verbs on one resource, in all namespaces.
type Right struct {
	Group string
	// Resource names a subresource as RBAC does, such as "pods/log".
	Resource string
	Verbs    []string
}

var (
	watchVerbs = []string{"list", "watch"}
	readVerbs  = []string{"get", "list", "watch"}
	// A server-side apply is a patch, and needs create as well for what is new.
	writeVerbs = []string{"get", "list", "watch", "create", "patch", "delete"}
	// A stream starts with GET over WebSocket, and with POST over SPDY.
	streamVerbs = []string{"get", "create"}

	pods        = v1alpha1.GroupResource{Resource: "pods"}
	definitions = v1alpha1.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}
)

// optional are the rights with which a runner reports more, or sooner. It syncs without them.
var optional = []Right{
	{"", "nodes", []string{"list"}},
	{definitions.Group, definitions.Resource, watchVerbs},
	{authorizationv1.GroupName, "selfsubjectaccessreviews", []string{"create"}},
	{authorizationv1.GroupName, "selfsubjectrulesreviews", []string{"create"}},
}

// podControl are the rights with which a runner does to a target's Pod what a user does to its original or its mirror on the hub.
var podControl = []Right{
	{"", "pods", []string{"delete"}},
	{"", "pods/eviction", []string{"create"}},
	{"", "pods/status", []string{"patch"}},
	{"", "pods/ephemeralcontainers", []string{"patch"}},
	{"", "pods/resize", []string{"patch"}},
	{"metrics.k8s.io", "pods", []string{"list"}},
	{"", "pods/log", []string{"get"}},
	{"", "pods/exec", streamVerbs},
	{"", "pods/attach", streamVerbs},
	{"", "pods/portforward", streamVerbs},
}

func each(resources []v1alpha1.GroupResource, verbs []string) []Right {
	rights := make([]Right, len(resources))
	for i, resource := range resources {
		rights[i] = Right{resource.Group, resource.Resource, verbs}
	}
	return rights
}

// Required returns the rights without which a target that is sent those resources is not Ready.
func Required(sent []v1alpha1.GroupResource, customResources bool) []Right {
	rights := []Right{{"", "namespaces", writeVerbs}}
	rights = append(rights, each([]v1alpha1.GroupResource{translate.Claims.Ref(), translate.Autoscalers.Ref()}, watchVerbs)...)
	if customResources {
		rights = append(rights, Right{definitions.Group, definitions.Resource, []string{"get"}})
	}
	return append(rights, each(slices.DeleteFunc(slices.Clone(sent), translate.IsOptional), writeVerbs)...)
}

// All returns every right that a runner uses on a target which supports and mirrors those resources.
func All(exported, mirrored []v1alpha1.GroupResource) []Right {
	exported, mirrored = grantable(exported), grantable(mirrored)
	rights := slices.Concat(
		// The runner reads a CRD before it can tell that a right to its resource is missing.
		Required(append(exported, translate.ConfigMaps.Ref(), translate.Secrets.Ref()), true),
		optional,
		each(exported, writeVerbs),
		// With these, status says when a workload names a class that the target lacks.
		each(translate.ClassResources(), []string{"get"}),
		each(mirrored, readVerbs),
		each(occupants(), []string{"list"}),
		// A claim that was born on the target goes with its hub namespace, exported or not.
		each([]v1alpha1.GroupResource{translate.Claims.Ref()}, []string{"delete"}),
	)
	if slices.Contains(exported, pods) || slices.Contains(mirrored, pods) {
		rights = append(rights, podControl...)
	}
	if cronJobs := translate.CronJobs.Ref(); slices.Contains(exported, cronJobs) {
		// This tells the new side of a move of the last run.
		rights = append(rights, Right{cronJobs.Group, cronJobs.Resource + "/status", []string{"patch"}})
	}
	return rights
}

// grantable keeps what is written on the hub from widening a role to a wildcard, or to the target's RBAC.
func grantable(resources []v1alpha1.GroupResource) []v1alpha1.GroupResource {
	return slices.DeleteFunc(slices.Clone(resources), func(r v1alpha1.GroupResource) bool {
		return strings.ContainsAny(r.Group+r.Resource, "*/") || translate.WhyNeverExported(r) != ""
	})
}
