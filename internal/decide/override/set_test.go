package override_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
)

func TestOverridesApplyByName(t *testing.T) {
	g := NewWithT(t)
	kind, original := object(t, configMap)
	set := override.Compile([]v1alpha1.Override{
		named(t, "b", `{locationSelectors: [{matchLabels: {region: us}}, {matchLabels: {region: eu}}], rules: [{merge: {data: {a: b}}}]}`),
		named(t, "c", `{locationSelectors: [{matchLabels: {region: us}}], rules: [{match: {kind: Secret}, omit: true}, {match: {group: "", name: web}, omit: true}]}`),
		named(t, "a", `{rules: [{merge: {data: {a: a}}}, {match: {group: apps}, omit: true}]}`),
	})
	result, err := set.For(paris).Apply(kind, original)
	g.Expect(result.Changed, err).To(Equal([]string{"a rule 1", "b rule 1"}))
	g.Expect(result.Content.Object["data"]).To(HaveKeyWithValue("a", "b"))
	g.Expect(set.For(paris).OmittedBy(kind, original)).To(BeEmpty())
	g.Expect(set.For(target("ohio", map[string]string{"region": "us"})).OmittedBy(kind, original)).To(Equal("c rule 2"))
}

func TestNoRules(t *testing.T) {
	g := NewWithT(t)
	kind, original := object(t, configMap)
	elsewhere := override.Compile([]v1alpha1.Override{named(t, "us", `{locationSelectors: [{matchLabels: {region: us}}], rules: [{omit: true}]}`)})
	for _, set := range []*override.Set{nil, elsewhere} {
		rules := set.For(paris)
		g.Expect(rules).To(BeNil())
		g.Expect(rules.Equal(nil)).To(BeTrue())
		g.Expect(rules.Concern(kind, original)).To(BeFalse())
		g.Expect(rules.OmittedBy(kind, original)).To(BeEmpty())
		g.Expect(rules.Apply(kind, original)).To(HaveField("Content", BeIdenticalTo(original)))
	}
}

func TestAnUnreadableSelectorOmitsNothing(t *testing.T) {
	g := NewWithT(t)
	kind, original := object(t, configMap)
	rules := override.Compile([]v1alpha1.Override{named(t, "eu", `{locationSelectors: [{matchExpressions: [{key: a, operator: Is}]}], rules: [{omit: true}]}`)}).For(paris)
	g.Expect(rules.OmittedBy(kind, original)).To(BeEmpty())
	g.Expect(rules.Apply(kind, original)).Error().To(MatchError(ContainSubstring("spec.locationSelectors[0]")))
}

func TestEqual(t *testing.T) {
	const rule = `{merge: {data: {a: "$(target.labels.region)"}}}`
	set := override.Compile([]v1alpha1.Override{named(t, "eu", `{rules: [`+rule+`]}`)})
	for name, c := range map[string]struct {
		other *override.Rules
		want  bool
	}{
		"compiled again":     {inParis(t, rule), true},
		"other, unused ones": {set.For(target("rome", map[string]string{"region": "eu"})), true},
		"another value":      {set.For(target("paris", map[string]string{"region": "us"})), false},
		"a lost label":       {set.For(target("paris", nil)), false},
		"another patch":      {inParis(t, `{merge: {data: {b: "$(target.labels.region)"}}}`), false},
		"another match":      {inParis(t, `{match: {name: a}, merge: {data: {a: "$(target.labels.region)"}}}`), false},
		"none":               {nil, false},
	} {
		NewWithT(t).Expect(set.For(paris).Equal(c.other)).To(Equal(c.want), name)
	}
}

func TestMatches(t *testing.T) {
	set := override.Compile([]v1alpha1.Override{named(t, "eu", `{rules: [
		{match: {kind: Deployment}, merge: {spec: {template: {spec: {containers: [{name: sidecar, image: a.io/sidecar}]}}}}},
		{images: [{prefix: a.io, replacement: b.io}]}, {images: [{prefix: c.io, replacement: b.io}]},
		{omit: true}, {match: {kind: ResourceQuota}, omit: true}]}`)})
	for manifest, want := range map[string][]int{deployment: {0, 1, 3}, configMap: {3}, `{kind: ResourceQuota}`: {4}} {
		var got []int
		for _, match := range set.Matches(object(t, manifest)) {
			got = append(got, match.Index)
		}
		NewWithT(t).Expect(got).To(Equal(want), manifest)
	}
}
