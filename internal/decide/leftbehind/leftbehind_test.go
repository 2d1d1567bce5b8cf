package leftbehind

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

func exportsServices(r v1alpha1.GroupResource) bool { return r.Resource == "services" }

func TestOf(t *testing.T) {
	for name, left := range map[string]struct{ controlPlane, cluster bool }{
		"databases.example.com":           {true, true},
		"ingresses.networking.k8s.io":     {true, true},
		"deployments.apps":                {true, false},
		"services":                        {},
		"secrets":                         {},
		"serviceaccounts":                 {},
		"roles.rbac.authorization.k8s.io": {},
		"leases.coordination.k8s.io":      {},
		"events.events.k8s.io":            {},
		"placements.workload.kcp.io":      {},
	} {
		g, served := NewWithT(t), []v1alpha1.GroupResource{v1alpha1.GroupResource(schema.ParseGroupResource(name))}
		g.Expect(Of(served, exportsServices, workspace.ControlPlaneHub.Policy()) != nil).To(Equal(left.controlPlane), name)
		g.Expect(Of(served, exportsServices, workspace.ClusterHub.Policy()) != nil).To(Equal(left.cluster), name)
	}
}

func TestOfIsBounded(t *testing.T) {
	served := slices.Repeat([]v1alpha1.GroupResource{{Group: "example.com", Resource: "things"}}, 1000)
	NewWithT(t).Expect(Of(served, exportsServices, workspace.HubPolicy{})).To(HaveLen(v1alpha1.MaxUnexportedResources))
}
