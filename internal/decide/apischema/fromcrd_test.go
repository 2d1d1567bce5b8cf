package apischema_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/test/realcrd"
)

func TestFromCRDTakesServedVersions(t *testing.T) {
	definition := widgetsOf(t, "v1alpha1", small, "v1beta1", small, "v1", small)
	definition.Spec.Versions[0].Served = false
	NewWithT(t).Expect(imported(t, definition).Versions).To(HaveExactElements(
		And(HaveField("Name", "v1"), HaveField("Storage", true)),
		And(HaveField("Name", "v1beta1"), HaveField("Storage", false)),
	))
}

func TestFromCRDIsCanonical(t *testing.T) {
	withDefault := func(raw string) *crd {
		schema := props{Type: "object", Default: &apiextensionsv1.JSON{Raw: []byte(raw)}}
		return widgets(version("v1", schema), version("v2", schema))
	}
	a, b := withDefault(`{"a":1,"b":"<"}`), withDefault(`{ "b": "\u003c", "a": 1.0 }`)
	slices.Reverse(b.Spec.Versions)
	b.Spec.Names.Categories = []string{}
	b.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{}
	b.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter}
	NewWithT(t).Expect(imported(t, a)).To(Equal(imported(t, b)))
}

func TestFromCRDDropsDescriptionsOnlyToFit(t *testing.T) {
	g := NewWithT(t)
	described := func(length int) *crd {
		return widgets(version("v1", props{Type: "object", Properties: map[string]props{
			"description": {Type: "string", Description: strings.Repeat("z", length)},
		}}))
	}
	g.Expect(string(imported(t, described(3)).Versions[0].Schema.Raw)).To(ContainSubstring("zzz"))
	long := described(1 << 20)
	g.Expect(imported(t, long)).To(Equal(imported(t, described(0))))
	g.Expect(long).To(Equal(described(1<<20)), "the CRD may be a cache's")
}

func TestFromCRDRefuses(t *testing.T) {
	deep := props{Type: "string"}
	for range 5000 {
		inner := deep
		deep = props{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &inner}}
	}
	wide := props{Type: "object", Properties: map[string]props{}}
	for i := range 100000 {
		wide.Properties[fmt.Sprint(i)] = props{Type: "string"}
	}
	with := func(schema props) func(*crd) { return func(c *crd) { *c = *widgets(version("v1", schema)) } }
	for name, c := range map[string]struct {
		change func(*crd)
		want   types.GomegaMatcher
	}{
		"many fields":     {with(wide), MatchError(apischema.ErrTooBig)},
		"a long pattern":  {with(props{Type: "string", Pattern: strings.Repeat("a", 1<<20)}), MatchError(apischema.ErrTooBig)},
		"deep lists":      {with(deep), MatchError(apischema.ErrTooDeep)},
		"a deep default":  {with(props{Default: &apiextensionsv1.JSON{Raw: []byte(strings.Repeat("[", 500) + strings.Repeat("]", 500))}}), MatchError(apischema.ErrTooDeep)},
		"a reference":     {with(props{Ref: new("#/a")}), MatchError(ContainSubstring("not structural"))},
		"definitions":     {with(props{Definitions: map[string]props{"a": deep}}), MatchError(ContainSubstring("not structural"))},
		"no version":      {func(c *crd) { c.Spec.Versions[0].Served = false }, MatchError(ContainSubstring("serves no version"))},
		"no schema":       {func(c *crd) { c.Spec.Versions[0].Schema = nil }, MatchError(ContainSubstring("has no schema"))},
		"a version twice": {func(c *crd) { c.Spec.Versions = slices.Repeat(c.Spec.Versions, 2) }, MatchError(ContainSubstring("twice"))},
		"many versions":   {func(c *crd) { c.Spec.Versions = slices.Repeat(c.Spec.Versions, 65) }, MatchError(ContainSubstring("over 64 versions"))},
		"a long group":    {func(c *crd) { c.Spec.Group = strings.Repeat("a.", 115) + "com" }, MatchError(ContainSubstring("too long"))},
		"a bad plural":    {func(c *crd) { c.Spec.Names.Plural = "a.b" }, MatchError(ContainSubstring("plural"))},
		"no pruning":      {func(c *crd) { c.Spec.PreserveUnknownFields = true }, MatchError(ContainSubstring("preserveUnknownFields"))},
	} {
		t.Run(name, func(t *testing.T) {
			definition := widgetsOf(t, "v1", small)
			c.change(definition)
			_, err := apischema.FromCRD(definition)
			NewWithT(t).Expect(err).To(And(c.want, MatchError(ContainSubstring("widgets.example.com"))))
		})
	}
}

func TestName(t *testing.T) {
	g := NewWithT(t)
	original := specOf(t, "v1", small)
	// Hubs hold these names, so a change of the hash is a change of the API.
	g.Expect(apischema.Name(original)).To(Equal("rev-0dbcbc436bad8719.widgets.example.com"))
	g.Expect(apischema.Name(specOf(t, "v1", large))).NotTo(Equal(apischema.Name(original)))
	g.Expect(apischema.Name(specOf(t, "v2", small))).NotTo(Equal(apischema.Name(original)))

	indented, err := json.MarshalIndent(original, "", "  ")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(apischema.Name(fromYAML[spec](t, string(indented)))).To(Equal(apischema.Name(original)))
	var spaced spec
	g.Expect(json.Unmarshal(indented, &spaced)).To(Succeed())
	g.Expect(apischema.Name(spaced)).To(Equal(apischema.Name(original)))

	for _, group := range []string{"example.com", "apps", ""} {
		original.Group = group
		resource, ok := apischema.ParseName(apischema.Name(original))
		g.Expect([]any{resource, ok}).To(HaveExactElements(v1alpha1.GroupResource{Group: group, Resource: "widgets"}, true))
	}
	for _, name := range []string{"", "widgets.example.com", "rev-12.widgets.core", "rev-0123456789abcdef.widgets", "rev-0123456789abcdef..core"} {
		_, ok := apischema.ParseName(name)
		g.Expect(ok).To(BeFalse(), name)
	}
}

func TestARealCRD(t *testing.T) {
	g := NewWithT(t)
	load := func(channel realcrd.Channel) spec {
		definition, err := realcrd.HTTPRoute(t.Context(), channel)
		g.Expect(err).NotTo(HaveOccurred())
		return imported(t, definition)
	}
	standard, experimental := load(realcrd.Standard), load(realcrd.Experimental)

	published := apischema.ToCRD(standard, nil)
	g.Expect(refusalOf(t, published)).To(Succeed())
	g.Expect(apischema.Name(imported(t, published))).To(Equal(apischema.Name(standard)))

	g.Expect(apischema.Compare(experimental, standard)).To(And(HaveField("Verdict", no), HaveField("Message", HavePrefix("spec.rules[*]."))))
	g.Expect(apischema.Compare(standard, experimental)).To(And(HaveField("Verdict", maybe), HaveField("Message", ContainSubstring("rule"))))
	g.Expect(apischema.Negotiate(&standard, []spec{experimental})).To(Equal(&experimental))
	g.Expect(apischema.Negotiate(&experimental, []spec{standard})).To(BeIdenticalTo(&experimental))

	// Other bytes make the comparison walk all of it.
	reworded := standard.DeepCopy()
	reworded.Versions[0].Schema.Raw = []byte(strings.ReplaceAll(string(standard.Versions[0].Schema.Raw), `"description":"`, `"description":"So: `))
	g.Expect(apischema.Compare(standard, *reworded)).To(Equal(apischema.Result{Verdict: yes, Version: "v1"}))
}
