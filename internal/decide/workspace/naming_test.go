package workspace_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

func TestFreeName(t *testing.T) {
	long := strings.Repeat("a", 63)
	tree := workspace.NewTree([]v1alpha1.Workspace{
		{ObjectMeta: metav1.ObjectMeta{Name: "dev"}, Spec: v1alpha1.WorkspaceSpec{Path: "root:dev", Namespace: "sandbox"}},
	}, "holdfast-system")
	namespaces := []metav1.PartialObjectMetadata{
		{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}, {ObjectMeta: metav1.ObjectMeta{Name: "team-shop"}}, {ObjectMeta: metav1.ObjectMeta{Name: "ws-shop-2"}},
		{ObjectMeta: metav1.ObjectMeta{Name: long, Labels: map[string]string{v1alpha1.WorkspaceLabel: "gone"}}},
	}
	for _, tc := range []struct{ parent, wanted, name, obstacle string }{
		{"team", "free", "free", "^$"},
		{"team", "dev", "team-dev", "taken by workspace root:dev"},
		{"a.b", "dev", "a-b-dev", "taken"},
		{"kube", "dev", "ws-dev-2", "taken"},
		{"team", "sandbox", "team-sandbox", "home of workspace root:dev"},
		{"team", "kube-x", "team-kube-x", "reserved"},
		{"team", "shop", "ws-shop-3", "namespace shop exists"},
		{"team", "gone", "team-gone", "is labelled for"},
		{"team", long, "team-" + long[:58], "exists"},
		{long, long, "ws-" + long[:58] + "-2", "exists"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			g := NewWithT(t)
			name, obstacle := tree.FreeName(&v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: tc.parent}}, tc.wanted, namespaces)
			g.Expect(name).To(Equal(tc.name))
			g.Expect(obstacle).To(MatchRegexp(tc.obstacle))
		})
	}
}

func TestCheckSegment(t *testing.T) {
	g := NewWithT(t)
	g.Expect(workspace.CheckSegment("dev-2")).To(Succeed())
	for name, want := range map[string]string{"": "empty", "root:dev": "is a path", "Dev": "'D' is not allowed", "..": "'.' is not allowed", "dev-": "ends with"} {
		g.Expect(workspace.CheckSegment(name)).To(MatchError(ContainSubstring(want)))
	}
}
