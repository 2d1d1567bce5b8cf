package schedule

import (
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// wish is what one placement wants for one slot. The namespace's move decides what comes of it.
type wish struct {
	of *request
	// leaves is empty if the placement wants the namespace on the target.
	leaves v1alpha1.WithdrawalReason
	// leftRunning is true if the SyncTarget is being deleted, and nothing takes its place.
	leftRunning bool
}

func (w wish) keeps() bool { return w.leaves == "" }

// choice is the outcome for one placement.
type choice struct {
	chosen, dropped []*candidate
	rejected        map[Rejection]int
	// closed is a chosen target that does not take one of the placement's new namespaces, or nil.
	closed *candidate
}

// place chooses a placement's targets, and records its wishes.
func (p *planner) place(r *request) {
	if r.failed != nil {
		// Nothing may change until the placement is mended.
		for s, a := range p.existing {
			if r.has(a) {
				p.wishes[s] = append(p.wishes[s], wish{of: r})
			}
		}
		return
	}
	r.choice = p.choose(r)
	for _, c := range r.chosen {
		if c.deleted() {
			p.leave(c, wish{of: r, leaves: v1alpha1.WithdrawalTargetDeleted, leftRunning: true})
		} else {
			p.keep(r, c)
		}
	}
	for _, c := range r.dropped {
		switch {
		case c.cause.leaves():
			p.leave(c, wish{of: r, leaves: c.cause.reason})
		case c.has(failingBack):
			// The better target is no standby any more, as when another namespace has finished the move.
			p.leave(c, wish{of: r, leaves: v1alpha1.WithdrawalFailback})
		default:
			p.leave(c, wish{of: r, leaves: v1alpha1.WithdrawalSurplus})
		}
	}
}

func (p *planner) choose(r *request) choice {
	candidates, rejected := p.candidates(r)
	ch := choice{rejected: rejected}
	firstChoice := !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.rank != rankFresh || c.remembered || c.locators > 0 })
	if firstChoice && !r.all() && slices.ContainsFunc(r.located, func(t *target) bool { return r.selected[t.ref] && p.connecting(t) }) {
		return ch
	}
	var spare []*candidate
	for i := range candidates {
		c := candidates[i]
		room := len(ch.chosen) < r.count()
		if r.all() {
			room = c.rank != rankLeaving || !slices.ContainsFunc(ch.chosen, canStandIn)
		}
		if room && c.rank != rankLeft {
			ch.chosen = append(ch.chosen, c)
			spreadFrom(c, candidates[i+1:])
		} else if spare = append(spare, c); len(c.assignments) > 0 {
			ch.dropped = append(ch.dropped, c)
		}
	}
	p.failBack(r, &ch, spare)
	return ch
}

// canStandIn reports whether a chosen target could stand in for another.
func canStandIn(c *candidate) bool {
	return c.rank != rankLeaving && c.target.healthy() && !c.deleted()
}

// keep records the wish to have every namespace of the placement on a chosen target.
func (p *planner) keep(r *request, c *candidate) {
	if len(r.namespaces) == 0 {
		// Placements that come before their namespaces would otherwise all choose the same target.
		c.target.load++
	}
	// State on a target gives no right to use it.
	mayUse := r.selected[c.ref] || (len(c.assignments) > 0 && slices.Contains(r.located, c.target))
	for _, ns := range r.namespaces {
		s := slot{ns, c.ref}
		switch a := p.existing[s]; {
		case a != nil && r.has(a):
		case !mayUse:
			continue
		case a != nil || len(p.wishes[s]) > 0:
		case c.target.closed() != "":
			r.closed = c
			continue
		default:
			c.target.load++
		}
		p.wishes[s] = append(p.wishes[s], wish{of: r})
	}
}

func (p *planner) leave(c *candidate, w wish) {
	for _, a := range c.assignments {
		p.wishes[slotOf(a)] = append(p.wishes[slotOf(a)], w)
	}
}
