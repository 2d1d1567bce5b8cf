package schedule_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const patience = 10 * time.Minute

func spreadByRegion(p *v1alpha1.Placement) { p.Spec.Scheduling.SpreadBy = "region" }

func failsBack(p *v1alpha1.Placement) {
	p.Spec.Scheduling.FailbackAfter = &metav1.Duration{Duration: patience}
}

// prefer gives each of the targets a tier of its own.
func prefer(targets ...string) option {
	return func(p *v1alpha1.Placement) {
		p.Spec.Scheduling.Prefer = nil
		for _, name := range targets {
			p.Spec.Scheduling.Prefer = append(p.Spec.Scheduling.Prefer, named(name))
		}
	}
}

// regionalHub has a and b in the east, c and d in the west, and e in no region.
func regionalHub(t *testing.T) *hub {
	h := newHub(t, "a", "b", "c", "d", "e")
	for name, region := range map[string]string{"a": "east", "b": "east", "c": "west", "d": "west"} {
		h.target(name).Labels["region"] = region
	}
	return h
}

// wanted names the targets that shop is on and is not leaving, as "a b".
func (h *hub) wanted() string {
	var names []string
	for _, a := range h.Assignments {
		if a.Spec.Namespace == "shop" && a.Spec.Withdrawal == nil {
			names = append(names, a.Spec.TargetRef.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestSpreadAndPreference(t *testing.T) {
	for name, tc := range map[string]struct {
		story func(*hub)
		want  string
	}{
		"neither":                        {func(h *hub) { h.start(count(2)) }, "a b"},
		"spread":                         {func(h *hub) { h.start(count(2), spreadByRegion) }, "a c"},
		"more targets than values":       {func(h *hub) { h.start(count(3), spreadByRegion) }, "a b c"},
		"no label adds no value":         {func(h *hub) { h.start(count(2), spreadByRegion, prefer("e")) }, "a c"},
		"tiers in order":                 {func(h *hub) { h.start(count(2), prefer("e", "c", "a")) }, "c e"},
		"spread comes before preference": {func(h *hub) { h.start(count(2), spreadByRegion, prefer("b", "a", "d")) }, "b d"},
		"preference comes before load":   {func(h *hub) { h.addNamespace("blog"); h.place("q", of("blog"), on("d")); h.run(); h.start(prefer("d")) }, "d"},
		"an orphan comes before both": {func(h *hub) {
			h.target("e").Status.Orphans.Namespaces = []string{"shop"}
			h.start(spreadByRegion, prefer("a"))
		}, "e"},
		"one that is not eligible":     {func(h *hub) { h.cordon("d"); h.start(prefer("d", "c")) }, "c"},
		"a higher count adds a value":  {func(h *hub) { h.start(); h.start(count(2), spreadByRegion) }, "a c"},
		"a failover keeps the spread":  {func(h *hub) { h.start(count(2), spreadByRegion); h.expire("c") }, "a d"},
		"a lower count keeps it":       {func(h *hub) { h.start(count(4)); h.place("p", count(2), spreadByRegion) }, "a c"},
		"and the preferred":            {func(h *hub) { h.start(count(3)); h.place("p", count(1), prefer("c")) }, "c"},
		"targets keep what they have":  {func(h *hub) { h.start(count(2)); h.place("p", spreadByRegion, prefer("d")) }, "a b"},
		"a failback adds a value":      {func(h *hub) { h.start(count(2)); h.place("p", spreadByRegion, failsBack) }, "a c"},
		"gives up the worst tier":      {func(h *hub) { h.start(count(2)); h.place("p", prefer("d", "b"), failsBack) }, "b d"},
		"gives up no value for a tier": {func(h *hub) { h.start(count(2), spreadByRegion); h.place("p", prefer("a", "b"), failsBack) }, "a c"},
		"takes a tier within a value":  {func(h *hub) { h.start(count(2), spreadByRegion); h.place("p", prefer("d"), failsBack) }, "a d"},
		"and takes no equal":           {func(h *hub) { h.start(on("b")); h.place("p", on(), spreadByRegion, failsBack) }, "b"},
	} {
		t.Run(name, func(t *testing.T) {
			h := regionalHub(t)
			tc.story(h)
			h.wait(patience)
			h.settle()
			NewWithT(t).Expect(h.wanted()).To(Equal(tc.want))
		})
	}
}

func TestAPreferenceThatCannotBeRead(t *testing.T) {
	h := newHub(t, "a")
	h.start(func(p *v1alpha1.Placement) { p.Spec.Scheduling.Prefer = []metav1.LabelSelector{named("a"), named()} })
	h.expect()
	h.expectReady(v1alpha1.ReasonInvalidSelector, "spec.scheduling.prefer[1]")
}
