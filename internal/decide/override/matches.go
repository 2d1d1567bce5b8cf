package override

import (
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Match is a rule that matches some original.
type Match struct {
	Override string
	Index    int
}

func (s *Set) all() (rules []*rule) {
	if s != nil {
		for _, c := range s.overrides {
			rules = append(rules, c.rules...)
		}
	}
	return rules
}

// Reaches reports whether any rule can match an object of a kind.
func (s *Set) Reaches(kind *translate.Kind) bool {
	return slices.ContainsFunc(s.all(), func(r *rule) bool { return Reaches(r.spec, kind) })
}

// Matches returns the rules that match an original, whichever targets they select. An images rule matches only if it rewrites an image.
func (s *Set) Matches(kind *translate.Kind, original *translate.Object) (matches []Match) {
	var earlier []*rule
	for _, r := range s.all() {
		if r.concerns(kind, original) || (len(earlier) > 0 && r.matches(kind, original) && r.rewritesAfter(earlier, kind, original)) {
			matches, earlier = append(matches, Match{r.override, r.index}), append(earlier, r)
		}
	}
	return matches
}

// rewritesAfter reports whether an images rule finds an image in what earlier rules have put there, such as a sidecar's.
func (r *rule) rewritesAfter(earlier []*rule, kind *translate.Kind, original *translate.Object) bool {
	d := newDraft(kind, original)
	for _, other := range earlier {
		_, _ = d.apply(other, samples(other.variables)) // One that fails leaves the draft as it was.
	}
	return hasImageFor(r.spec.Images, d.view)
}

// Selects reports whether the Override of a name selects a target.
func (s *Set) Selects(name string, target *v1alpha1.SyncTarget) bool {
	return s != nil && slices.ContainsFunc(s.overrides, func(c compiled) bool { return c.name == name && c.selects(target) })
}
