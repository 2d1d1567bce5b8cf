package exports

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestWhichExportsGainTheOptionalResources(t *testing.T) {
	earlier := slices.DeleteFunc(translate.DefaultExport(), func(r v1alpha1.ExportedResource) bool { return translate.IsOptional(r.GroupResource) })
	gain := len(translate.DefaultExport()) - len(earlier)
	for name, c := range map[string]struct {
		manager, marked string
		resources       []v1alpha1.ExportedResource
		gains           bool
	}{
		"Holdfast's":                   {"holdfast", "", earlier, true},
		"Holdfast's, with one removed": {"kubectl-holdfast", "", earlier[1:], true},
		"one from a backup":            {"velero", "", earlier, true},
		"a user's own":                 {"kubectl", "", earlier[1:], false},
		"one that has had them":        {"holdfast", currentDefaults, earlier, false},
	} {
		g := NewWithT(t)
		export := withDefaults(&v1alpha1.APIExport{
			ObjectMeta: metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{{Manager: c.manager}}, Annotations: map[string]string{v1alpha1.DefaultsAnnotation: c.marked}},
			Spec:       v1alpha1.APIExportSpec{Resources: c.resources},
		})
		if g.Expect(export != nil).To(Equal(c.gains), name); c.gains {
			g.Expect(export.Spec.Resources).To(HaveLen(len(c.resources)+gain), name)
			g.Expect(withDefaults(export)).To(BeNil(), name)
		}
	}
}
