package targetrights

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// builtInOccupants holds, by group, the built-in resources that a namespace can
// hold. A runner deletes a namespace only after it has listed them.
var builtInOccupants = map[string][]string{
	"": {
		"configmaps", "endpoints", "limitranges", "persistentvolumeclaims", "pods", "podtemplates",
		"replicationcontrollers", "resourcequotas", "secrets", "serviceaccounts", "services",
	},
	"apps":                {"controllerrevisions", "daemonsets", "deployments", "replicasets", "statefulsets"},
	"autoscaling":         {"horizontalpodautoscalers"},
	"batch":               {"cronjobs", "jobs"},
	"certificates.k8s.io": {"podcertificaterequests"},
	"coordination.k8s.io": {"leasecandidates", "leases"},
	"discovery.k8s.io":    {"endpointslices"},
	"lifecycle.k8s.io":    {"evictionrequests", "evictions"},
	"networking.k8s.io":   {"ingresses", "networkpolicies"},
	"policy":              {"poddisruptionbudgets"},
	rbacv1.GroupName:      {"rolebindings", "roles"},
	"resource.k8s.io":     {"resourceclaims", "resourceclaimtemplates"},
	"scheduling.k8s.io":   {"compositepodgroups", "podgroups", "workloads"},
	"storage.k8s.io":      {"csistoragecapacities"},
}

func occupants() []v1alpha1.GroupResource {
	var resources []v1alpha1.GroupResource
	for group, plurals := range builtInOccupants {
		for _, plural := range plurals {
			resources = append(resources, v1alpha1.GroupResource{Group: group, Resource: plural})
		}
	}
	return resources
}
