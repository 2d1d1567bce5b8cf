package main

import (
	"fmt"
	"slices"
	"time"
)

const (
	// loss and expiry are the shortest silences that may lose and expire a target. The
	// last answer can precede one by a probe's interval, and by the time that a probe takes.
	loss   = heartbeatTimeout - heartbeatTimeout/4 - time.Second
	expiry = loss + gracePeriod
	// noticeTime is how long a target must answer for the operator to probe it and record that.
	noticeTime = heartbeatTimeout / 2
	// recoveryTime is how long the operator may need after a fault on the hub's side.
	recoveryTime = 3 * time.Second
	// watchSkew allows for the watches of two targets delivering out of order.
	watchSkew = time.Second
	// deleteDelay is how long the longest hang and a delay can keep a delete on its way, after the hub was last read for it.
	deleteDelay = 5*time.Second + 2*requestDelay
)

// excuse is why a delete was rightful.
type excuse string

const (
	deletedByUser excuse = "original deleted"
	movedAway     excuse = "moved"
	calledOff     excuse = "move called off"
	replaced      excuse = "placed elsewhere by a user"
	omittedByUser excuse = "omitted by an Override"
)

// judgeRound judges the deletions that have been seen, each once.
func (t *truth) judgeRound() (rightful []excuse, wrongful, broken []string) {
	t.record(func() {
		for _, d := range t.round.deletions {
			if why, objection := t.judge(d); objection == "" {
				rightful = append(rightful, why)
			} else {
				wrongful = append(wrongful, fmt.Sprintf("%s was deleted on %s at %s, but %s", t.originals[d.life], d.target, d.at.Format(clock), objection))
			}
		}
		for namespace := range t.downSince {
			t.endOutage(namespace)
		}
		t.round.deletions, t.round.broken, broken = nil, nil, t.round.broken
	})
	return rightful, wrongful, broken
}

func (t *truth) judge(d deletion) (why excuse, objection string) {
	o := t.originals[d.life]
	served := t.round.served[o.namespace]
	evicted := func(target string) bool { return t.round.evicted(target, d.at) }
	switch {
	case o.deletedBy(d.at):
		return deletedByUser, ""
	case o.kind.stateful:
		return "", "it is stateful, and its original was not deleted"
	case d.running:
		return "", "it was still running"
	case t.omitted(o, d.target, d.at.Add(-deleteDelay), d.at):
		return omittedByUser, ""
	case t.round.askedToMove[o.namespace]:
		why = replaced
	case slices.Contains(served, d.target) && !evicted(d.target):
		return "", "that target was neither drained nor silent past its grace period"
	case len(served) == 0 && !slices.ContainsFunc(targetNames, evicted), len(served) > 0 && !slices.ContainsFunc(served, evicted):
		return "", "no target that had the namespace was drained or silent past its grace period, so nothing should have moved"
	case evicted(d.target):
		why = movedAway
	default:
		why = calledOff
	}
	if !slices.ContainsFunc(targetNames, func(other string) bool { return other != d.target && t.holds(other, o.namespace, d.at) }) {
		return "", "no other target had the namespace's copies"
	}
	return why, ""
}

// holds reports whether a target had a namespace's copies. Originals younger
// than the round do not count: they may be on their way to any target. Nor do those that were omitted there during it.
func (t *truth) holds(target, namespace string, at time.Time) bool {
	for _, o := range t.originals {
		if o.namespace != namespace || o.kind.runsOnce || !t.sent(o.kind) || o.bornAt.IsZero() || o.bornAt.After(t.round.began) || o.deletedBy(at) {
			continue
		}
		if !t.omitted(o, target, t.round.began, at) && !slices.ContainsFunc(t.stays[copyKey{target, o.life}], func(s span) bool { return s.touches(at.Add(-watchSkew), at.Add(watchSkew)) }) {
			return false
		}
	}
	return true
}

// evicted reports whether a target had been drained, or silent past its grace period, by then.
func (r *round) evicted(target string, by time.Time) bool {
	if at, drained := r.drainedAt[target]; drained && at.Before(by) {
		return true
	}
	var silence span
	for _, next := range r.silences[target] {
		if silence.from.IsZero() || r.ended(silence, next.from) {
			silence.from = next.from
		}
		silence.to = next.to
		if expiresAt := silence.from.Add(expiry); expiresAt.Before(silence.to) && expiresAt.Before(by) {
			return true
		}
	}
	return false
}

// ended reports whether the operator knew a silence to be over before the next
// began. If not, the two are one to it. That takes a probe, and for a target that
// may have been recorded as lost, a write to the hub.
func (r *round) ended(silence span, next time.Time) bool {
	calmFrom := silence.to
	if silence.to.Sub(silence.from) < loss {
		return next.Sub(calmFrom) >= noticeTime
	}
	for _, fault := range slices.SortedFunc(slices.Values(r.silences[hubSide]), func(a, b span) int { return a.from.Compare(b.from) }) {
		if !fault.from.Before(next) || fault.from.Sub(calmFrom) >= noticeTime {
			break
		}
		if recovered := fault.to.Add(recoveryTime); recovered.After(calmFrom) {
			calmFrom = recovered
		}
	}
	return next.Sub(calmFrom) >= noticeTime
}
