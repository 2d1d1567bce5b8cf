package order

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

func TestHowADependencyStands(t *testing.T) {
	ready, pending, failed := binding.Standing{Ready: true}, binding.Standing{}, binding.Standing{Failure: "no"}
	refused, denied := target.Failure{Message: "no"}, target.Failure{Message: "no", Unauthorized: true}
	foreign := binding.Outcome{Progress: binding.Waiting, Failure: refused, Reason: v1alpha1.FailureForeignName}
	for name, c := range map[string]struct {
		kind      *translate.Kind
		outcome   binding.Outcome
		dependent string
		seen      string
		queued    bool
		want      binding.Standing
	}{
		"current":                          {translate.ConfigMaps, binding.Outcome{Progress: binding.Current}, "9", "5", false, ready},
		"in an older version":              {translate.ConfigMaps, binding.Outcome{Progress: binding.Current}, "9", "4", false, pending},
		"changed only after its dependent": {translate.ConfigMaps, binding.Outcome{Progress: binding.Current}, "3", "4", true, ready},
		"not yet seen":                     {translate.ConfigMaps, binding.Outcome{}, "9", "", true, pending},
		"refused":                          {translate.ConfigMaps, binding.Outcome{Progress: binding.Waiting, Failure: refused}, "9", "5", true, failed},
		"refused in an older version":      {translate.ConfigMaps, binding.Outcome{Progress: binding.Waiting, Failure: refused}, "9", "4", true, pending},
		"only its status fails":            {translate.Claims, binding.Outcome{Progress: binding.Current, Failure: refused}, "9", "5", false, ready},
		"held back":                        {translate.Secrets, binding.Outcome{Progress: binding.Withheld}, "9", "5", false, ready},
		"held back, and asked for":         {translate.Secrets, binding.Outcome{Progress: binding.Withheld}, "9", "5", true, pending},
		"not wanted, until a moment ago":   {translate.NetworkPolicies, binding.Outcome{Progress: binding.Leaving}, "9", "5", true, pending},
		"a bound claim that cannot grow":   {translate.Claims, binding.Outcome{Progress: binding.Waiting, Failure: refused, Bound: "uid"}, "9", "5", false, ready},
		"a quota whose name is taken":      {translate.Quotas, foreign, "9", "5", false, ready},
		"a policy whose name is taken":     {translate.NetworkPolicies, foreign, "9", "5", false, failed},
		"a quota that does not bind yet":   {translate.Quotas, binding.Outcome{Progress: binding.Applied}, "9", "5", false, pending},
		"an optional kind without a right": {translate.Quotas, binding.Outcome{Progress: binding.Waiting, Failure: denied}, "9", "5", false, ready},
		"another kind without one":         {translate.NetworkPolicies, binding.Outcome{Progress: binding.Waiting, Failure: denied}, "9", "5", false, failed},
	} {
		entry := binding.Entry{Result: binding.Result{Outcome: c.outcome, Version: c.seen}, Queued: c.queued}
		NewWithT(t).Expect(standingOf(c.kind, entry, "5", c.dependent)).To(Equal(c.want), name)
	}
}
