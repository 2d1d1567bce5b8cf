package schedule

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// swap is a failback: a better target takes the place of a chosen one.
type swap struct {
	out, in *candidate
	// gain is how many more values of spreadBy the placement then has.
	gain int
}

func (s swap) improves() bool {
	return s.gain > 0 || (s.gain == 0 && s.in.merit.tier < s.out.merit.tier)
}

// compare puts the swap that is under way first, so that nothing better interrupts it, and then the one that improves most.
func (s swap) compare(o swap) int {
	return cmp.Or(first(!s.in.has(withdrawing), !o.in.has(withdrawing)), first(s.out.has(failingBack), o.out.has(failingBack)),
		cmp.Compare(o.gain, s.gain), cmp.Compare(s.in.merit.tier, o.in.merit.tier), cmp.Compare(o.out.merit.tier, s.out.merit.tier),
		s.in.compare(o.in), o.out.compare(s.out))
}

func failingBack(a *v1alpha1.Assignment) bool {
	return withdrawing(a) && a.Spec.Withdrawal.Reason == v1alpha1.WithdrawalFailback
}

// failBack makes one swap in a placement's choice, if one is due. spare holds the candidates that were not chosen.
//
// Until the commit, the choice still has the old side, and each plan finds the swap anew. So it
// is called off as soon as it would not be made. Every swap makes the choice strictly better, so they come to an end.
func (p *planner) failBack(r *request, ch *choice, spare []*candidate) {
	if r.Spec.Scheduling.FailbackAfter == nil || r.all() {
		return
	}
	var best *swap
	values, takers := spreadOf(ch.chosen), takers(ch, spare)
	for _, out := range ch.chosen {
		if !out.mayFailBack() {
			continue
		}
		needs := sync.OnceValue(func() []v1alpha1.GroupResource { return slices.Concat(r.needs, p.inUse(out.target, r.namespaces...)) })
		for _, in := range takers {
			s := swap{out, in, values.gain(out.merit, in.merit)}
			if s.improves() && in.target.ineligible(needs()) == "" &&
				p.passed(in.target.readySince().Add(r.Spec.Scheduling.FailbackAfter.Duration)) && (best == nil || s.compare(*best) < 0) {
				best = &s
			}
		}
	}
	if best == nil {
		return
	}
	best.out.cause = cause{reason: v1alpha1.WithdrawalFailback}
	ch.chosen[slices.Index(ch.chosen, best.out)] = best.in
	ch.dropped = append(slices.DeleteFunc(ch.dropped, func(c *candidate) bool { return c == best.in }), best.out)
}

// takers returns the targets that a placement could fail back to. While it is in any move, those are only the ones that it has started on.
func takers(ch *choice, spare []*candidate) []*candidate {
	if slices.ContainsFunc(spare, func(c *candidate) bool { return c.rank == rankAwaited }) {
		return nil // The state gate would refuse a new target.
	}
	wanted := rankFresh
	if len(ch.dropped) > 0 || slices.ContainsFunc(ch.chosen, func(c *candidate) bool { return c.rank == rankStandby || c.rank == rankFresh }) {
		wanted = rankStandby
	}
	return slices.DeleteFunc(slices.Clone(spare), func(c *candidate) bool { return c.rank != wanted || c.cause != cause{} })
}

// mayFailBack reports whether a chosen target may be left for a better one. A lost or paused one may not, since
// its CronJobs cannot be suspended, unless it had handed over before: going back would give it new Jobs that it cannot run.
func (c *candidate) mayFailBack() bool {
	handedOver := c.has(func(a *v1alpha1.Assignment) bool { return failingBack(a) && a.Move() != "" })
	return !c.pinned && (handedOver || (c.rank == rankServing && c.target.healthy() && !c.target.Spec.Paused))
}

// readySince returns when an eligible target last became both Ready and healthy.
func (t *target) readySince() (since time.Time) {
	for _, name := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionHeartbeatHealthy} {
		if changed := meta.FindStatusCondition(t.Status.Conditions, name).LastTransitionTime; changed.After(since) {
			since = changed.Time
		}
	}
	return since
}
