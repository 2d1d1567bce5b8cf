// Package model drives the real decisions (heartbeat, schedule, serving, retention, Overrides,
// division, locators and the ledger) through random histories of a hub, its targets and their links.
// The controllers and the runner are small stand-ins; test/envtest has the real ones.
package model

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

const defaultChecks = 1500

// TestMain makes a plain run repeatable. rapid's flags and variables still win.
func TestMain(m *testing.M) {
	for _, d := range []struct{ flag, variable, value string }{
		{"rapid.seed", "RAPID_SEED", "1"},
		{"rapid.checks", "RAPID_CHECKS", strconv.Itoa(defaultChecks)},
		{"rapid.nofailfile", "RAPID_NOFAILFILE", "true"},
	} {
		if os.Getenv(d.variable) != "" {
			continue
		}
		if err := flag.Set(d.flag, d.value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// tally counts what the histories reached.
type tally map[string]int

// mustReach keeps the properties from holding only because nothing happens.
var mustReach = []string{
	"commit: Expired", "commit: Drained", "commit: TargetDeleted", "commit: Unplaced", "commit: TargetDeselected", "commit: Surplus",
	"call-off: Expired", "call-off: Drained", "call-off: Unplaced",
	"delete: Expired", "delete: OriginalDeleted", "delete: OriginalMissing",
	"orphan: Expired", "orphan: OriginalMissing", "orphan: HubRestored", "orphan: Unassigned", "orphan: ReplacementLost",
	"adoption", "prune", "restore", "left running", "mass loss", "shared Assignment", "partly applied plan",
	"tombstone outlives its object", "cache disagrees with the hub",
	"what served serves elsewhere", "partly healthy namespace moves", "move awaits a Job", "second tenant", "restored target",
	"delete: Omitted", "orphan: Omitted", "share of zero", "replicas move",
	"placement: CannotMove", "placement: NothingSelected",
}

func TestRandomHistories(t *testing.T) {
	reached := tally{}
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, reached)
		w.populate()
		theme := themes[rapid.IntRange(0, len(themes)-1).Draw(t, "theme")]
		t.Repeat(map[string]func(*rapid.T){"step": func(*rapid.T) {
			actions[pick(w, "action", theme...)](w)
			w.noteWishes()
			w.react()
		}})
		w.converge()
		reached["history"]++
	})
	for _, what := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%7d %s", reached[what], what)
	}
	if t.Failed() || reached["history"] < defaultChecks {
		return
	}
	for _, what := range mustReach {
		if reached[what] == 0 {
			t.Errorf("no history reached %q", what)
		}
	}
}

// populate gives a history something to lose.
func (w *world) populate() {
	for _, name := range targetNames[:pick(w, "targets", 4, 3, 2, 1)] {
		w.addTarget(name)
	}
	for _, namespace := range namespaceNames {
		for _, k := range keysOf(namespace) {
			if !k.stateful() || pick(w, "stateful", false, true) {
				w.apply(k)
			}
		}
	}
	w.place(placementNames[0])
	w.noteWishes()
	w.round()
	w.round()
	w.backup = new(w.clone())
}

// react lets the system get some way, often not far, before the next action.
func (w *world) react() {
	w.probe()
	switch pick(w, "reaction", "round", "rounds", "part of a plan", "one runner", "finalizers", "none") {
	case "round":
		w.round()
	case "rounds":
		w.round()
		w.round()
		w.schedule(pick(w, "writes", 99, 1, 2, 3))
	case "part of a plan":
		w.schedule(pick(w, "writes", 1, 2, 3))
	case "one runner":
		w.sync(w.anyTarget())
	case "finalizers":
		w.finalize()
	}
}
