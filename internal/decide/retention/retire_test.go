package retention

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheNextStepOfARetirement(t *testing.T) {
	checked, staying := &Exit{Committed: letGo}, &Exit{Committed: leftRunning}
	for name, test := range map[string]struct {
		retirement Retirement
		want       RetireStep
	}{
		"deleted on the hub":       {Retirement{Original: OriginalDeleted}, Judge},
		"detached":                 {Retirement{Original: OriginalDetached, NameInUse: true}, Judge},
		"paused":                   {Retirement{Original: OriginalDeleted, Paused: true}, AwaitResume},
		"gone unseen":              {Retirement{Original: OriginalUncached}, AwaitSurvey},
		"gone unseen while paused": {Retirement{Original: OriginalUncached, Paused: true}, AwaitResume},
		"gone unseen, and counted": {Retirement{Original: OriginalUncached, Surveyed: true}, Judge},

		"an orphan":                               {Retirement{Original: OriginalDeleted, Orphan: true}, LeaveAlone},
		"an orphan in a new run's way":            {Retirement{Original: OriginalUncached, Orphan: true, NameInUse: true}, ReportNameTaken},
		"an orphan named as another target's run": {Retirement{Original: OriginalUncached, Orphan: true, NameInUse: true, Run: Run{Record: RecordedElsewhere}}, LeaveAlone},
		"an orphan of a detached original":        {Retirement{Original: OriginalDetached, Orphan: true, NameInUse: true}, LeaveAlone},
		"an orphan of a withdrawal":               {Retirement{Orphan: true, NameInUse: true, Ending: true, Exit: checked}, LeaveAlone},

		"terminating":         {Retirement{Original: OriginalDeleted, Terminating: true}, AwaitTermination},
		"hastened by a user":  {Retirement{Original: OriginalDeleted, Terminating: true, Hastened: true}, Judge},
		"hastened by the hub": {Retirement{Original: OriginalTaken, Terminating: true, Hastened: true}, AwaitTermination},

		"a withdrawal that is not checked":           {Retirement{Ending: true}, AwaitExit},
		"one that is":                                {Retirement{Ending: true, Exit: checked}, Judge},
		"one that leaves it running":                 {Retirement{Ending: true, Exit: staying, Paused: true}, LeaveAlone},
		"a deletion does not wait for the check":     {Retirement{Original: OriginalDeleted, Ending: true}, Judge},
		"a namespace that the hub is still emptying": {Retirement{Ending: true, NamespaceDeleted: true, Exit: checked}, AwaitExit},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(test.retirement.Next()).To(Equal(test.want)) })
	}
}
