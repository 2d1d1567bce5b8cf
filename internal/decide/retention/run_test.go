package retention

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheNextStepOfARun(t *testing.T) {
	for name, test := range map[string]struct {
		run  Run
		want RunStep
	}{
		"nothing is known":                          {Run{}, SkipRun},
		"new":                                       {Run{StartsHere: true}, SendRun},
		"new, on a target that is being left":       {Run{Primary: true, NamespaceFound: true}, SkipRun},
		"running here":                              {Run{Record: RecordedHere, Started: true, HasCopy: true}, SendRun},
		"finished here":                             {Run{Record: RecordedHere, Finished: true, HasCopy: true}, SendRun},
		"here, and a restore lost the record":       {Run{HasCopy: true}, RecordRun},
		"finished, and its copy has gone":           {Run{Record: RecordedHere, Finished: true, NeverSent: true, StartsHere: true}, SkipRun},
		"finished before it came to the hub":        {Run{Finished: true, StartsHere: true}, SkipRun},
		"started, without a record or a copy":       {Run{Started: true, StartsHere: true, NamespaceFound: true}, LookForCopy},
		"recorded, and its create was refused":      {Run{Record: RecordedHere, NeverSent: true}, SendRun},
		"recorded, and its create is in doubt":      {Run{Record: RecordedHere, StartsHere: true, NamespaceFound: true}, LookForCopy},
		"recorded, before the target has been read": {Run{Record: RecordedHere, StartsHere: true}, AwaitNamespace},
		"another target's":                          {Run{Record: RecordedElsewhere, StartsHere: true, HasCopy: true}, SkipRun},
		"another target's, seen from the primary":   {Run{Record: RecordedElsewhere, Primary: true, StartsHere: true}, LookForTarget},
		"finished on another target":                {Run{Record: RecordedElsewhere, Primary: true, Finished: true}, SkipRun},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(test.run.Next()).To(Equal(test.want)) })
	}
}
