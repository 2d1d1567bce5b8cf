package apischema

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// clauses judges the target's allOf, anyOf, oneOf and not. Each passes if the
// export has it too or plainly implies it. Nothing short of a solver could do more.
func (c *comparison) clauses(p pair, theirs *checks) {
	ours := p.from.ValueValidation
	undecided := func(keyword string) {
		c.report(Undecided, p, "cannot tell whether the export's values meet the target's %s", keyword)
	}
	for _, each := range c.missing(p, ours.AllOf, theirs.AllOf) {
		if !c.implies(p, each) {
			undecided("allOf")
		}
	}
	if len(theirs.AnyOf) > 0 && !c.among(p, ours.AnyOf, theirs.AnyOf) && !c.among(p, ours.OneOf, theirs.AnyOf) &&
		!slices.ContainsFunc(theirs.AnyOf, func(each clause) bool { return c.implies(p, each) }) {
		undecided("anyOf")
	}
	// oneOf must be the same in both: with one more branch a value may match two, and with one fewer it may match none.
	if len(theirs.OneOf) > 0 && !slices.Equal(c.keys(p, ours.OneOf), c.keys(p, theirs.OneOf)) {
		undecided("oneOf")
	}
	if theirs.Not != nil && c.key(p, ours.Not) != c.key(p, theirs.Not) {
		undecided("not")
	}
}

// implies reports whether every value of p.from is sure to meet a clause.
func (c *comparison) implies(p pair, each clause) bool {
	if p.from == nil {
		return true // The field is never there.
	}
	if each.AdditionalProperties != nil || len(each.XValidations) > 0 {
		return false // No API server takes these in a clause yet.
	}
	p.to = anything
	found := c.trial()
	if found.checks(p, demand{checks: &each.ValueValidation}); found.verdict != Compatible {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(each.Properties)) {
		if !c.implies(p.field(name), each.Properties[name]) {
			return false
		}
	}
	return each.Items == nil || c.implies(p.items(), *each.Items)
}

// among reports whether there are some clauses, and all of them are in others.
func (c *comparison) among(p pair, some, others []clause) bool {
	return len(some) > 0 && c.missing(p, others, some) == nil
}

// missing returns the wanted clauses that are not in have.
func (c *comparison) missing(p pair, have, wanted []clause) (absent []clause) {
	if len(wanted) == 0 {
		return nil
	}
	known := sets.New(c.keys(p, have)...)
	for _, each := range wanted {
		if !known.Has(c.key(p, each)) {
			absent = append(absent, each)
		}
	}
	return absent
}

func (c *comparison) keys(p pair, clauses []clause) []string {
	keys := make([]string, len(clauses))
	for i, each := range clauses {
		keys[i] = c.key(p, each)
	}
	slices.Sort(keys)
	return keys
}

func clausesOf(c *checks) []clause {
	all := slices.Concat(c.AllOf, c.AnyOf, c.OneOf)
	if c.Not != nil {
		all = append(all, *c.Not)
	}
	return all
}
