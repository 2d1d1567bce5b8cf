package apischema_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
)

func TestLosesField(t *testing.T) {
	for name, c := range map[string]struct {
		from, to []string
		path     string
	}{
		"a new field":                 {[]string{"v1", small}, []string{"v1", large}, ""},
		"a tighter check":             {[]string{"v1", small}, []string{"v1", strict}, ""},
		"a removed field":             {[]string{"v1", large}, []string{"v1", small}, "spec.tier"},
		"another type":                {[]string{"v1", small}, []string{"v1", "{type: object, properties: {size: {type: string}}}"}, "spec.size"},
		"no longer preserved":         {[]string{"v1", "{type: object, PRESERVE}"}, []string{"v1", "{type: object}"}, "spec.*"},
		"a successor with its fields": {[]string{"v1", small}, []string{"v2", large}, ""},
		"a successor without":         {[]string{"v1", small}, []string{"v2", renamed}, "spec.size"},
		"a version without objects":   {[]string{"v1", small, "v2", renamed}, []string{"v1", small}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if path, loses := apischema.LosesField(specOf(t, c.from...), specOf(t, c.to...)); path != c.path || loses != (c.path != "") {
				t.Errorf("got %q, %t; want %q", path, loses, c.path)
			}
		})
	}
}

func negotiable(t *testing.T) map[string]spec {
	return map[string]spec{
		"small": specOf(t, "v1", small), "large": specOf(t, "v1", large), "strict": specOf(t, "v1", strict), "renamed": specOf(t, "v1", renamed),
		"described": specOf(t, "v1", "{description: a, "+small[1:]),
		"both":      specOf(t, "v2", small, "v1", small), "converted": specOf(t, "v2", renamed, "v1", small),
		"v2": specOf(t, "v2", small),
	}
}

func TestNegotiate(t *testing.T) {
	specs := negotiable(t)
	for name, c := range map[string]struct {
		current string
		targets []string
		want    string
	}{
		"nothing yet":                     {"", nil, ""},
		"no healthy target":               {"small", nil, "small"},
		"the first seen":                  {"", []string{"renamed", "small"}, "renamed"},
		"of several, one that all accept": {"", []string{"large", "small"}, "small"},
		"an upgrade under way":            {"small", []string{"large", "small"}, "small"},
		"an upgrade done":                 {"small", []string{"large", "large"}, "large"},
		"a downgrade":                     {"large", []string{"small"}, "large"},
		"a stricter target":               {"small", []string{"small", "strict"}, "strict"},
		"an equivalent":                   {"described", []string{"small", "described"}, "described"},
		"targets that disagree":           {"small", []string{"large", "renamed"}, "small"},
		"storage that needs conversion":   {"small", []string{"converted"}, "small"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var current *spec
			if c.current != "" {
				current = new(specs[c.current])
			}
			var targets []spec
			for _, target := range c.targets {
				targets = append(targets, specs[target])
			}
			if got := apischema.Negotiate(current, targets); c.want == "" {
				g.Expect(got).To(BeNil())
			} else {
				g.Expect(got).To(HaveValue(Equal(specs[c.want])))
			}
		})
	}
}

func TestNegotiateSettlesAtOnce(t *testing.T) {
	specs := negotiable(t)
	for start, current := range specs {
		for first, a := range specs {
			for second, b := range specs {
				g, targets := NewWithT(t), []spec{a, b}
				names := []any{"%s with %s and %s", start, first, second}
				next := *apischema.Negotiate(&current, targets)
				_, loses := apischema.LosesField(current, next)
				g.Expect(loses).To(BeFalse(), names...)
				g.Expect(apischema.Negotiate(&next, targets)).To(BeIdenticalTo(&next), names...)
				slices.Reverse(targets)
				g.Expect(apischema.Negotiate(&current, targets)).To(Equal(&next), names...)

				initial := apischema.Negotiate(nil, targets)
				g.Expect(apischema.Negotiate(initial, targets)).To(BeIdenticalTo(initial), names...)
			}
		}
	}
}

// TestATargetChangesVersions follows the export and the hub's CRD together.
func TestATargetChangesVersions(t *testing.T) {
	type step struct {
		// target is nil while its CRD is removed.
		target []string
		// sendIn is empty for Incompatible.
		sendIn string
		served []string
	}
	v1, both := []string{"v1"}, []string{"v2", "v1"}
	for name, steps := range map[string][]step{
		"v2 is the same": {
			{[]string{"v1", small}, "v1", v1},
			{[]string{"v2", small, "v1", small}, "v2", both},
			{[]string{"v2", small}, "v2", both},
			{[]string{"v2", large}, "v2", both},
			{nil, "", both},
			{[]string{"v1", large}, "v1", v1},
		},
		"v2 has more": {
			{[]string{"v1", small}, "v1", v1},
			{[]string{"v2", large, "v1", small}, "v1", v1},
			{[]string{"v2", large}, "v2", both},
		},
		"v2 needs conversion": {
			{[]string{"v1", small}, "v1", v1},
			{[]string{"v1", small, "v2", renamed}, "v1", v1},
			{[]string{"v2", renamed, "v1", small}, "v1", v1},
			{[]string{"v2", renamed}, "", v1},
			{nil, "", v1},
			{[]string{"v1", small}, "v1", v1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var export *spec
			var hub *crd
			for i, s := range steps {
				var targets []spec
				if s.target != nil {
					targets = append(targets, specOf(t, s.target...))
				}
				export = apischema.Negotiate(export, targets)
				before := hub
				hub = apischema.ToCRD(*export, hub)
				hub.Status.StoredVersions = v1
				g.Expect(refusalOf(t, hub)).To(Succeed(), "step %d", i)
				g.Expect(servedBy(hub)).To(Equal(s.served), "step %d", i)
				if before != nil {
					path, _ := apischema.LosesField(imported(t, before), imported(t, hub))
					g.Expect(path).To(BeEmpty(), "step %d", i)
				}
				for _, target := range targets {
					got := apischema.Compare(*export, target)
					g.Expect([]any{got.Version, got.Verdict == yes}).To(HaveExactElements(s.sendIn, s.sendIn != ""), "step %d", i)
				}
			}
		})
	}
}
