package apis

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestServed(t *testing.T) {
	stored := func(name, kind string) metav1.APIResource {
		return metav1.APIResource{Name: name, Kind: kind, Namespaced: true, Verbs: []string{"create", "watch"}}
	}
	found := &discovered{failed: map[string]bool{"down.example": true}, resources: map[schema.GroupVersion][]metav1.APIResource{
		{Version: "v1"}: {
			stored("endpoints", "Endpoints"), stored("*", "Pod"), stored("things", "Thing"),
			{Name: "nodes", Kind: "Node", Verbs: []string{"create", "watch"}},
			{Name: "bindings", Kind: "Binding", Namespaced: true, Verbs: []string{"create"}},
		},
		{Group: "example.com", Version: "v1"}: {stored("databases", "Database")},
		{Group: "example.com", Version: "v2"}: {stored("databases", "Database")},
	}}
	before := []v1alpha1.GroupResource{{Group: "down.example", Resource: "kept"}, {Group: "example.com", Resource: "removed"}}

	g := NewWithT(t)
	g.Expect(found.served(before)).To(Equal([]v1alpha1.GroupResource{{Resource: "endpoints"}, before[0], {Group: "example.com", Resource: "databases"}}))
	g.Expect((*discovered)(nil).served(before)).To(Equal(before))
}
