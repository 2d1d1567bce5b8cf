package override

import (
	"maps"
	"slices"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Rules are those of a Set that apply on one target, in order. They are never changed. Nil has none.
type Rules struct {
	rules []*rule
	// values has only the variables that the rules use.
	values values
}

// Result is what rules make of an original.
type Result struct {
	// Content is the original itself if nothing changed. Otherwise it is a copy that shares nothing with it, and has its status
	// and metadata. Only labels and annotations can differ, and managedFields, if the original has them: see recordAuthorship.
	Content *translate.Object
	// Changed names the rules that changed something, in order.
	Changed []string
}

// Equal reports whether two have the same effect on every object.
func (r *Rules) Equal(o *Rules) bool {
	if r == nil || o == nil {
		return r == o
	}
	return maps.Equal(r.values, o.values) && slices.EqualFunc(r.rules, o.rules, func(a, b *rule) bool { return a.digest == b.digest })
}

// Concern reports whether any rule matches an original. If none does, it is neither omitted nor changed.
func (r *Rules) Concern(kind *translate.Kind, original *translate.Object) bool {
	return r != nil && slices.ContainsFunc(r.rules, func(rule *rule) bool { return rule.concerns(kind, original) })
}

// OmittedBy returns the name of the first rule that keeps an original off the target, such as "eu rule 4", or "".
func (r *Rules) OmittedBy(kind *translate.Kind, original *translate.Object) string {
	if r == nil {
		return ""
	}
	for _, rule := range r.rules {
		if rule.spec.Omit && rule.fault == nil && rule.matches(kind, original) {
			return rule.name()
		}
	}
	return ""
}

// Apply runs the rules that match an original, other than those that omit it. Its error is an *Error.
func (r *Rules) Apply(kind *translate.Kind, original *translate.Object) (Result, error) {
	if !r.Concern(kind, original) {
		return Result{Content: original}, nil
	}
	d := newDraft(kind, original)
	var changed []string
	for _, rule := range r.rules {
		if !rule.matches(kind, original) {
			continue
		}
		if did, err := d.apply(rule, r.values); err != nil {
			return Result{}, &Error{Override: rule.override, Index: rule.index, Cause: err}
		} else if did {
			changed = append(changed, rule.name())
		}
	}
	if content := d.content(); content != original {
		return Result{Content: content, Changed: changed}, nil
	}
	return Result{Content: original}, nil
}
