package schedule

import (
	"cmp"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
)

// rank orders the targets that a placement could have, the best first.
type rank int

const (
	// rankServing has the placement, and no cause to lose it.
	rankServing rank = iota
	// rankPinned has a cause to lose the placement, and keeps it all the same, for instance because it holds state.
	rankPinned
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
	exit        retention.Exit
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

// arriving reports whether the target is the new side of a move for any of the namespaces.
func (c *candidate) arriving() bool {
	return c.rank == rankFresh || c.has(func(a *v1alpha1.Assignment) bool { return a.Spec.Standby })
}

// mustLeave reports whether the target has a cause of its own to lose the placement.
func (c *candidate) mustLeave() bool {
	return c.verdict(retention.ReplacementPending).Action() == retention.Withdraw
}

// available reports whether every one of n namespaces is available on the target.
func (c *candidate) available(n int) bool {
	return c.target.healthy() && len(c.assignments) == n &&
		!c.has(func(a *v1alpha1.Assignment) bool { return a.Status.State != v1alpha1.AssignmentAvailable })
}

// verdict asks package retention what would become of the placement's copies here.
func (c *candidate) verdict(replacement retention.Replacement) retention.Verdict {
	exit := c.exit
	exit.Replacement = replacement
	return retention.Forecast(retention.Facts{Exit: exit})
}

func (c *candidate) compare(o *candidate) int {
	if c.rank != o.rank {
		return cmp.Compare(c.rank, o.rank)
	}
	if c.rank == rankFresh {
		return cmp.Or(cmp.Compare(o.locators, c.locators), first(c.remembered, o.remembered),
			cmp.Compare(c.target.load, o.target.load), compareRefs(c.ref, o.ref))
	}
	withdrawing := func(a *v1alpha1.Assignment) bool { return a.Spec.Withdrawal != nil }
	primary := func(a *v1alpha1.Assignment) bool { return a.Spec.Primary }
	return cmp.Or(first(!c.standby(), !o.standby()), first(!c.has(withdrawing), !o.has(withdrawing)),
		first(c.target.healthy(), o.target.healthy()), first(c.exit.HoldsState, o.exit.HoldsState),
		first(c.has(primary), o.has(primary)), compareRefs(c.ref, o.ref))
}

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
		c.rankEvicted(r)
		all = append(all, c)
		if c.rank == rankLeaving && !r.all() {
			needs = slices.Concat(needs, p.inUse(r, c))
		}
		if c.rank == rankLeft {
			rejected[cmp.Or(c.target.closed(), StillWithdrawing)]++
		}
	}
	for _, t := range r.located {
		if current[t.ref] != nil {
			continue
		}
		c := &candidate{ref: t.ref, target: t, rank: rankFresh, exit: p.exit(r, t)}
		why := t.ineligible(needs)
		for _, ns := range r.namespaces {
			// The Assignment may be that of a workspace which the namespace has just left.
			assigned := slices.ContainsFunc(p.byNamespace[ns], func(a *v1alpha1.Assignment) bool { return a.Spec.TargetRef == t.ref })
			if a := p.existing[slot{ns, t.ref}]; a != nil && a.Committed() {
				why = cmp.Or(why, StillWithdrawing)
			}
			if assigned || len(p.intents[slot{ns, t.ref}]) > 0 || slices.Contains(t.Status.Orphans.Namespaces, ns) {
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
		c.remembered = slices.ContainsFunc(r.Status.Targets, func(ct v1alpha1.ChosenTarget) bool { return ct.TargetReference == t.ref })
		all = append(all, c)
	}
	slices.SortFunc(all, (*candidate).compare)
	return all, rejected
}

// inUse returns the resources that a placement runs on a target. A replacement
// that lacked one would count as available with that part of the work missing.
func (p *planner) inUse(r *request, c *candidate) []v1alpha1.GroupResource {
	if c.target == nil {
		return nil
	}
	var used []v1alpha1.GroupResource
	for _, synced := range c.target.Status.SyncedResources {
		if synced.State == v1alpha1.ResourceAccepted && slices.ContainsFunc(r.namespaces, func(ns string) bool { return p.HasOriginal(ns, synced.GroupResource) }) {
			used = append(used, synced.GroupResource)
		}
	}
	return used
}

// current returns the targets that have the placement: by an Assignment, or by
// state that was left there when an Assignment ended.
func (p *planner) current(r *request) map[v1alpha1.TargetReference]*candidate {
	current := map[v1alpha1.TargetReference]*candidate{}
	get := func(ref v1alpha1.TargetReference) *candidate {
		if current[ref] == nil {
			current[ref] = &candidate{ref: ref, target: p.targets[ref], exit: p.exit(r, p.targets[ref])}
		}
		return current[ref]
	}
	stays := r.Spec.StatefulPolicy != v1alpha1.StatefulRecreate && len(r.namespaces) > 0
	for _, ns := range r.namespaces {
		for _, a := range p.byNamespace[ns] {
			switch {
			case !r.has(a):
			case p.targets[a.Spec.TargetRef] == nil || (a.Committed() && a.Spec.Withdrawal.LeaveRunning):
				if stays && !r.all() && !a.Spec.Standby && a.NamespaceTombstone() == nil && p.holdsState(a) {
					get(a.Spec.TargetRef).exit.HoldsState = true
				}
			case !a.Ending():
				c := get(a.Spec.TargetRef)
				c.assignments = append(c.assignments, a)
				p.noteState(c, a)
			case a.Committed() && a.Spec.Withdrawal.Reason != v1alpha1.WithdrawalUnplaced:
				get(a.Spec.TargetRef).rank = rankLeft
			}
		}
	}
	for _, chosen := range r.Status.Targets {
		if stays && chosen.HoldsState && p.onlyRemembered(r, chosen.TargetReference) {
			get(chosen.TargetReference).exit.HoldsState = true
		}
	}
	return current
}

// onlyRemembered reports whether only the placement's status can tell that a target holds its state,
// because the target is gone or going, or has no Assignment of the placement. Otherwise the Assignments know better.
func (p *planner) onlyRemembered(r *request, ref v1alpha1.TargetReference) bool {
	if t := p.targets[ref]; t == nil || t.DeletionTimestamp != nil {
		return true
	}
	for s, a := range p.existing {
		if s.target == ref && r.has(a) {
			return false
		}
	}
	return true
}

func (p *planner) holdsState(a *v1alpha1.Assignment) bool {
	return a.Status.HoldsState || p.HasStatefulOriginal(a.Spec.Namespace)
}

// noteState records whether an Assignment holds state. If any placement that shares it keeps state in place, this one does too.
func (p *planner) noteState(c *candidate, a *v1alpha1.Assignment) {
	if !p.holdsState(a) {
		return
	}
	c.exit.HoldsState = true
	for i := range p.Placements {
		if other := &p.Placements[i]; other.Spec.StatefulPolicy != v1alpha1.StatefulRecreate && slices.Contains(a.Spec.Placements, other.Name) {
			c.exit.StatefulPolicy = v1alpha1.StatefulStay
		}
	}
}

func (p *planner) exit(r *request, t *target) retention.Exit {
	e := retention.Exit{
		NothingSelected: len(r.selected) == 0,
		Scheduling:      r.scheduling(),
		StatefulPolicy:  r.Spec.StatefulPolicy,
		TargetDeleted:   t == nil || t.DeletionTimestamp != nil,
	}
	if t != nil {
		e.Drained, e.Heartbeat, e.Eviction, e.MassLoss = t.drained, t.heartbeat, t.Spec.EvictionPolicy, t.massLoss
		if !r.selected[t.ref] {
			e.Unwanted = v1alpha1.WithdrawalTargetDeselected
		}
	}
	return e
}

func (p *planner) rankCurrent(r *request, c *candidate) {
	if c.rank == rankLeft {
		return
	}
	switch v := c.verdict(retention.ReplacementPending); {
	case v.Action() == retention.Withdraw:
		c.rank = rankLeaving
	case c.standby() && !r.all():
		c.rank = rankStandby
	case v.Reason() == retention.Wanted || v.Reason() == retention.InGracePeriod:
		c.rank = rankServing
	default:
		c.rank = rankPinned
	}
}
