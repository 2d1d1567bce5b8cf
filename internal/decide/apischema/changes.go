package apischema

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// changes are the ways in which the target alters or reads a value differently before it validates it.
// After one of them, even a check that both schemas have can pass on the hub and fail on the target.
type changes uint8

const (
	// fillsNew means that the target defaults a field that the export cannot have. All objects
	// get it alike, and no rule that compiles in the export can name it.
	fillsNew changes = 1 << iota
	// fillsKnown means that the target defaults a field that the export may leave out.
	fillsKnown
	// retypes means that a value has another CEL type on the target.
	retypes
)

// filledFields returns the sorted fields that the target may have to default.
func filledFields(p pair) (filled []string) {
	if !mayBe(p.from, objects) {
		return nil
	}
	for name, child := range p.to.Properties {
		if hasDefault(&child) && !alwaysHas(p.from, name) {
			filled = append(filled, name)
		}
	}
	slices.Sort(filled)
	return filled
}

func changesAt(p pair, filled []string) (changed changes) {
	for _, name := range filled {
		if fieldOf(p.from, name) == nil {
			changed |= fillsNew
		} else {
			changed |= fillsKnown
		}
	}
	if celType(p.from) != celType(p.to) {
		changed |= retypes
	}
	return changed
}

// celType is the same for two nodes if CEL treats their values alike.
func celType(n *node) string {
	switch format := n.ValueValidation.Format; {
	case n.Type == typeArray:
		return listTypeOf(n)
	case n.Type == typeObject && n.AdditionalProperties != nil:
		return "string map"
	case n.Type == typeString && slices.Contains([]string{"byte", "duration", "date", "date-time"}, format):
		return format
	}
	return typeName(n)
}

// rules judges the target's CEL rules, which pass only if the export has them too.
func (c *comparison) rules(p pair, changed changes) {
	if len(p.to.XValidations) == 0 || !c.spend(p, len(p.from.XValidations)+len(p.to.XValidations)) {
		return
	}
	if rule := missingRule(p.from, p.to); rule != "" {
		c.report(Undecided, p, "cannot tell whether the export's values meet the target's rule %q", shorten(rule))
	} else if changed&(fillsKnown|retypes) != 0 {
		c.report(Undecided, p, "cannot tell whether the rule %q still holds with the target's defaults and types", shorten(p.to.XValidations[0].Rule))
	}
}

// missingRule returns the first of wanted's rules that have lacks, or "".
func missingRule(have, wanted *node) string {
	type identity struct {
		rule string
		// onCreate makes a transition rule run without an old value too.
		onCreate bool
	}
	known := sets.New[identity]()
	for _, rule := range have.XValidations {
		known.Insert(identity{strings.TrimSpace(rule.Rule), ptr.Deref(rule.OptionalOldSelf, false)})
	}
	for _, rule := range wanted.XValidations {
		if !known.Has(identity{strings.TrimSpace(rule.Rule), ptr.Deref(rule.OptionalOldSelf, false)}) {
			return rule.Rule
		}
	}
	return ""
}

// defaults reports a target's enum or clause whose outcome may change once the target has added its defaults.
func (c *comparison) defaults(p pair, changed changes) {
	if changed&(fillsNew|fillsKnown) == 0 {
		return
	}
	theirs := p.to.ValueValidation
	if len(theirs.Enum) > 0 || c.anySeesDefaults(p, clausesOf(theirs)) {
		c.report(Undecided, p, "cannot tell whether the target's enum, allOf, anyOf, oneOf or not still holds once it has added its defaults")
	}
}

func (c *comparison) anySeesDefaults(p pair, clauses []clause) bool {
	return slices.ContainsFunc(clauses, func(each clause) bool { return c.seesDefaults(p, each) })
}

func (c *comparison) seesDefaults(p pair, each clause) bool {
	if p.from == nil || p.to == nil || !mayBe(p.from, objects|arrays) {
		return false
	}
	if len(each.Enum) > 0 || !c.spend(p, 1+len(p.to.Properties)) {
		return true
	}
	required := sets.New(each.Required...)
	for _, name := range filledFields(p) {
		if _, checked := each.Properties[name]; checked || required.Has(name) || each.MinProperties != nil || each.MaxProperties != nil {
			return true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(each.Properties)) {
		if c.seesDefaults(p.field(name), each.Properties[name]) {
			return true
		}
	}
	return each.Items != nil && c.seesDefaults(p.items(), *each.Items) || c.anySeesDefaults(p, clausesOf(&each.ValueValidation))
}
