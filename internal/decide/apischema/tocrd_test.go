package apischema_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
)

func servedBy(definition *crd) (names []string) {
	for _, version := range definition.Spec.Versions {
		if version.Served {
			names = append(names, version.Name)
		}
	}
	return names
}

func TestToCRDPublishesAllButConversion(t *testing.T) {
	g := NewWithT(t)
	target := widgetsOf(t, "v1", small)
	target.Spec.Names.ShortNames = []string{"wd"}
	target.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter}
	target.Spec.Versions[0].AdditionalPrinterColumns = []apiextensionsv1.CustomResourceColumnDefinition{{Name: "Size", Type: "integer", JSONPath: ".spec.size"}}
	target.Spec.Versions[0].Subresources = fromYAML[*apiextensionsv1.CustomResourceSubresources](t,
		"{status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}")

	published := apischema.ToCRD(imported(t, target), nil)
	target.Spec.Conversion.Strategy = apiextensionsv1.NoneConverter
	g.Expect(published).To(Equal(target))
	g.Expect(refusalOf(t, published)).To(Succeed())
}

func TestToCRDUpdates(t *testing.T) {
	for name, c := range map[string]struct {
		existing, stored, spec, want []string
		served                       []string
	}{
		"a new field":                {[]string{"v1", small}, nil, []string{"v1", large}, []string{"v1", large}, []string{"v1"}},
		"a lost field":               {[]string{"v1", large}, nil, []string{"v1", small}, []string{"v1", large}, []string{"v1"}},
		"another storage version":    {[]string{"v1", small}, nil, []string{"v2", small, "v1", small}, []string{"v1", small, "v2", small}, []string{"v2", "v1"}},
		"a version to convert":       {[]string{"v1", small}, nil, []string{"v2", renamed}, []string{"v1", small}, []string{"v1"}},
		"a version with more":        {[]string{"v1", small}, nil, []string{"v1", small, "v2", large}, []string{"v1", small}, []string{"v1"}},
		"a successor":                {[]string{"v1", small}, nil, []string{"v2", large}, []string{"v1", large, "v2", large}, []string{"v2", "v1"}},
		"a version never stored":     {[]string{"v1", small, "v2", small}, nil, []string{"v1", small}, []string{"v1", small}, []string{"v1"}},
		"a version once stored":      {[]string{"v2", small, "v1", small}, []string{"v1"}, []string{"v2", large}, []string{"v2", large, "v1", large}, []string{"v2", "v1"}},
		"an unlike one, once stored": {[]string{"v2", small, "v1", renamed}, []string{"v1"}, []string{"v2", small}, []string{"v2", small}, []string{"v2"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			existing := widgetsOf(t, c.existing...)
			existing.ResourceVersion, existing.Status.StoredVersions = "7", slices.Concat(c.stored, c.existing[:1])
			before, wanted := existing.DeepCopy(), specOf(t, c.spec...)

			got := apischema.ToCRD(wanted, existing)
			g.Expect(existing).To(Equal(before))
			g.Expect(got.ResourceVersion).To(Equal("7"))
			g.Expect(refusalOf(t, got)).To(Succeed())
			g.Expect(servedBy(got)).To(Equal(c.served))
			g.Expect(imported(t, got)).To(Equal(specOf(t, c.want...)))
			g.Expect(apischema.ToCRD(wanted, got)).To(Equal(got))
		})
	}
}

func TestToCRDLeavesAnotherKindAlone(t *testing.T) {
	existing := widgetsOf(t, "v1", small)
	existing.Spec.Names.Kind = "Gadget"
	NewWithT(t).Expect(apischema.ToCRD(specOf(t, "v1", large), existing)).To(Equal(existing))
}
