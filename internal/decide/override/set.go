// Package override works out what a namespace's Overrides make of an original on one target. It has no client.
package override

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Set holds the Overrides of one namespace, in the order in which they apply. It is never changed. A nil Set is empty.
type Set struct {
	overrides []compiled
}

type compiled struct {
	name string
	// locations is empty if all targets are selected.
	locations []labels.Selector
	rules     []*rule
}

// Compile prepares the Overrides of one namespace. It refuses none: a rule that admission would have refused
// fails the objects that it may be meant for, since leaving it out would change copies against its author's will.
func Compile(overrides []v1alpha1.Override) *Set {
	s := &Set{}
	for i := range overrides {
		spec, c := overrides[i].Spec.DeepCopy(), compiled{name: overrides[i].Name}
		unreadable := validateLocations(spec.LocationSelectors)
		if len(unreadable) == 0 {
			for i := range spec.LocationSelectors {
				c.locations = append(c.locations, selectorOf(&spec.LocationSelectors[i]))
			}
		}
		for index := range spec.Rules {
			c.rules = append(c.rules, compileRule(c.name, index, spec.Rules[index], unreadable))
		}
		s.overrides = append(s.overrides, c)
	}
	slices.SortFunc(s.overrides, func(a, b compiled) int { return cmp.Compare(a.name, b.name) })
	return s
}

// selectorOf selects everything for a selector that is absent or cannot be read.
func selectorOf(selector *metav1.LabelSelector) labels.Selector {
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && selector != nil {
		return parsed
	}
	return labels.Everything()
}

func (c compiled) selects(target *v1alpha1.SyncTarget) bool {
	return len(c.locations) == 0 || slices.ContainsFunc(c.locations, func(s labels.Selector) bool { return s.Matches(labels.Set(target.Labels)) })
}

// For returns the rules that select a target, with its values for their variables, or nil if there are none.
func (s *Set) For(target *v1alpha1.SyncTarget) *Rules {
	if s == nil {
		return nil
	}
	var rules []*rule
	for _, c := range s.overrides {
		if c.selects(target) {
			rules = append(rules, c.rules...)
		}
	}
	if len(rules) == 0 {
		return nil
	}
	r := &Rules{rules: rules, values: values{}}
	for _, rule := range rules {
		r.values.read(rule.variables, target)
	}
	return r
}
