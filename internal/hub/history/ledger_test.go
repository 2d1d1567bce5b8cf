package history

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"
)

func TestCovers(t *testing.T) {
	ledger := Ledger{Forgotten: 10}.With(Stamp{20, 3}).With(Stamp{40, 1}).With(Stamp{20, 2})
	encoded, err := json.Marshal(ledger)
	if err != nil {
		t.Fatal(err)
	}
	var stored Ledger
	if err := json.Unmarshal(encoded, &stored); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		name, stamp string
		want        bool
	}{
		{"an early count", "20.1", true},
		{"the highest count, whatever was recorded last", Stamp{20, 3}.String(), true},
		{"a count after the backup", "20.4", false},
		{"a run that a restore lost, although a later one is known", "30.1", false},
		{"a run after the backup", "50.1", false},
		{"a stamp dropped for room", "8.2", true},
		{"a later stamp of a run that was dropped", "8.3", false},
		{"no stamp", "", false},
		{"no count", "20", false},
		{"a count of zero", "30.0", false},
		{"a negative run", "-1.1", false},
		{"a damaged stamp", "20.1x9", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := stored.Covers(tc.stamp); got != tc.want {
				t.Errorf("Covers(%q) = %t", tc.stamp, got)
			}
			if (Ledger{}).Covers(tc.stamp) {
				t.Errorf("an empty hub covers %q", tc.stamp)
			}
		})
	}
}

func TestWithLeavesTheOldLedger(t *testing.T) {
	old := Ledger{}.With(Stamp{1, 1})
	if !old.With(Stamp{1, 2}).Covers("1.2") || old.Covers("1.2") {
		t.Errorf("only the new ledger should cover the stamp; the old one is %v", old)
	}
}

func TestABackupCoversNoLaterStampOfARunThatWasDropped(t *testing.T) {
	backup := Ledger{}.With(Stamp{1000, 5})
	for run := range int64(maxRuns) {
		backup = backup.With(Stamp{2000 + run, 1})
	}
	if _, kept := backup.Counts[1000]; kept || !backup.Covers("1000.5") {
		t.Errorf("the first run should be dropped, and its stamp still covered")
	}
	later := Stamp{1000, 9000}
	if backup.Covers(later.String()) || !backup.With(later).Covers(later.String()) {
		t.Errorf("%s should be covered only once it is recorded", later)
	}
}

func TestAStampCountsTheTimeOfItsRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder := NewRecorder(nil)
		time.Sleep(time.Hour)
		stamp, _ := parseStamp(recorder.Stamp())
		if stamp.time() != time.Now().UnixMicro() {
			t.Errorf("%s is not of this moment", stamp)
		}
		time.Sleep(time.Hour)
		if again := recorder.Stamp(); again != stamp.String() {
			t.Errorf("got %s and %s with no Sync between them", stamp, again)
		}
	})
}

func TestAFullLedgerLosesNoStamp(t *testing.T) {
	var ledger Ledger
	var stamps []Stamp
	for run := range int64(maxRuns + 5) {
		stamps = append(stamps, Stamp{100 + run, 2})
	}
	// The clock of the last run was set back.
	stamps = append(stamps, Stamp{1, 2})
	for _, s := range stamps {
		ledger = ledger.With(s)
	}
	if len(ledger.Counts) != maxRuns {
		t.Errorf("the ledger holds %d runs, want %d", len(ledger.Counts), maxRuns)
	}
	for _, s := range stamps {
		if !ledger.Covers(s.String()) {
			t.Errorf("%s is no longer covered", s)
		}
	}
}
