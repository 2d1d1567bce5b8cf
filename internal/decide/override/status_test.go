package override_test

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
)

func TestSetStatus(t *testing.T) {
	both, ohio := []*v1alpha1.SyncTarget{paris, target("ohio", nil)}, []*v1alpha1.SyncTarget{target("ohio", nil)}
	first, second, others := override.Match{Override: "eu"}, override.Match{Override: "eu", Index: 1}, override.Match{Override: "us", Index: 5}
	all := [][]override.Match{{first, second}, {first, others}, {others}, nil}
	failure := override.Failure{Object: "Service web", Target: "paris", Err: &override.Error{Override: "eu", Cause: errors.New("no")}}
	for name, c := range map[string]struct {
		findings override.Findings
		// counts are the targets, the objects, and each rule's matches.
		counts     [4]int32
		conditions []string
	}{
		"in force":          {override.Findings{Targets: both, Objects: all}, [4]int32{1, 2, 2, 1}, []string{"Ready True Ready", "Matched True Matched"}},
		"no target":         {override.Findings{Targets: ohio, Objects: all}, [4]int32{0, 2, 2, 1}, []string{"Ready True Ready", "Matched False NoTarget"}},
		"an idle rule":      {override.Findings{Targets: both, Objects: all[1:]}, [4]int32{1, 1, 1, 0}, []string{"Ready True Ready", "Matched False NothingMatched"}},
		"another's failure": {override.Findings{Failures: map[string]override.Failure{"us": failure}}, [4]int32{}, []string{"Ready True Ready", "Matched False NoTarget"}},
		"its own": {override.Findings{Targets: both, Objects: all, Failures: map[string]override.Failure{"eu": failure}}, [4]int32{1, 2, 2, 1},
			[]string{"Ready False RuleFailed", "Stalled True RuleFailed", "Matched True Matched"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			o := named(t, "eu", `{locationSelectors: [{matchLabels: {region: eu}}], rules: [{omit: true}, {omit: true}]}`)
			c.findings.Set = override.Compile([]v1alpha1.Override{o})
			c.findings.SetStatus(&o)
			g.Expect([4]int32{o.Status.Targets, o.Status.Objects, o.Status.Rules[0].Matched, o.Status.Rules[1].Matched}).To(Equal(c.counts))
			var conditions []string
			for _, condition := range o.Status.Conditions {
				conditions = append(conditions, condition.Type+" "+string(condition.Status)+" "+condition.Reason)
			}
			g.Expect(conditions).To(Equal(c.conditions))
		})
	}
}
