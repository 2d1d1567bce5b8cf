package translate_test

import (
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

var releases = translate.Custom(&apiextensionsv1.CustomResourceDefinition{
	ObjectMeta: metav1.ObjectMeta{UID: "definition"},
	Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Scope: apiextensionsv1.NamespaceScoped, Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true}},
	},
}, "v1")

func TestWhatTheTargetHasChanged(t *testing.T) {
	for name, c := range map[string]struct {
		initial, spec string
		// ours and theirs are the managers' fields within spec.
		ours, theirs, there string
		drift, sent         string
	}{
		"nothing":                       {"", `{a: 1}`, `{"f:a": {}}`, `{"f:b": {}}`, `{a: 1, b: 2}`, "", `{a: 1}`},
		"a field":                       {"", `{a: 1, b: 1}`, `{"f:b": {}}`, `{"f:a": {}}`, `{a: 2, b: 1}`, "spec.a was changed by other", `{a: 1, b: 1}`},
		"a field, by removing it":       {"", `{a: {run: x}, b: 1}`, `{"f:b": {}}`, `{"f:c": {}}`, `{b: 1}`, "spec.a.run was removed, probably by other", `{a: {run: x}, b: 1}`},
		"an empty placeholder":          {"", `{a: "", l: [], b: 1}`, `{"f:b": {}}`, `{"f:a": {}, "f:l": {}}`, `{a: x, l: [y], b: 1}`, "", `{b: 1}`},
		"a placeholder, by removing it": {"", `{a: "", b: 1}`, `{"f:b": {}}`, `{"f:c": {}}`, `{b: 1}`, "spec.a was removed, probably by other", `{a: "", b: 1}`},
		"an initial field":              {"spec.a", `{a: 1, b: 1}`, `{"f:b": {}}`, `{"f:a": {}}`, `{a: 2, b: 1}`, "", `{b: 1}`},
		"no initial field":              {"spec.a", `{a: 1, b: 1}`, `{"f:a": {}, "f:b": {}}`, `{"f:c": {}}`, `{a: 1, b: 1}`, "", `{a: 1, b: 1}`},
		"a part of one":                 {"spec.a", `{a: {p: 1, q: 1}}`, `{"f:a": {"f:q": {}}}`, `{"f:c": {}}`, `{a: {q: 1}}`, "", `{a: {q: 1}}`},
		"all the parts of one":          {"spec.a", `{a: {p: 1}}`, `{"f:a": {}}`, `{"f:c": {}}`, `{a: {}}`, "", `{a: {}}`},
		"an item's field": {"", `{l: [{name: web, image: a}]}`, `{"f:l": {'k:{"name":"web"}': {"f:name": {}}}}`, `{"f:l": {'k:{"name":"web"}': {"f:image": {}}}}`,
			`{l: [{name: web, image: b}]}`, "spec.l[name=web].image was changed by other", `{l: [{name: web, image: a}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			want, err := releases.Down(object(t, `{metadata: {annotations: {workload.kcp.io/initial-fields: "`+c.initial+`"}}, spec: `+c.spec+`}`), destination)
			g.Expect(err).NotTo(HaveOccurred())
			existing := object(t, `{spec: `+c.there+`, metadata: {managedFields: [{manager: other, fieldsV1: {"f:spec": `+c.theirs+`}},
  {manager: holdfast, operation: Apply, fieldsV1: {"f:metadata": {"f:labels": {}}, "f:spec": `+c.ours+`}}]}}`)
			existing.SetAnnotations(map[string]string{v1alpha1.OriginAnnotation: string(nested.Encode(want.Origin()))})
			translate.TrimCopy(existing)
			g.Expect(want.Drift(existing)).To(Equal(c.drift))
			g.Expect(want.Manifest(want.Origin(), existing).Object["spec"]).To(Equal(object(t, c.sent).Object))
		})
	}
}

func TestABadListOfInitialFieldsNamesItsFault(t *testing.T) {
	untidy := " .spec.absent,\r\ndata.tls\\.crt\n"
	for list, fault := range map[string]string{
		"spec.list[0].a": "a list can only be named as a whole",
		"/spec/a":        "write names with dots between",
		"spec..a":        "write names with dots between",
		"spec.list.a":    "inside a list",
		"data.tls.crt":   "put a backslash before each dot within a key",
		"metadata.name":  "only a label or an annotation",
		"status.phase":   "no field of a copy's content",
		untidy:           "",
	} {
		original := object(t, `{spec: {list: [{a: 1}]}, data: {tls.crt: x}}`)
		original.SetAnnotations(map[string]string{v1alpha1.InitialFieldsAnnotation: list})
		if _, err := releases.Down(original, destination); fault == "" {
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
		} else {
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(fault)), list)
		}
	}
}

func TestAnItemWithoutAKeyIsNoDrift(t *testing.T) {
	g := NewWithT(t)
	spec := `spec: {template: {spec: {imagePullSecrets: [{}], containers: [{name: web}]}}}`
	want, err := translate.Deployments.Down(object(t, `{`+spec+`}`), destination)
	g.Expect(err).NotTo(HaveOccurred())
	existing := object(t, `{`+spec+`, metadata: {managedFields: [{manager: holdfast, operation: Apply, fieldsV1: {"f:metadata": {},
  "f:spec": {"f:template": {"f:metadata": {}, "f:spec": {"f:containers": {}, "f:automountServiceAccountToken": {}}}}}}]}}`)
	g.Expect(want.Drift(existing)).To(BeEmpty())
}
