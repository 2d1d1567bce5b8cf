package override

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// A null is how a merge deletes, and the hub stores it. But a client that writes an Override by a merge patch
// of its own, as kubectl apply and Helm do unless they work server-side, drops every null on the way.

// HasNull reports whether a rule's merge deletes by a null.
func HasNull(rule v1alpha1.OverrideRule) bool { return hasNull(rule.Merge) }

func hasNull(patch *apiextensionsv1.JSON) (found bool) {
	var value any
	if patch == nil || json.Unmarshal(patch.Raw, &value) != nil {
		return false
	}
	eachObject(value, nil, func(_ []string, object fields) bool {
		for _, item := range object {
			found = found || item == nil
		}
		return !found
	})
	return found
}

// LostNulls returns a fault for each rule whose nulls kubectl apply has dropped, as its record of the file shows.
func LostNulls(o *v1alpha1.Override) (faults field.ErrorList) {
	var file v1alpha1.Override
	if json.Unmarshal([]byte(o.Annotations[corev1.LastAppliedConfigAnnotation]), &file) != nil {
		return nil
	}
	anyNull := func(rule v1alpha1.OverrideRule) bool {
		return HasNull(rule) || slices.ContainsFunc(rule.JSONPatch, func(op v1alpha1.PatchOperation) bool { return hasNull(op.Value) })
	}
	for i := range min(len(file.Spec.Rules), len(o.Spec.Rules)) {
		if anyNull(file.Spec.Rules[i]) && !anyNull(o.Spec.Rules[i]) {
			faults = append(faults, invalid(RulePath(i),
				"kubectl apply has dropped a null from this rule: use kubectl apply --server-side, or remove the field by jsonPatch with op: remove"))
		}
	}
	return faults
}
