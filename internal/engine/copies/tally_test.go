package copies

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestTheStateOfAnAssignment(t *testing.T) {
	with := func(p progress) tally { return tally{counts: map[progress]int32{current: 3, p: 1}} }
	failing := []v1alpha1.Failure{{Name: "web"}}
	for name, test := range map[string]struct {
		tally          tally
		ending, paused bool
		want           v1alpha1.AssignmentState
	}{
		"empty":                         {want: v1alpha1.AssignmentAvailable},
		"something is withheld":         {tally: with(withheld), want: v1alpha1.AssignmentAvailable},
		"something is leaving":          {tally: with(leaving), want: v1alpha1.AssignmentAvailable},
		"something is not ready":        {tally: with(applied), want: v1alpha1.AssignmentSyncing},
		"something waits":               {tally: with(waiting), want: v1alpha1.AssignmentSyncing},
		"a token waits":                 {tally: tally{waiting: true}, want: v1alpha1.AssignmentSyncing},
		"a cache is not filled":         {tally: tally{unread: true}, want: v1alpha1.AssignmentSyncing},
		"paused with nothing to do":     {tally: with(current), paused: true, want: v1alpha1.AssignmentAvailable},
		"paused with a write to make":   {tally: with(waiting), paused: true, want: v1alpha1.AssignmentPaused},
		"paused with a delete to make":  {tally: with(leaving), paused: true, want: v1alpha1.AssignmentPaused},
		"paused during a withdrawal":    {ending: true, paused: true, want: v1alpha1.AssignmentPaused},
		"withdrawing":                   {ending: true, want: v1alpha1.AssignmentWithdrawing},
		"a failure shows through those": {tally: tally{failures: failing}, ending: true, paused: true, want: v1alpha1.AssignmentFailing},
		"withdrawn":                     {tally: tally{withdrawn: true, failures: failing}, ending: true, want: v1alpha1.AssignmentWithdrawn},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(test.tally.state(test.ending, test.paused)).To(Equal(test.want))
		})
	}
}
