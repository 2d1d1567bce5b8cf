package apischema

import (
	"encoding/json"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// demand is what the target asks of a value, either in the field's own schema or in a clause: a branch of allOf, anyOf, oneOf or not.
type demand struct {
	*checks
	// typ decides which formats count. A clause has none.
	typ string
	// filled has the sorted fields that the target defaults if they are left out.
	filled []string
}

// checks records a finding if p.from may allow a value that does not meet the demand.
func (c *comparison) checks(p pair, d demand) {
	if !c.spend(p, 1+len(p.from.ValueValidation.Enum)+len(d.Enum)+len(d.Required)) {
		return
	}
	found := c.trial()
	found.enum(p, d)
	found.format(p, d)
	if mayBe(p.from, integers|fractions) {
		found.numbers(p, d)
	}
	if mayBe(p.from, texts) {
		found.lengths(p, d)
		found.pattern(p, d)
	}
	if mayBe(p.from, arrays) {
		have := p.from.ValueValidation
		found.within(p, "number of items", counts(have.MinItems, have.MaxItems), counts(d.MinItems, d.MaxItems))
	}
	if mayBe(p.from, objects) {
		found.fields(p, d)
	}
	switch {
	case found.verdict == Compatible:
	case found.verdict == Incompatible && c.narrowed(p):
		c.report(Undecided, found.where, "%s; cannot tell whether the export's own rules see to that", found.reason)
	default:
		c.report(found.verdict, found.where, "%s", found.reason)
	}
	c.clauses(p, d.checks)
}

// narrowed reports whether the export has rules or clauses here that the target
// lacks, and that may say in other words what the target demands.
func (c *comparison) narrowed(p pair) bool {
	ours, theirs := p.from.ValueValidation, p.to.ValueValidation
	return c.spend(p, len(p.from.XValidations)+len(p.to.XValidations)) && missingRule(p.to, p.from) != "" ||
		c.missing(p, clausesOf(theirs), clausesOf(ours)) != nil
}

func (c *comparison) enum(p pair, d demand) {
	if len(d.Enum) == 0 {
		return
	}
	values := valuesOf(p.from, len(d.Enum))
	if values == nil && p.from.ValueValidation.Pattern != "" {
		c.report(Undecided, p, "cannot tell whether the export's pattern allows only the values of the target's enum")
	} else if values == nil {
		c.report(Incompatible, p, "the target takes only the values of its enum, and the export has none")
	}
	allowed := sets.New[string]()
	for _, value := range d.Enum {
		allowed.Insert(c.key(p, value.Object))
	}
	for _, value := range values {
		if key := c.key(p, value); key != "" && !allowed.Has(key) {
			c.report(Incompatible, p, "the target's enum does not have %s", shorten(key))
		}
	}
}

// valuesOf returns every value that n allows, if n is an enum, a boolean or a range of at most limit integers. Otherwise it returns nil.
func valuesOf(n *node, limit int) []any {
	values := enumOf(n)
	switch {
	case values != nil || n.Nullable:
	case typesOf(n) == booleans:
		values = []any{true, false}
	case typesOf(n) == integers:
		if s := (demand{checks: n.ValueValidation, typ: n.Type}).integers(); s.max-s.min < float64(limit) {
			for i := range int64(s.max-s.min) + 1 {
				values = append(values, int64(s.min)+i)
			}
		}
	}
	return values
}

func enumOf(n *node) []any {
	var values []any
	for _, value := range n.ValueValidation.Enum {
		values = append(values, value.Object)
	}
	return values
}

// key returns a text that only equal values share, or "" once spend has stopped the comparison.
func (c *comparison) key(p pair, value any) string {
	if !c.spend(p, 1) {
		return ""
	}
	// What was decoded from JSON can be encoded.
	encoded, _ := json.Marshal(value)
	c.spend(p, len(encoded)/bytesPerStep)
	return string(encoded)
}

func (c *comparison) fields(p pair, d demand) {
	for _, name := range d.Required {
		if _, filled := slices.BinarySearch(d.filled, name); !filled && !alwaysHas(p.from, name) {
			c.report(Incompatible, p.field(name), "the target requires this field, and the export does not")
		}
	}
	if d.MinProperties == nil && d.MaxProperties == nil || !c.spend(p, len(p.from.Properties)+len(p.from.ValueValidation.Required)) {
		return
	}
	have := counts(p.from.ValueValidation.MinProperties, p.from.ValueValidation.MaxProperties)
	always, possible := sets.New(p.from.ValueValidation.Required...).Insert(d.filled...), sets.New(d.filled...)
	for name, child := range p.from.Properties {
		if possible.Insert(name); hasDefault(&child) {
			always.Insert(name)
		}
	}
	have.min = max(have.min, float64(always.Len()))
	have.max += float64(len(d.filled))
	if othersOf(p.from) == nil {
		have.max = min(have.max, float64(possible.Len()))
	}
	c.within(p, "number of fields", have, counts(d.MinProperties, d.MaxProperties))
}

// listType records a finding if the export allows a list with items that the target would refuse as duplicates.
func (c *comparison) listType(p pair, changed changes) {
	if !mayBe(p.from, arrays) || ptr.Deref(p.from.ValueValidation.MaxItems, math.MaxInt64) <= 1 {
		return
	}
	ours, theirs := listTypeOf(p.from), listTypeOf(p.to)
	switch {
	case theirs != listSet && theirs != listMap:
	case ours == listMap:
		// Items that differ in the export's keys are also distinct under a larger set of keys, and as members of a set.
		if theirs == listMap && !sets.New(p.to.XListMapKeys...).HasAll(p.from.XListMapKeys...) {
			c.report(Incompatible, p, "the list's keys are %s on the target, and %s in the export", c.quote(p, p.to.XListMapKeys), c.quote(p, p.from.XListMapKeys))
		}
	case ours != theirs:
		c.report(Incompatible, p, "the list's type is %s on the target, and %s in the export", theirs, shorten(ours))
	case changed&fillsKnown != 0:
		c.report(Undecided, p, "cannot tell whether the set's items still differ once the target has added its defaults")
	}
}

func (c *comparison) quote(p pair, value any) string { return shorten(c.key(p, value)) }

func listTypeOf(n *node) string { return ptr.Deref(n.XListType, "atomic") }
