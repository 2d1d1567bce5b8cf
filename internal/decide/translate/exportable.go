package translate

import (
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// WhyNeverExported says why no export may list a resource, whatever its scope, or returns "".
func WhyNeverExported(resource v1alpha1.GroupResource) string {
	switch {
	case resource.Group == rbacv1.GroupName:
		return "RBAC is never sent to a target"
	case resource == v1alpha1.GroupResource{Resource: "serviceaccounts"}:
		return "ServiceAccounts are never sent to a target"
	case resource == v1alpha1.GroupResource{Resource: "bindings"} || resource.Group == authorizationv1.GroupName:
		return "it is a request that no cluster stores, and is never sent to a target"
	case resource.Group == v1alpha1.GroupName:
		return "Holdfast's own objects are never sent to a target"
	}
	return ""
}
