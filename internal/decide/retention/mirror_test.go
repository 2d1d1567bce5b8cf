package retention

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestOnlyAUsersRequestDeletesAMirroredObject(t *testing.T) {
	for name, test := range map[string]struct {
		facts MirrorFacts
		want  Verdict
	}{
		"a user":                 {MirrorFacts{Hub: HubNormal, Deleted: true}, rule(Delete, MirrorDeleted)},
		"nobody":                 {MirrorFacts{Hub: HubNormal}, rule(Keep, Wanted)},
		"Holdfast":               {MirrorFacts{Hub: HubNormal, Deleted: true, Retired: true}, rule(Keep, MirrorCollected)},
		"an uninstall":           {MirrorFacts{Hub: HubNormal, Deleted: true, Released: true}, rule(Keep, MirrorCollected)},
		"a user, long ago":       {MirrorFacts{Hub: HubNormal, Deleted: true, Lapsed: true}, rule(Keep, NoEvidence)},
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

func TestARequestToDeleteAClaimLapses(t *testing.T) {
	for name, test := range map[string]struct {
		age, grace time.Duration
		want       bool
	}{
		"after a restart, with no grace period": {time.Minute, 0, false},
		"within a long grace period":            {time.Hour, 2 * time.Hour, false},
		"after both":                            {11 * time.Minute, time.Minute, true},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(RequestLapsed(test.age, test.grace)).To(Equal(test.want)) })
	}
}
