package schedule

import (
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
)

// intent is what one placement wants for one slot: to keep it, or to leave it for the cause in exit.
type intent struct {
	placement string
	exit      retention.Exit
	// standby is true if a new Assignment would be the new side of a move.
	standby bool
	// frozen is true if the placement cannot be resolved, so that nothing may change.
	frozen bool
}

func (c intent) isFrozen() bool { return c.frozen }

// keeps, waits and done say whether a placement wants an Assignment, is leaving it and waits for a replacement, or is ready
// to leave. They ignore the withdraw delay: it guards copies against deletion, and those stay while another placement shares the Assignment.
func (c intent) keeps() bool { return c.action() == retention.Keep }
func (c intent) waits() bool { return c.action() == retention.Withdraw }
func (c intent) done() bool  { return !c.keeps() && !c.waits() }

func (c intent) action() retention.Action {
	c.exit.DelayOver = true
	return retention.Forecast(retention.Facts{Exit: c.exit}).Action()
}

// choice is the outcome for one placement.
type choice struct {
	chosen, dropped []*candidate
	rejected        map[Rejection]int
	// closed is a chosen target that does not take one of the placement's new namespaces, or nil.
	closed *candidate
}

// place chooses a placement's targets, records its intents and writes its status.
func (p *planner) place(placement *v1alpha1.Placement) {
	r, failed := p.resolve(placement)
	if failed != nil {
		for s, a := range p.existing {
			if slices.Contains(a.Spec.Placements, placement.Name) {
				p.intents[s] = append(p.intents[s], intent{placement: placement.Name, frozen: true})
			}
		}
		setReady(placement, failed, "")
		return
	}

	ch := p.choose(r)
	for _, c := range ch.chosen {
		p.keep(r, c, &ch)
	}
	for _, c := range ch.dropped {
		exit := c.exit
		if !c.mustLeave() {
			exit.Unwanted = v1alpha1.WithdrawalSurplus
		}
		exit.Replacement = replacement(r, c, ch.chosen)
		for _, a := range c.assignments {
			p.intents[slotOf(a)] = append(p.intents[slotOf(a)], intent{placement: r.Name, exit: exit})
		}
	}
	p.report(r, ch)
}

func (p *planner) choose(r *request) choice {
	candidates, rejected := p.candidates(r)
	ch := choice{rejected: rejected}
	firstChoice := !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.rank != rankFresh || c.remembered || c.locators > 0 })
	if firstChoice && !r.all() && slices.ContainsFunc(r.located, func(t *target) bool { return r.selected[t.ref] && p.connecting(t) }) {
		return ch
	}
	for _, c := range candidates {
		room := len(ch.chosen) < r.count()
		if r.all() {
			room = c.rank != rankLeaving || !slices.ContainsFunc(ch.chosen, serves)
		}
		switch {
		case room && c.rank != rankLeft:
			ch.chosen = append(ch.chosen, c)
		case len(c.assignments) > 0:
			ch.dropped = append(ch.dropped, c)
		}
	}
	return ch
}

// serves reports whether a chosen target could stand in for another.
func serves(c *candidate) bool {
	return c.rank != rankLeaving && c.target.healthy() && c.target.DeletionTimestamp == nil
}

// keep records the intent to have every namespace of the placement on a chosen target.
func (p *planner) keep(r *request, c *candidate, ch *choice) {
	if c.target == nil {
		return
	}
	if len(r.namespaces) == 0 {
		// Placements that come before their namespaces would otherwise all choose the same target.
		c.target.load++
	}
	exit := c.exit
	exit.Replacement = retention.ReplacementNone
	for _, ns := range r.namespaces {
		s := slot{ns, c.ref}
		if p.existing[s] == nil && len(p.intents[s]) == 0 {
			if c.target.closed() != "" {
				ch.closed = c
				continue
			}
			c.target.load++
		}
		p.intents[s] = append(p.intents[s], intent{placement: r.Name, exit: exit, standby: !r.all()})
	}
}

// replacement says how far the chosen targets are ready to take over from a dropped one.
func replacement(r *request, dropped *candidate, chosen []*candidate) retention.Replacement {
	n := len(r.namespaces)
	coming := !r.all() && slices.ContainsFunc(chosen, func(c *candidate) bool { return c.arriving() && !c.available(n) })
	// A target that is dropped only because fewer are wanted has no replacement of its own. It waits for
	// the others only if it might be the only one that works, or is the old side of a move.
	surplus := !dropped.mustLeave() || (r.all() && dropped.exit.Unwanted != "")
	if surplus && (dropped.standby() || (!coming && dropped.target.healthy() && dropped.has(fallsShort))) {
		return retention.ReplacementNotNeeded
	}
	if coming || !slices.ContainsFunc(chosen, func(c *candidate) bool { return serves(c) && c.available(n) }) {
		return retention.ReplacementPending
	}
	return retention.ReplacementAvailable
}

// fallsShort reports whether a runner has seen that an Assignment is not available. On a target that is out of reach it may be working well.
func fallsShort(a *v1alpha1.Assignment) bool {
	state := a.Status.State
	return state == v1alpha1.AssignmentSyncing || state == v1alpha1.AssignmentFailing || state == v1alpha1.AssignmentPaused
}
