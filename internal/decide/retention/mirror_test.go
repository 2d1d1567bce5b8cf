package retention

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyAUsersWishDeletesAMirroredPod(t *testing.T) {
	for name, test := range map[string]struct {
		facts MirrorFacts
		want  Verdict
	}{
		"a user":               {MirrorFacts{Deleted: true}, Verdict{Delete, MirrorDeleted}},
		"nobody":               {MirrorFacts{}, Verdict{Keep, Wanted}},
		"Holdfast":             {MirrorFacts{Deleted: true, Retired: true}, Verdict{Keep, MirrorCollected}},
		"its owner's end":      {MirrorFacts{Deleted: true, OwnerGoing: true}, Verdict{Keep, MirrorCollected}},
		"its namespace's end":  {MirrorFacts{Deleted: true, NamespaceGoing: true}, Verdict{Keep, MirrorCollected}},
		"its Assignment's end": {MirrorFacts{Deleted: true, Leaving: true}, Verdict{Keep, MirrorCollected}},
		"a hub controller":     {MirrorFacts{Deleted: true, Disrupted: true}, Verdict{Keep, MirrorCollected}},
		"a removal":            {MirrorFacts{Deleted: true, Hub: HubRemoving}, Verdict{Keep, Removal}},
		"an unreachable hub":   {MirrorFacts{Deleted: true, Hub: HubUnreachable}, Verdict{Keep, NoEvidence}},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(DecideMirrored(test.facts)).To(Equal(test.want)) })
	}
}
