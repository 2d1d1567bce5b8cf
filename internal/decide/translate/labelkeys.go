package translate

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// UnmergeLabelKeys takes out of a Pod's spec the selector expressions that an API server added for its matchLabelKeys and
// mismatchLabelKeys. A server adds them to every Pod that it creates, and refuses one that then has a key twice.
// labels are those that the Pod is to be created with. The selectors then come out as they are now.
func UnmergeLabelKeys(spec map[string]any, labels map[string]string) { unmergeAll(spec, labels, false) }

// dropMergedLabelKeys is UnmergeLabelKeys for a server that may be too old to merge them: the expressions stay, and the keys go.
func dropMergedLabelKeys(spec fields, labels map[string]string) { unmergeAll(spec, labels, true) }

func unmergeAll(spec fields, labels map[string]string, keepExpressions bool) {
	terms := nested.Items(spec, "topologySpreadConstraints")
	for _, name := range []string{"podAffinity", "podAntiAffinity"} {
		affinity := nested.At[fields](spec, "affinity", name)
		terms = append(terms, nested.Items(affinity, "requiredDuringSchedulingIgnoredDuringExecution")...)
		for _, weighted := range nested.Items(affinity, "preferredDuringSchedulingIgnoredDuringExecution") {
			terms = append(terms, nested.At[fields](weighted, "podAffinityTerm"))
		}
	}
	for _, term := range terms {
		unmerge(term, "matchLabelKeys", metav1.LabelSelectorOpIn, labels, keepExpressions)
		unmerge(term, "mismatchLabelKeys", metav1.LabelSelectorOpNotIn, labels, keepExpressions)
	}
}

func unmerge(term fields, list string, operator metav1.LabelSelectorOperator, labels map[string]string, keepExpressions bool) {
	selector := nested.At[fields](term, "labelSelector")
	for _, key := range slices.Clone(nested.At[[]any](term, list)) {
		name, _ := key.(string)
		expressions := nested.At[[]any](selector, "matchExpressions")
		i, merged := lastMerged(expressions, name, operator)
		switch value, labelled := labels[name]; {
		case i < 0 || !labelled:
			// Nothing was merged, or nothing will be.
		case merged == value && !keepExpressions:
			setList(selector, "matchExpressions", slices.Delete(expressions, i, i+1))
		default:
			// The label may have changed since. The expression is what counts, so the key goes in its place.
			setList(term, list, slices.DeleteFunc(nested.At[[]any](term, list), func(other any) bool { return other == any(name) }))
		}
	}
}

// lastMerged finds the last expression that has the form of a merged key, and returns its index, or -1, and its value.
func lastMerged(expressions []any, key string, operator metav1.LabelSelectorOperator) (int, string) {
	for i, item := range slices.Backward(expressions) {
		expression, _ := item.(fields)
		if values := nested.At[[]any](expression, "values"); expression["key"] == key && expression["operator"] == string(operator) && len(values) == 1 {
			value, _ := values[0].(string)
			return i, value
		}
	}
	return -1, ""
}

// setList leaves an empty list out, as an API server does.
func setList(in fields, name string, list []any) {
	if in[name] = list; len(list) == 0 {
		delete(in, name)
	}
}
