package retention

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyAUsersRequestDeletesAMirroredPod(t *testing.T) {
	for name, test := range map[string]struct {
		facts MirrorFacts
		want  Verdict
	}{
		"a user":                 {MirrorFacts{Hub: HubNormal, Deleted: true}, rule(Delete, MirrorDeleted)},
		"nobody":                 {MirrorFacts{Hub: HubNormal}, rule(Keep, Wanted)},
		"Holdfast":               {MirrorFacts{Hub: HubNormal, Deleted: true, Retired: true}, rule(Keep, MirrorCollected)},
		"its owner's end":        {MirrorFacts{Hub: HubNormal, Deleted: true, OwnerGoing: true}, rule(Keep, MirrorCollected)},
		"its namespace's end":    {MirrorFacts{Hub: HubNormal, Deleted: true, NamespaceGoing: true}, rule(Keep, MirrorCollected)},
		"its Assignment's end":   {MirrorFacts{Hub: HubNormal, Deleted: true, Leaving: true}, rule(Keep, MirrorCollected)},
		"a hub controller":       {MirrorFacts{Hub: HubNormal, Deleted: true, Disrupted: true}, rule(Keep, MirrorCollected)},
		"a hub that nobody read": {MirrorFacts{Deleted: true}, rule(Keep, NoEvidence)},
		"a removal":              {MirrorFacts{Deleted: true, Hub: HubRemoving}, rule(Keep, Removal)},
		"an unreachable hub":     {MirrorFacts{Deleted: true, Hub: HubUnknown}, rule(Keep, NoEvidence)},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(DecideMirrored(test.facts)).To(Equal(test.want)) })
	}
}
