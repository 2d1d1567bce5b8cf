package convert

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

type apiExportSpec struct {
	LatestResourceSchemas   []string          `json:"latestResourceSchemas"`
	Identity                *json.RawMessage  `json:"identity"`
	MaximalPermissionPolicy *json.RawMessage  `json:"maximalPermissionPolicy"`
	PermissionClaims        []json.RawMessage `json:"permissionClaims"`
}

// clusterScopedIn returns the resources that an APIResourceSchema of the input declares cluster-scoped.
func clusterScopedIn(objects []*object) map[v1alpha1.GroupResource]bool {
	scoped := map[v1alpha1.GroupResource]bool{}
	for _, o := range objects {
		scope, _, _ := unstructured.NestedString(o.Object, "spec", "scope")
		if resource, ok := resourceOf(o.GetName()); ok && o.gvk.Kind == "APIResourceSchema" && scope == "Cluster" {
			scoped[resource] = true
		}
	}
	return scoped
}

func (o *object) apiExport(from apiExportSpec, clusterScoped map[v1alpha1.GroupResource]bool) (v1alpha1.APIExportSpec, error) {
	var spec v1alpha1.APIExportSpec
	seen := map[v1alpha1.GroupResource]bool{}
	for i, name := range from.LatestResourceSchemas {
		resource, ok := resourceOf(name)
		if !ok {
			return spec, fmt.Errorf("spec.latestResourceSchemas[%d] is %q, not <prefix>.<plural>.<group>", i, name)
		}
		if cause := translate.WhyNeverExported(resource); cause != "" {
			o.warn("left out %s: %s", resource, cause)
		} else if translate.IsClusterScoped(resource) || clusterScoped[resource] {
			o.warn("left out %s: cluster-scoped objects are never sent to a target", resource)
		} else if !seen[resource] {
			spec.Resources = append(spec.Resources, v1alpha1.ExportedResource{GroupResource: resource})
		}
		seen[resource] = true
	}
	if len(spec.Resources) > 0 {
		o.warn("the resources of spec.latestResourceSchemas are kept, but their schemas will come from the targets")
	}
	if o.GetName() == v1alpha1.KubernetesExportName {
		o.warn("takes the place of the export that Holdfast would create, with all the usual kinds; leave it out to get that one")
	}
	if from.Identity != nil {
		o.warn("left out spec.identity: an export is known by its workspace and name")
	}
	if from.MaximalPermissionPolicy != nil {
		o.warn("left out spec.maximalPermissionPolicy: the hub's RBAC alone decides")
	}
	if len(from.PermissionClaims) > 0 {
		o.warn("left out spec.permissionClaims: an export gives its owner no access to other workspaces")
	}
	return spec, nil
}

// resourceOf parses the name of one of kcp's APIResourceSchemas: <prefix>.<plural>.<group>.
func resourceOf(name string) (v1alpha1.GroupResource, bool) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 || slices.Contains(parts, "") {
		return v1alpha1.GroupResource{}, false
	}
	if parts[2] == "core" {
		parts[2] = ""
	}
	return v1alpha1.GroupResource{Group: parts[2], Resource: parts[1]}, true
}
