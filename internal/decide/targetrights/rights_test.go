package targetrights

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/kubernetes" //nolint:depguard // Only its list of resources is read.

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

type resources = []v1alpha1.GroupResource

func verbsOn(rights []Right, resource string) []string {
	var verbs []string
	for _, right := range rights {
		if right.Resource == resource {
			verbs = append(verbs, right.Verbs...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(verbs)))
}

func TestAll(t *testing.T) {
	g := NewWithT(t)
	rights := All(resources{{Group: "example.com", Resource: "gizmos"}}, resources{{Resource: "events"}})
	g.Expect(verbsOn(rights, "gizmos")).To(ConsistOf(writeVerbs))
	g.Expect(verbsOn(rights, "secrets")).To(ConsistOf(writeVerbs))
	g.Expect(verbsOn(rights, "events")).To(ConsistOf(readVerbs))
	g.Expect(verbsOn(rights, "pods")).To(ConsistOf("list"))
	g.Expect(verbsOn(rights, "pods/exec")).To(BeEmpty())
	g.Expect(All(nil, resources{pods})).To(ContainElements(podControl))
	g.Expect(All(resources{pods}, nil)).To(ContainElements(podControl))
}

func TestTheHubCannotAskForMore(t *testing.T) {
	greedy := resources{
		{Group: "rbac.authorization.k8s.io", Resource: "rolebindings"},
		{Group: "*", Resource: "things"}, {Resource: "*"}, {Resource: "serviceaccounts"}, {Resource: "nodes/proxy"},
	}
	NewWithT(t).Expect(All(greedy, greedy)).To(ConsistOf(All(nil, nil)))
}

// A release of Kubernetes that adds a resource would otherwise keep agents from ever deleting a namespace.
func TestOccupantsAreAllThatClientGoKnows(t *testing.T) {
	known, got := map[string]bool{}, map[string]bool{}
	for group := range reflect.TypeFor[kubernetes.Interface]().Methods() {
		for getter := range group.Type.Out(0).Methods() {
			if getter.Type.NumIn() != 1 || getter.Type.In(0).Kind() != reflect.String || getter.Name == "Events" {
				continue
			}
			if resource := getter.Type.Out(0); resource.Kind() == reflect.Interface {
				if _, stored := resource.MethodByName("DeleteCollection"); stored || getter.Name == "Services" {
					known[strings.ToLower(getter.Name)] = true
				}
			}
		}
	}
	for _, resource := range occupants() {
		got[resource.Resource] = true
	}
	NewWithT(t).Expect(got).To(Equal(known))
}
