package override

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// fields is a JSON object.
type fields = map[string]any

// rule is one of an Override's rules, read and checked. Its variables are not yet replaced.
type rule struct {
	override string
	index    int
	spec     v1alpha1.OverrideRule
	selector labels.Selector
	// merge and operations are the spec's patches, decoded.
	merge      fields
	operations []operation
	variables  []string
	// fault is why admission would refuse the rule, or nil.
	fault error
	// digest is the same for two rules of the same name and effect.
	digest [sha256.Size]byte
}

// compileRule takes the faults of the Override as a whole, which are also those of each rule.
func compileRule(override string, index int, spec v1alpha1.OverrideRule, shared field.ErrorList) *rule {
	r, faults := readRule(RulePath(index), spec)
	r.override, r.index, r.selector = override, index, selectorOf(spec.Match.LabelSelector)
	if faults = slices.Concat(shared, faults); len(faults) > 0 {
		r.fault = faults[0]
	}
	r.digest = sha256.Sum256(nested.Encode([]any{r.name(), spec.Match, spec.Images, spec.Omit, r.merge, r.operations, fmt.Sprint(r.fault)}))
	return r
}

func (r *rule) name() string { return RuleName(r.override, r.index) }

// onlyByName are the kinds that a rule matches only if it names them. Kubernetes' own admin and edit roles
// may not change these, and their holders could otherwise write no rule without a kind, or would evade a quota with one.
var onlyByName = []*translate.Kind{translate.Quotas, translate.LimitRanges, translate.Endpoints, translate.EndpointSlices}

// Reaches reports whether a rule can match any object of a kind.
func Reaches(rule v1alpha1.OverrideRule, kind *translate.Kind) bool {
	switch match := rule.Match; {
	case match.Group != nil && *match.Group != kind.Group:
		return false
	case match.Kind != "":
		return match.Kind == kind.Name
	}
	return !slices.Contains(onlyByName, kind) && (len(rule.Images) == 0 || kind.HasPodTemplate() || !slices.Contains(translate.Kinds, kind))
}

// matches reports whether the rule's match chooses an original.
func (r *rule) matches(kind *translate.Kind, original *translate.Object) bool {
	match := r.spec.Match
	return Reaches(r.spec, kind) && (match.Name == "" || match.Name == original.GetName()) &&
		(r.selector.Empty() || r.selector.Matches(labels.Set(original.GetLabels())))
}

// concerns is matches, but for an images rule that finds none of its prefixes in the original.
func (r *rule) concerns(kind *translate.Kind, original *translate.Object) bool {
	return r.matches(kind, original) && (len(r.spec.Images) == 0 || r.fault != nil || hasImageFor(r.spec.Images, original.Object))
}
