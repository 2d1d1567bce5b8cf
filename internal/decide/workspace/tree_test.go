package workspace_test

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

func TestNamespaceOwner(t *testing.T) {
	tree := treeOf("root", "root:team")
	for _, tc := range []struct{ namespace, label, want string }{
		{"apps", "", "root"},
		{"apps", "team", "team"},
		{"apps", "gone", ""},
		{"kube-system", "", ""},
		{"holdfast-system", "team", ""},
	} {
		namespace := &metav1.ObjectMeta{Name: tc.namespace}
		if tc.label != "" {
			namespace.Labels = map[string]string{v1alpha1.WorkspaceLabel: tc.label}
		}
		NewWithT(t).Expect(tree.Of(namespace)).To(BeIdenticalTo(tree.ByName(tc.want)), "%+v", tc)
	}
}

func TestOlderWorkspaceKeepsItsPath(t *testing.T) {
	made := func(name string, second int64) v1alpha1.Workspace {
		return v1alpha1.Workspace{
			ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.Unix(second, 0)},
			Spec:       v1alpha1.WorkspaceSpec{Path: "root:team", Namespace: name},
		}
	}
	g := NewWithT(t)
	tree := workspace.NewTree([]v1alpha1.Workspace{made("a", 2), made("b", 1)}, "holdfast-system")
	g.Expect(tree.ByPath("root:team").Name).To(Equal("b"))
	g.Expect(tree.ByHome("a")).To(BeNil())
}

func TestChildren(t *testing.T) {
	tree := treeOf("root", "root:b", "root:a", "root:a:c")
	NewWithT(t).Expect(tree.Children("root")).To(HaveExactElements(HaveField("Name", "a"), HaveField("Name", "b")))
}
