package schedule

import (
	"cmp"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// rank orders the targets that a placement could have, the best first.
type rank int

const (
	// rankServing has the placement, and no cause to lose it.
	rankServing rank = iota
	// rankPinned has a cause to lose the placement, and keeps it all the same, for instance because it holds state.
	rankPinned
	// rankAwaited holds state of one of the placement's namespaces, and does not have the placement.
	rankAwaited
	// rankStandby is the new side of a move, which yields if the old side recovers.
	rankStandby
	// rankFresh is eligible, and does not have the placement.
	rankFresh
	// rankLeaving keeps the placement only if nothing better exists.
	rankLeaving
	// rankLeft is past the point where leaving can be called off.
	rankLeft
)

// candidate is one target as one placement sees it.
type candidate struct {
	ref v1alpha1.TargetReference
	// target is nil if the SyncTarget is gone, and only its state is remembered.
	target *target
	// assignments are the placement's own that are not ending.
	assignments []*v1alpha1.Assignment
	rank        rank
	cause       cause
	merit       merit
	// holdsState is true if one of the placement's namespaces has state there.
	holdsState bool
	// pinned is true if that state must not start afresh elsewhere.
	pinned bool
	// locators counts the placement's namespaces that the target already has, by an Assignment or as orphans.
	locators int
	// remembered is true if the placement's status still names the target.
	remembered bool
}

func (c *candidate) has(is func(*v1alpha1.Assignment) bool) bool {
	return slices.ContainsFunc(c.assignments, is)
}

func (c *candidate) standby() bool {
	return len(c.assignments) > 0 && !c.has(func(a *v1alpha1.Assignment) bool { return !a.Spec.Standby })
}

func (c *candidate) deleted() bool { return c.target == nil || c.target.DeletionTimestamp != nil }

// available reports whether every one of n namespaces is available on the target.
func (c *candidate) available(n int) bool {
	return c.target.healthy() && len(c.assignments) == n &&
		!c.has(func(a *v1alpha1.Assignment) bool { return a.Status.State != v1alpha1.AssignmentAvailable })
}

func (c *candidate) compare(o *candidate) int {
	if c.rank != o.rank {
		return cmp.Compare(c.rank, o.rank)
	}
	if c.rank == rankAwaited {
		// The target that the placement had last has its newest state.
		return cmp.Or(first(c.remembered, o.remembered), cmp.Compare(o.locators, c.locators),
			first(c.cause == cause{}, o.cause == cause{}), first(c.target.healthy(), o.target.healthy()), compareRefs(c.ref, o.ref))
	}
	if c.rank == rankFresh {
		return cmp.Or(cmp.Compare(o.locators, c.locators), first(c.remembered, o.remembered),
			c.merit.compare(o.merit), cmp.Compare(c.target.load, o.target.load), compareRefs(c.ref, o.ref))
	}
	// The old side of a failback is the one to keep if the better target fails.
	givenUp := func(a *v1alpha1.Assignment) bool { return withdrawing(a) && !failingBack(a) }
	primary := func(a *v1alpha1.Assignment) bool { return a.Spec.Primary }
	return cmp.Or(first(!c.standby(), !o.standby()), first(!c.has(givenUp), !o.has(givenUp)),
		first(c.target.healthy(), o.target.healthy()), first(c.holdsState, o.holdsState), c.merit.compare(o.merit),
		first(!c.has(withdrawing), !o.has(withdrawing)), first(c.has(primary), o.has(primary)), compareRefs(c.ref, o.ref))
}

func withdrawing(a *v1alpha1.Assignment) bool { return a.Spec.Withdrawal != nil }

// first sorts what is true before what is false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// candidates returns the targets that the placement has or could have, the best
// first, and counts the others by reason.
func (p *planner) candidates(r *request) ([]*candidate, map[Rejection]int) {
	current := p.current(r)
	rejected := map[Rejection]int{}
	var all []*candidate
	needs := r.needs
	for _, c := range current {
		p.rankCurrent(r, c)
		c.rankDiscarded(r)
		all = append(all, c)
		if c.rank == rankLeaving && !r.all() {
			needs = slices.Concat(needs, p.inUse(c.target, r.namespaces...))
		}
		if c.rank == rankLeft {
			rejected[cmp.Or(c.target.closed(), StillWithdrawing)]++
		}
	}
	for _, t := range r.located {
		if current[t.ref] != nil {
			continue
		}
		c := &candidate{ref: t.ref, target: t, rank: rankFresh, remembered: r.remembers(t.ref)}
		why := t.ineligible(needs)
		for _, ns := range r.namespaces {
			if a := p.existing[slot{ns, t.ref}]; a != nil && a.Committed() {
				why = cmp.Or(why, StillWithdrawing)
			}
			if p.assigned(ns, t.ref) || len(p.wishes[slot{ns, t.ref}]) > 0 || slices.Contains(t.Status.Orphans.Namespaces, ns) {
				c.locators++
			}
		}
		if !r.selected[t.ref] {
			why = NotSelected
		}
		if why != "" {
			rejected[why]++
			continue
		}
		all = append(all, c)
	}
	for _, c := range all {
		c.merit = r.meritOf(c.target)
	}
	slices.SortFunc(all, (*candidate).compare)
	return all, rejected
}

// assigned reports whether a namespace has an Assignment on a target. It may be that of a workspace which the namespace has just left.
func (p *planner) assigned(namespace string, ref v1alpha1.TargetReference) bool {
	return slices.ContainsFunc(p.byNamespace[namespace], func(a *v1alpha1.Assignment) bool { return a.Spec.TargetRef == ref })
}

// inUse returns the resources that some namespaces run on a target, which may be nil. A
// replacement that lacked one would seem to serve with that part of the work missing.
func (p *planner) inUse(t *target, namespaces ...string) []v1alpha1.GroupResource {
	if t == nil {
		return nil
	}
	var used []v1alpha1.GroupResource
	for _, synced := range t.Status.SyncedResources {
		if synced.State == v1alpha1.ResourceAccepted && slices.ContainsFunc(namespaces, func(ns string) bool { return p.HasOriginal(ns, synced.GroupResource) }) {
			used = append(used, synced.GroupResource)
		}
	}
	return used
}

// current returns the targets that have the placement, and those that it has to go back to because its namespaces' state is there.
func (p *planner) current(r *request) map[v1alpha1.TargetReference]*candidate {
	current := map[v1alpha1.TargetReference]*candidate{}
	get := func(ref v1alpha1.TargetReference) *candidate {
		if current[ref] == nil {
			current[ref] = &candidate{ref: ref, target: p.targets[ref], remembered: r.remembers(ref)}
		}
		return current[ref]
	}
	for _, ns := range r.namespaces {
		for _, a := range p.byNamespace[ns] {
			switch {
			case !r.has(a) || p.targets[a.Spec.TargetRef] == nil:
			case !a.Ending():
				c := get(a.Spec.TargetRef)
				c.assignments = append(c.assignments, a)
			case a.Committed() && a.Spec.Withdrawal.Replaced && a.Spec.Withdrawal.Reason != v1alpha1.WithdrawalUnplaced:
				get(a.Spec.TargetRef).rank = rankLeft
			}
		}
	}
	for _, ns := range r.namespaces {
		for _, home := range p.stateOn(ns) {
			if current[home] == nil && (!r.stays() || r.all() || (!r.selected[home] && len(p.placedBy(ns, home)) > 0)) {
				continue
			}
			c := get(home)
			if c.holdsState = true; p.assigned(ns, home) {
				c.locators++
			}
		}
	}
	return current
}

func (p *planner) rankCurrent(r *request, c *candidate) {
	// If any placement that shares the state keeps it in place, this one does too.
	stays := r.stays() || c.has(func(a *v1alpha1.Assignment) bool {
		return slices.ContainsFunc(p.placedBy(a.Spec.Namespace, c.ref), keepsStateInPlace)
	})
	c.pinned = c.holdsState && stays
	switch c.cause = r.causeToLeave(c.target, c.pinned); {
	case c.rank == rankLeft:
	case len(c.assignments) == 0:
		c.rank = rankAwaited
	case c.cause.leaves():
		c.rank = rankLeaving
	case c.standby() && !r.all():
		c.rank = rankStandby
	case c.cause.held == "":
		c.rank = rankServing
	default:
		c.rank = rankPinned
	}
}
