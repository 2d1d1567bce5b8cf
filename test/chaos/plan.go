package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

const (
	// roundLength is the time over which a round's faults are spread.
	roundLength = 36 * time.Second
	// opening is the first part of a round, in which the spared target is cut.
	opening = gracePeriod
	// maxSetPieces is the most faults that setPieces returns.
	maxSetPieces = 12
	// hubSide stands for the operator, the hub or the link between them, where a fault names a target.
	hubSide = "hub"
	// userSide stands there for a user who changes where a namespace is to run.
	userSide     = "user"
	actsPerRound = 5
)

// trouble is a sort of fault.
type trouble string

const (
	shortCut       trouble = "cut, shorter than the grace period"
	longCut        trouble = "cut, longer than the grace period"
	hang           trouble = "hang"
	dropConnection trouble = "dropped connections"
	failRequests   trouble = "failed requests"
	swallow        trouble = "swallowed requests"
	delay          trouble = "delayed requests"
	dropResponses  trouble = "dropped responses"
	freeze         trouble = "frozen watches"
	drain          trouble = "drain and undrain"
	kill           trouble = "kill -9 of the operator"
	restartHub     trouble = "restart of the hub"
	refuse         trouble = "credentials refused, past the grace period"
	noRoom         trouble = "no room for new pods"
	restoreHub     trouble = "restore of the hub"
	restoreTarget  trouble = "restore of a target"
)

var everydayTroubles = []trouble{shortCut, hang, dropConnection, failRequests, failRequests, swallow, delay, dropResponses, freeze}

// selection is the requests that a fault is applied to.
type selection struct {
	name  string
	match envtest.Match
}

var (
	allRequests = selection{name: "all"}
	selections  = []selection{
		allRequests,
		{"writes", envtest.Writes()},
		{"deletes", envtest.Deletes()},
		{"lists and watches", envtest.Match{Verbs: []string{"list", "watch"}}},
		{"ConfigMaps and Secrets", envtest.Match{Resources: []string{"configmaps", "secrets"}}},
		{"claims", envtest.Match{Resources: []string{"persistentvolumeclaims"}}},
	}
	hubSelections = append([]selection{
		{"Assignments", envtest.Match{Resources: []string{"assignments"}}},
		{"SyncTargets", envtest.Match{Resources: []string{"synctargets"}}},
	}, selections...)
	failureCodes = []int{http.StatusInternalServerError, http.StatusServiceUnavailable, http.StatusTooManyRequests, http.StatusGatewayTimeout}
)

// fault is one entry of a round's plan.
type fault struct {
	trouble trouble
	// side is a target's name, or hubSide.
	side          string
	start, length time.Duration
	// requests is set for a fault that applies to some, and code for one that fails them.
	requests selection
	code     int
}

func (f fault) String() string {
	text := fmt.Sprintf("%-5s %s", f.side, f.trouble)
	if f.requests.name != "" {
		text += ": " + f.requests.name
	}
	if f.code != 0 {
		text += fmt.Sprintf(", with %d", f.code)
	}
	if f.length > 0 {
		text += fmt.Sprintf(" (%s)", f.length.Round(100*time.Millisecond))
	}
	return text
}

// silences reports whether the fault can keep every request from being answered.
// Such faults on one side take turns.
func (f fault) silences() bool {
	switch f.trouble {
	case shortCut, longCut, hang, kill, restartHub, refuse:
		return true
	case failRequests, swallow, dropResponses:
		return f.requests.name == allRequests.name
	}
	return false
}

// blocksStatus reports whether the fault can keep the operator from recording a target's heartbeat.
func (f fault) blocksStatus() bool {
	write := envtest.Request{Verb: "update", Resource: "synctargets", Subresource: "status"}
	watch := envtest.Request{Verb: "watch", Resource: "synctargets"}
	return f.side == hubSide && (f.requests.match.Matches(write) || f.requests.match.Matches(watch))
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// cast gives each target its part in a round. One round's refuge, which has
// gathered the placements, is the next one's spared target.
type cast struct {
	// spared is cut for nearly its grace period, and is never due to lose anything.
	spared string
	// victim is cut past its grace period, and drained.
	victim string
	// refuge has mostly everyday faults, so that a move has somewhere to go.
	refuge string
}

func castOf(number int) cast {
	name := func(offset int) string { return targetNames[(number+offset)%len(targetNames)] }
	return cast{spared: name(0), refuge: name(1), victim: name(2)}
}

// planRound returns count faults, in the order of their start.
func planRound(random *rand.Rand, number, count int) []fault {
	parts := castOf(number)
	plan := setPieces(random, number, parts)
	for len(plan) < count {
		f := everyday(random)
		f.start = between(random, 0, roundLength-f.length)
		if !f.silences() || (!f.spoilsOpening(parts) && !slices.ContainsFunc(plan, f.collides)) {
			plan = append(plan, f)
		}
	}
	slices.SortStableFunc(plan, func(a, b fault) int { return cmp.Compare(a.start, b.start) })
	return plan
}

// spoilsOpening reports whether a silence could give the spared target a cause to
// lose something, or keep the operator from seeing that it is lost.
func (f fault) spoilsOpening(parts cast) bool {
	return f.side == parts.spared || (f.side == hubSide && f.start < opening)
}

func (f fault) collides(other fault) bool {
	return f.side == other.side && other.silences() &&
		f.start < other.start+other.length+heartbeatTimeout && other.start < f.start+f.length+heartbeatTimeout
}

// setPieces returns the faults that are too important to be left to chance.
func setPieces(random *rand.Rand, number int, parts cast) []fault {
	const pastGrace = heartbeatTimeout + gracePeriod + time.Second
	piece := func(t trouble, side string, notBefore, shortest, longest time.Duration) fault {
		length := between(random, shortest, longest)
		return fault{trouble: t, side: side, length: length, start: between(random, notBefore, roundLength-length)}
	}
	pieces := []fault{
		{trouble: shortCut, side: parts.spared, length: between(random, opening-2*time.Second, opening)},
		piece(longCut, parts.victim, 0, pastGrace, roundLength-time.Second),
		// A short drain is called off, and a long one is carried out.
		piece(drain, parts.victim, 0, time.Second, roundLength-time.Second),
		piece(kill, hubSide, opening, 0, 4*time.Second),
		// What moves to the refuge meanwhile has to wait there.
		{trouble: noRoom, side: parts.refuge, length: between(random, opening, roundLength-10*time.Second)},
	}
	if number%2 == 0 {
		pieces[0] = fault{trouble: refuse, side: parts.spared, length: pastGrace + time.Second}
	}
	for _, i := range random.Perm(len(acts))[:actsPerRound] {
		pieces = append(pieces, piece(acts[i].trouble, userSide, 0, withdrawDelay, 15*time.Second))
	}
	switch number % 3 {
	case 0:
		return append(pieces, piece(longCut, hubSide, opening, pastGrace, pastGrace+time.Second))
	case 1:
		return append(pieces, fault{trouble: restartHub, side: hubSide, start: between(random, opening, roundLength-10*time.Second)})
	}
	return append(pieces, piece(kill, hubSide, opening, 0, time.Second), piece(drain, parts.refuge, opening, time.Second, 10*time.Second))
}

func everyday(random *rand.Rand) fault {
	f := fault{
		trouble: pick(random, everydayTroubles),
		side:    pick(random, append([]string{hubSide}, targetNames...)),
		length:  between(random, 500*time.Millisecond, 5*time.Second),
	}
	from := selections
	if f.side == hubSide {
		from = hubSelections
	}
	switch f.trouble {
	case dropConnection:
		f.length = 0
	case failRequests:
		f.requests, f.code = pick(random, from), pick(random, failureCodes)
	case swallow, delay, dropResponses:
		f.requests = pick(random, from)
	case freeze:
		f.requests = pick(random, slices.DeleteFunc(slices.Clone(from), func(s selection) bool { return s.match.Verbs != nil }))
	}
	return f
}
