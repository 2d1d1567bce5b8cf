package binding

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestTheStateOfAnAssignment(t *testing.T) {
	with := func(p Progress) Tally { return Tally{counts: map[Progress]int32{Current: 3, p: 1}} }
	failing := []v1alpha1.Failure{{Name: "web"}}
	for name, test := range map[string]struct {
		tally          Tally
		ending, paused bool
		want           v1alpha1.AssignmentState
	}{
		"empty":                         {want: v1alpha1.AssignmentAvailable},
		"something is withheld":         {tally: with(Withheld), want: v1alpha1.AssignmentAvailable},
		"something is leaving":          {tally: with(Leaving), want: v1alpha1.AssignmentAvailable},
		"something is not ready":        {tally: with(Applied), want: v1alpha1.AssignmentSyncing},
		"something waits":               {tally: with(Waiting), want: v1alpha1.AssignmentSyncing},
		"a token waits":                 {tally: Tally{blocked: true}, want: v1alpha1.AssignmentSyncing},
		"a cache is not filled":         {tally: Tally{Unread: true}, want: v1alpha1.AssignmentSyncing},
		"paused with nothing to do":     {tally: with(Current), paused: true, want: v1alpha1.AssignmentAvailable},
		"paused with a write to make":   {tally: with(Waiting), paused: true, want: v1alpha1.AssignmentPaused},
		"paused with a delete to make":  {tally: with(Leaving), paused: true, want: v1alpha1.AssignmentPaused},
		"paused during a withdrawal":    {ending: true, paused: true, want: v1alpha1.AssignmentPaused},
		"withdrawing":                   {ending: true, want: v1alpha1.AssignmentWithdrawing},
		"a failure shows through those": {tally: Tally{failures: failing}, ending: true, paused: true, want: v1alpha1.AssignmentFailing},
		"withdrawn":                     {tally: Tally{withdrawn: true, failures: failing}, ending: true, want: v1alpha1.AssignmentWithdrawn},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(test.tally.state(test.ending, test.paused)).To(Equal(test.want))
		})
	}
}
