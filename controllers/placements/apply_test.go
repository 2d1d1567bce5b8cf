package placements

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestWithdrawalEvent(t *testing.T) {
	withdrawal := func(move v1alpha1.MovePhase, committed bool) *v1alpha1.Withdrawal {
		return &v1alpha1.Withdrawal{Reason: v1alpha1.WithdrawalDrained, Move: move, Committed: committed}
	}
	requested, committed := withdrawal("", false), withdrawal("", true)
	handedOver, evicting := withdrawal(v1alpha1.MoveHandedOver, false), withdrawal(v1alpha1.MoveEvicting, false)
	for name, tc := range map[string]struct {
		was, is *v1alpha1.Withdrawal
		reason  string
	}{
		"no withdrawal":       {},
		"requested":           {nil, requested, v1alpha1.ReasonWithdrawalRequested},
		"still requested":     {requested, requested, ""},
		"called off":          {requested, nil, v1alpha1.ReasonWithdrawalCalledOff},
		"handed over":         {requested, handedOver, v1alpha1.ReasonHandedOver},
		"handed over at once": {nil, handedOver, v1alpha1.ReasonHandedOver},
		"evicting":            {handedOver, evicting, ""},
		"committed":           {requested, committed, v1alpha1.ReasonWithdrawalCommitted},
		"committed at once":   {nil, withdrawal(v1alpha1.MoveHandedOver, true), v1alpha1.ReasonWithdrawalCommitted},
		"still committed":     {committed, committed, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			target := v1alpha1.TargetReference{Workspace: "root", Name: "east"}
			with := func(w *v1alpha1.Withdrawal) *v1alpha1.Assignment {
				return &v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{Namespace: "shop", TargetRef: target, Withdrawal: w}}
			}
			reason, message := withdrawalEvent(with(tc.was), with(tc.is))
			g.Expect(reason).To(Equal(tc.reason))
			if tc.reason != "" {
				g.Expect(message).To(MatchRegexp(`^Namespace shop .* target %s.* Drained\.$`, target))
			}
		})
	}
}
