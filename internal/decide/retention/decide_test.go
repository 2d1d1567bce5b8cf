package retention

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const (
	unplaced  = v1alpha1.WithdrawalUnplaced
	lost      = v1alpha1.HeartbeatLost
	expired   = v1alpha1.HeartbeatExpired
	available = ReplacementAvailable
)

type row struct {
	name   string
	facts  Facts
	action Action
	reason Reason
}

func decideAll(t *testing.T, rows []row) {
	t.Helper()
	for _, tc := range rows {
		t.Run(tc.name, func(t *testing.T) {
			if tc.facts.Hub == HubUnknown {
				tc.facts.Hub = HubNormal // TestMissingEvidenceKeeps has the other case.
			}
			if got, want := Decide(tc.facts), rule(tc.action, tc.reason); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func exit(e Exit) Facts { return Facts{Exit: e} }

var (
	failedOver  = &v1alpha1.Withdrawal{Reason: v1alpha1.WithdrawalExpired, Replaced: true, Committed: true}
	leftRunning = &v1alpha1.Withdrawal{Reason: v1alpha1.WithdrawalTargetDeleted, LeaveRunning: true, Committed: true}
	letGo       = &v1alpha1.Withdrawal{Reason: unplaced, Committed: true}
)

func TestEachRow(t *testing.T) {
	decideAll(t, []row{
		{"all is well", Facts{}, Keep, Wanted},

		{"1 removal", Facts{Hub: HubRemoving}, Keep, Removal},

		{"2 restored with the original", Facts{Restored: true}, Adopt, HubRestored},
		{"2 restored without it", Facts{Restored: true, Original: OriginalMissing}, Orphan, HubRestored},
		{"2 empty hub", Facts{Original: OriginalUnassigned}, Orphan, Unassigned},

		{"3 deleted", Facts{Original: OriginalDeleted}, Delete, DeletedOnHub},
		{"3 deleted and stateful", Facts{Original: OriginalDeleted, Stateful: true}, Delete, DeletedOnHub},
		{"3 held by other finalizers", Facts{Original: OriginalFinalizing}, Keep, Finalizing},

		{"4 absent from a cache", Facts{Original: OriginalUncached}, Keep, NoEvidence},
		{"4 absent from a live read", Facts{Original: OriginalMissing, Survey: Survey{1, 5}}, Delete, MissingOnHub},
		{"4 not surveyed", Facts{Original: OriginalMissing}, Keep, NoEvidence},
		{"4 stateful", Facts{Original: OriginalMissing, Stateful: true}, Orphan, MissingOnHub},
		{"4 brake", Facts{Original: OriginalMissing, Survey: Survey{20, 39}}, Orphan, Brake},
		{"4 too few for the brake", Facts{Original: OriginalMissing, Survey: Survey{19, 19}}, Delete, MissingOnHub},
		{"4 only half", Facts{Original: OriginalMissing, Survey: Survey{20, 40}}, Delete, MissingOnHub},

		{"5 moved", exit(Exit{Committed: failedOver, Replacement: available}), Delete, "Expired"},
		{"5 with state", exit(Exit{Committed: failedOver, HoldsState: true, Replacement: available}), Orphan, "Expired"},
		{"5 a stateful copy is state", Facts{Stateful: true, Exit: Exit{Committed: letGo}}, Orphan, "Unplaced"},
		{"5 the replacement has gone", exit(Exit{Committed: failedOver}), Orphan, ReplacementLost},
		{"5 the replacement does not serve", exit(Exit{Committed: failedOver, Replacement: ReplacementPending}), Keep, "Expired"},
		{"5 placed nowhere", exit(Exit{Committed: letGo}), Delete, "Unplaced"},
		{"5 left running", exit(Exit{Committed: leftRunning, Replacement: available}), LeaveRunning, "TargetDeleted"},
		{"5 not committed", exit(Exit{Replacement: available}), Keep, Wanted},
	})
}

func TestOutsideTheTable(t *testing.T) {
	decideAll(t, []row{
		{"an orphan outlives its original", Facts{Copy: CopyOrphan, Original: OriginalDeleted}, Keep, Orphaned},
		{"and a withdrawal", Facts{Copy: CopyOrphan, Exit: Exit{Committed: letGo}}, Keep, Orphaned},
		{"it is adopted when its original is back", Facts{Copy: CopyOrphan}, Adopt, HubRestored},
		{"a prune removes it", Facts{Copy: CopyPruned, Stateful: true}, Delete, Pruned},
		{"a Pod that the hub took", Facts{Original: OriginalTaken}, Orphan, TakenByHub},
		{"an original that an Override omits", Facts{Original: OriginalOmitted}, Delete, Omitted},
		{"the same, with state", Facts{Original: OriginalOmitted, Stateful: true}, Orphan, Omitted},
		{"the same, after a restore", Facts{Original: OriginalOmitted, Restored: true}, Orphan, HubRestored},
		{"an original told to stay on the hub", Facts{Original: OriginalDetached}, Orphan, Detached},

		{"an immutable field", Facts{Copy: CopyImmutable}, Delete, ImmutableChanged},
		{"of a stateful copy", Facts{Copy: CopyImmutable, Stateful: true}, Keep, Wanted},
		{"of a run-once copy", Facts{Copy: CopyImmutable, RunOnce: true}, Keep, Wanted},
	})
}

func TestOrderOfRows(t *testing.T) {
	decideAll(t, []row{
		{"1 before 2", Facts{Hub: HubRemoving, Restored: true, Original: OriginalMissing}, Keep, Removal},
		{"1 before 3", Facts{Hub: HubRemoving, Original: OriginalDeleted}, Keep, Removal},
		{"1 before a prune", Facts{Hub: HubRemoving, Copy: CopyPruned}, Keep, Removal},
		{"2 before 5", Facts{Restored: true, Exit: Exit{Committed: letGo}}, Orphan, HubRestored},
		{"2 does not outlast a deletion that was seen", Facts{Restored: true, Original: OriginalDeleted}, Delete, DeletedOnHub},
		{"3 before the brake", Facts{Original: OriginalDeleted, Survey: Survey{50, 50}}, Delete, DeletedOnHub},
		{"3 before 5", Facts{Original: OriginalDeleted, Stateful: true, Exit: Exit{Committed: letGo}}, Delete, DeletedOnHub},
		{"3 before leaving running", Facts{Original: OriginalDeleted, Exit: Exit{Committed: leftRunning}}, Delete, DeletedOnHub},
		{"4 before 5", Facts{Original: OriginalMissing, Survey: Survey{50, 50}, Exit: Exit{Committed: letGo}}, Orphan, Brake},
	})
}

// vary returns each of facts with each of values.
func vary[T any](facts []Facts, set func(*Facts, T), values ...T) []Facts {
	var varied []Facts
	for _, f := range facts {
		for _, v := range values {
			set(&f, v)
			varied = append(varied, f)
		}
	}
	return varied
}

func TestOnlyAUserDeletesAStatefulCopy(t *testing.T) {
	facts := []Facts{{Stateful: true, Survey: Survey{1, 5}}}
	facts = vary(facts, func(f *Facts, v Hub) { f.Hub = v }, HubNormal, HubRemoving, HubUnknown)
	facts = vary(facts, func(f *Facts, v bool) { f.Restored = v }, false, true)
	facts = vary(facts, func(f *Facts, v Original) { f.Original = v },
		OriginalPresent, OriginalDetached, OriginalFinalizing, OriginalDeleted, OriginalUncached, OriginalMissing, OriginalUnassigned, OriginalTaken, OriginalOmitted)
	facts = vary(facts, func(f *Facts, v Copy) { f.Copy = v }, CopyPresent, CopyImmutable, CopyOrphan, CopyPruned)
	facts = vary(facts, func(f *Facts, v Replacement) { f.Exit.Replacement = v }, ReplacementNone, ReplacementPending, available)
	facts = vary(facts, func(f *Facts, v *v1alpha1.Withdrawal) { f.Exit.Committed = v }, nil, failedOver, leftRunning, letGo)
	for _, f := range facts {
		asked := f.Copy == CopyPruned || (f.Original == OriginalDeleted && f.Copy != CopyOrphan)
		if deletes := Decide(f).Action() == Delete; deletes != (asked && f.Hub == HubNormal) {
			t.Fatalf("got %+v for %+v", Decide(f), f)
		} else if deletes && !slices.Contains(DeleteReasons(), Decide(f).Reason()) {
			t.Fatalf("DeleteReasons lacks %s", Decide(f).Reason())
		}
	}
}

// grounds are facts on which a normal hub lets an object be deleted.
var grounds = []Facts{
	{Original: OriginalDeleted},
	{Original: OriginalMissing, Survey: Survey{1, 5}},
	{Copy: CopyPruned},
	{Copy: CopyExpiredToken},
	{Copy: CopyImmutable},
	{Exit: Exit{Committed: letGo}},
}

func TestMissingEvidenceKeeps(t *testing.T) {
	for _, f := range append([]Facts{{}}, grounds...) {
		if got := Decide(f.About("web")); got != rule(Keep, NoEvidence) {
			t.Errorf("got %+v for %+v", got, f)
		}
	}
}

func TestAVerdictIsForOneObject(t *testing.T) {
	for _, f := range grounds {
		f.Hub = HubNormal
		g := NewWithT(t)
		g.Expect(Decide(f.About("web")).Deletes("web")).To(BeTrue(), "%+v", f)
		g.Expect(Decide(f.About("web")).Deletes("db")).To(BeFalse(), "another object, with %+v", f)
		g.Expect(Decide(f).Deletes("")).To(BeFalse(), "no object, with %+v", f)
		g.Expect(Forecast(f.About("web")).Deletes("web")).To(BeFalse(), "a forecast, with %+v", f)
	}
	mirrored := DecideMirrored(MirrorFacts{UID: "web", Hub: HubNormal, Deleted: true})
	NewWithT(t).Expect([]bool{mirrored.Deletes("web"), mirrored.Deletes("db")}).To(Equal([]bool{true, false}))
}
