package schedule

import (
	"cmp"
	"slices"
)

// merit is how a target stands by a placement's spreadBy and prefer.
type merit struct {
	// value is that of the label to spread by, if labelled is true.
	value    string
	labelled bool
	// adds is true while no chosen target has that value.
	adds bool
	// tier is the index of the first of prefer that selects the target, or else their number.
	tier int
}

func (m merit) compare(o merit) int {
	return cmp.Or(first(m.adds, o.adds), cmp.Compare(m.tier, o.tier))
}

func (p *planner) resolvePreferences(r *request) (failed *problem) {
	r.preferred, failed = parseSelectors("spec.scheduling.prefer[%d]", r.Spec.Scheduling.Prefer)
	return failed
}

// meritOf rates a target, which is nil if the SyncTarget is gone.
func (r *request) meritOf(t *target) merit {
	m := merit{tier: len(r.preferred)}
	if t == nil {
		return m
	}
	if i := firstMatch(r.preferred, t); i >= 0 {
		m.tier = i
	}
	m.value, m.labelled = t.Labels[r.Spec.Scheduling.SpreadBy]
	m.adds = m.labelled
	return m
}

// spreadFrom sorts the remaining candidates again, now that a chosen one has its value.
func spreadFrom(chosen *candidate, rest []*candidate) {
	if !chosen.merit.adds {
		return
	}
	changed := false
	for _, c := range rest {
		if c.merit.adds && c.merit.value == chosen.merit.value {
			c.merit.adds, changed = false, true
		}
	}
	if changed {
		slices.SortFunc(rest, (*candidate).compare)
	}
}

// spread counts the chosen targets that have each value.
type spread map[string]int

func spreadOf(chosen []*candidate) spread {
	s := spread{}
	for _, c := range chosen {
		if c.merit.labelled {
			s[c.merit.value]++
		}
	}
	return s
}

// gain returns by how much the number of values changes if one target takes the place of a chosen one.
func (s spread) gain(out, in merit) int {
	if out.labelled && in.labelled && out.value == in.value {
		return 0
	}
	gain := 0
	if in.labelled && s[in.value] == 0 {
		gain++
	}
	if out.labelled && s[out.value] == 1 {
		gain--
	}
	return gain
}
