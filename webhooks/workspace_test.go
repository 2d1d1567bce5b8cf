package webhooks

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// A running hub has its built-in workspaces, so only here can they be missing.
func TestNewWorkspaceOnAnEmptyHub(t *testing.T) {
	for name, tc := range map[string]struct {
		name    string
		spec    v1alpha1.WorkspaceSpec
		refusal string
	}{
		"root, by its defaults":  {name: "root"},
		"compute before root":    {name: "compute", refusal: `its parent "root" does not exist`},
		"root with another home": {name: "root", spec: v1alpha1.WorkspaceSpec{Namespace: "top"}, refusal: "built-in"},
		"root's path":            {name: "top", spec: v1alpha1.WorkspaceSpec{Path: "root"}, refusal: "built-in"},
		"compute's path":         {name: "pool", spec: v1alpha1.WorkspaceSpec{Path: "root:compute"}, refusal: "built-in"},
		"compute's home":         {name: "holdfast-compute", refusal: "built-in"},
		"a generated name":       {refusal: "no default with generateName"},
	} {
		t.Run(name, func(t *testing.T) {
			w := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: tc.name}, Spec: tc.spec}
			defaultWorkspace(nil, w)
			errs := validateNewWorkspace(workspace.NewTree(nil, "holdfast-system"), w)
			if tc.refusal == "" {
				NewWithT(t).Expect(errs).To(BeEmpty())
			} else {
				NewWithT(t).Expect(errs.ToAggregate()).To(MatchError(ContainSubstring(tc.refusal)))
			}
		})
	}
}

func TestHubIDIsSetOnce(t *testing.T) {
	for _, tc := range []struct {
		name, was, is string
		refusals      int
	}{
		{"root", "", "a", 0},
		{"root", "a", "a", 0},
		{"root", "a", "b", 1},
		{"root", "a", "", 1},
		{"team", "a", "b", 0},
	} {
		with := func(id string) *v1alpha1.Workspace {
			return &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: tc.name, Annotations: map[string]string{v1alpha1.HubIDAnnotation: id}}}
		}
		NewWithT(t).Expect(validateWorkspaceUpdate(with(tc.was), with(tc.is))).To(HaveLen(tc.refusals), "%+v", tc)
	}
}
