package resourcename_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/cli/resourcename"
)

func served(groupVersion, plural, kind string, shortNames ...string) *metav1.APIResourceList {
	return &metav1.APIResourceList{GroupVersion: groupVersion, APIResources: []metav1.APIResource{
		{Name: plural, SingularName: strings.ToLower(kind), Kind: kind, ShortNames: shortNames, Namespaced: true, Verbs: []string{"list", "watch"}},
		{Name: plural + "/scale", Kind: "Scale", Namespaced: true},
	}}
}

func catalogs() map[string]resourcename.Catalog {
	nodes, metrics := served("v1", "nodes", "Node", "no"), served("metrics.k8s.io/v1beta1", "pods", "PodMetrics")
	nodes.APIResources[0].Namespaced = false
	metrics.APIResources[0].Verbs = []string{"list"}
	deployments := served("apps/v1", "deployments", "Deployment", "deploy")
	target := []*metav1.APIResourceList{
		nodes, metrics, deployments,
		served("v1", "pods", "Pod", "po"), served("v1", "services", "Service", "svc"), served("v1", "serviceaccounts", "ServiceAccount", "sa"),
		served("rbac.authorization.k8s.io/v1", "roles", "Role"),
		served("serving.knative.dev/v1", "services", "Service", "ksvc"),
		served("example.com/v1", "widgets", "Widget"), served("example.com/v2", "widgets", "Widget"),
		served("v1.odd.io/v2", "oddities", "Oddity"),
	}
	hub := resourcename.Discovery{Lists: []*metav1.APIResourceList{nodes, deployments, served("hub.io/v1", "gadgets", "Gadget")}}
	return map[string]resourcename.Catalog{
		"answers": resourcename.NewCatalog(&resourcename.Discovery{Lists: target}, hub),
		"partly":  resourcename.NewCatalog(&resourcename.Discovery{Lists: target, FailedGroups: []string{"broken.io", "hub.io"}}, hub),
		"silent":  resourcename.NewCatalog(nil, hub),
	}
}

func TestResolved(t *testing.T) {
	for _, tc := range []struct {
		target, typed, want string
		assumed             bool
	}{
		{"answers", "deploy", "deployments.apps", false},
		{"answers", "Deployment", "deployments.apps", false},
		{"answers", "DEPLOYMENTS", "deployments.apps", false},
		{"answers", "deploy.apps", "deployments.apps", false},
		{"answers", "deployments.v1.apps", "deployments.apps", false},
		{"answers", "pods", "pods", false},
		{"answers", "pods.v1", "pods", false},
		{"answers", "pods.v1.", "pods", false},
		{"answers", "Service.core", "services", false},
		{"answers", "services", "services", false},
		{"answers", "ksvc", "services.serving.knative.dev", false},
		{"answers", "Widget", "widgets.example.com", false},
		{"answers", "widgets.v2.example.com", "widgets.example.com", false},
		{"answers", "oddities.v1.odd.io", "oddities.v1.odd.io", false},
		{"partly", "widget", "widgets.example.com", false},
		{"partly", "gadget", "gadgets.hub.io", false},
		{"partly", "things.broken.io", "things.broken.io", true},
		{"silent", "deploy", "deployments.apps", false},
		{"silent", "CronJob", "cronjobs.batch", false},
		{"silent", "gadgets.v7.hub.io", "gadgets.hub.io", false},
		{"silent", "widgets.v1beta1.example.com", "widgets.example.com", true},
		{"silent", "verticalpodautoscalers.autoscaling.k8s.io", "verticalpodautoscalers.autoscaling.k8s.io", true},
	} {
		t.Run(tc.target+"/"+tc.typed, func(t *testing.T) {
			NewWithT(t).Expect(catalogs()[tc.target].Resolve(tc.typed)).To(And(HaveField("String()", tc.want), HaveField("Assumed", tc.assumed)))
		})
	}
}

func TestRefused(t *testing.T) {
	for _, tc := range []struct{ target, typed, want string }{
		{"answers", "deploymnets", "did you mean deployments.apps?"},
		{"answers", "deployments.extensions", "did you mean deployments.apps?"},
		{"answers", "apps/v1/deployments", "did you mean deployments.apps?"},
		{"answers", "deployments/scale", "did you mean deployments.apps?"},
		{"answers", "example.com", "did you mean widgets.example.com?"},
		{"answers", "widg", "did you mean widgets.example.com?"},
		{"answers", "gadgets.hub.io", "the target serves no such resource"},
		{"answers", "scale", "no such resource"},
		{"answers", ".", "no such resource"},
		{"answers", "Service", "ambiguous; write one of services, services.serving.knative.dev"},
		{"answers", "widgets.v3.example.com", "in v1, v2, not in v3"},
		{"answers", "no", "nodes are cluster-scoped"},
		{"answers", "sa", "ServiceAccounts are never sent"},
		{"answers", "Role", "RBAC is never sent"},
		{"answers", "placements.workload.kcp.io", "Holdfast's own"},
		{"answers", "pods.metrics.k8s.io", "cannot be watched"},
		{"partly", "things", "could not list (broken.io, hub.io)"},
		{"partly", "things.example.com", "no such resource"},
		{"silent", "widgets", "write it in full"},
		{"silent", "Widget.example.com", "write it in full"},
		{"silent", "wid_gets.example.com", "write it in full"},
		{"silent", "deploymnets.apps", "did you mean deployments.apps?"},
		{"silent", "ingreses.networking.k8s.io", "did you mean ingresses.networking.k8s.io?"},
		{"silent", "roles.rbac.authorization.k8s.io", "RBAC is never sent"},
	} {
		t.Run(tc.target+"/"+tc.typed, func(t *testing.T) {
			_, err := catalogs()[tc.target].Resolve(tc.typed)
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(tc.want)))
		})
	}
}
