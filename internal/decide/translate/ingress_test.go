package translate_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func TestDivertIngress(t *testing.T) {
	const (
		ours, legacy = v1alpha1.IngressClass, "kubernetes.io/ingress.class"
		byHub        = `managedFields: [{fieldsV1: {"f:spec": {}}}]`
		stored       = `{metadata: {annotations: {` + legacy + `: ` + ours + `, ` + v1alpha1.IngressClassAnnotation +
			`: '{"ingressClassName": "a", "annotation": "a"}'}}, spec: {ingressClassName: ` + ours + `}}`
	)
	type classes [2]string // The field, and the annotation.
	classesOf := func(o *translate.Object) classes {
		return classes{nested.At[string](o.Object, "spec", "ingressClassName"), translate.Annotation(o, legacy)}
	}
	for name, tc := range map[string]struct {
		old, written    string
		onHub, onTarget classes
	}{
		"no class":          {"", `{spec: {}}`, classes{ours}, classes{}},
		"the user's":        {"", `{spec: {ingressClassName: a}}`, classes{ours}, classes{"a"}},
		"the hub's default": {"", `{metadata: {` + byHub + `}, spec: {ingressClassName: a}}`, classes{ours}, classes{}},
		"the annotation":    {"", `{metadata: {annotations: {` + legacy + `: a}}, spec: {}}`, classes{ours, ours}, classes{"", "a"}},
		"two that differ":   {"", `{metadata: {annotations: {` + legacy + `: b}}, spec: {ingressClassName: a}}`, classes{"a", "b"}, classes{"a", "b"}},
		"an invalid one":    {"", `{spec: {ingressClassName: A_}}`, classes{"A_"}, classes{"A_"}},
		"a restored one":    {"", stored, classes{ours, ours}, classes{"a", "a"}},
		"another edit":      {stored, stored, classes{ours, ours}, classes{"a", "a"}},
		"a lost record":     {stored, `{spec: {ingressClassName: ` + ours + `}}`, classes{ours}, classes{"a"}},
		"a change":          {stored, `{spec: {ingressClassName: b}}`, classes{ours}, classes{"b"}},
		"a removal":         {stored, `{spec: {}}`, classes{ours}, classes{}},
		"one kept on the hub": {
			stored, `{metadata: {annotations: {` + legacy + `: ` + ours + `, ` + v1alpha1.SendAnnotation + `: "false"}}, spec: {ingressClassName: ` + ours + `}}`,
			classes{"a", "a"}, classes{"a", "a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, ingress := NewWithT(t), object(t, tc.written)
			var old *translate.Object
			if tc.old != "" {
				old = object(t, tc.old)
			}
			translate.DivertIngress(old, ingress)
			g.Expect(classesOf(ingress)).To(Equal(tc.onHub))
			want, err := kindNamed("Ingress").Down(ingress, destination)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(classesOf(want.Manifest(translate.Origin{}, nil))).To(Equal(tc.onTarget))
		})
	}
}

func TestRestoreIngress(t *testing.T) {
	for _, written := range []string{
		`{metadata: {annotations: {note: kept}}, spec: {}}`,
		`{metadata: {annotations: {note: kept}}, spec: {ingressClassName: a}}`,
		`{metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {}}`,
	} {
		ingress := object(t, written)
		translate.DivertIngress(nil, ingress)
		translate.RestoreIngress(ingress)
		NewWithT(t).Expect(ingress).To(Equal(object(t, written)))
	}
}
