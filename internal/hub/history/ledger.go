// Package history lets the operator tell a hub that was restored from one on
// which an original was deleted while nobody watched.
//
// Every copy is stamped with a point in the hub's history: a run of the
// operator, and a count within that run. The hub's ledger records how far each
// run has counted, and is written just after the copies are. A backup whose
// ledger covers a stamp was therefore taken after that copy's original existed.
// If the original is missing all the same, someone deleted it. A stamp that the
// ledger does not cover proves nothing, and its copy is kept.
//
// One counter would not do: after a restore it would catch up with, and vouch
// for, the copies of a target that was away at the time.
package history

import (
	"fmt"
	"maps"
)

// maxRuns bounds the ledger. Only a run that makes a copy takes a place in it.
const maxRuns = 500

// Stamp is a point in the hub's history.
type Stamp struct {
	// Run is when the run began, in microseconds since 1970.
	Run int64
	// Count rises within a run. It is at least the microseconds from the start of the run to the making of the stamp.
	Count int64
}

// time is about when the stamp was made, in microseconds since 1970.
func (s Stamp) time() int64 { return s.Run + s.Count }

// String returns the form that a copy carries.
func (s Stamp) String() string { return fmt.Sprintf("%d.%d", s.Run, s.Count) }

func parseStamp(text string) (Stamp, bool) {
	var s Stamp
	_, err := fmt.Sscanf(text, "%d.%d", &s.Run, &s.Count)
	return s, err == nil && s.Run > 0 && s.Count > 0 && s.String() == text
}

// Ledger is the hub's history.
type Ledger struct {
	// Counts holds how far each run has counted.
	Counts map[int64]int64 `json:"counts,omitempty"`
	// Forgotten is the time of the newest stamp that was dropped for room. All up to it count as covered.
	// To cover a dropped run as a whole would not do: it may still be making copies.
	Forgotten int64 `json:"forgotten,omitempty"`
}

// Covers reports whether the hub remembers the point that a copy is stamped with.
func (l Ledger) Covers(stamp string) bool {
	s, ok := parseStamp(stamp)
	return ok && l.covers(s)
}

func (l Ledger) covers(s Stamp) bool { return s.time() <= l.Forgotten || s.Count <= l.Counts[s.Run] }

// With returns a ledger that also covers s.
func (l Ledger) With(s Stamp) Ledger {
	counts := map[int64]int64{}
	maps.Copy(counts, l.Counts)
	counts[s.Run] = max(counts[s.Run], s.Count)
	l.Counts = counts
	if len(counts) > maxRuns {
		idlest := s
		for run, count := range counts {
			if last := (Stamp{run, count}); last.time() < idlest.time() {
				idlest = last
			}
		}
		// A stamp can be older than those already dropped if the clock was set back.
		l.Forgotten = max(l.Forgotten, Stamp{idlest.Run, counts[idlest.Run]}.time())
		delete(counts, idlest.Run)
	}
	return l
}
