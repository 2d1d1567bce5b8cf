package main

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// This file works out what Overrides and division should make of an original. It calls none of Holdfast's code.

// fits reports whether a copy is as it should be on a target. Divided replicas are left to checkShares.
func (w wish) fits(o *original, target string, object *unstructured.Unstructured) bool {
	content := o.content()
	if w.divides(o.kind) {
		unstructured.RemoveNestedField(content, "spec", "replicas")
	}
	site, _, _ := unstructured.NestedString(object.Object, "data", siteKey)
	return lifeOf(object) == o.life && equality.Semantic.DeepDerivative(content, object.Object) && (o.kind != configMaps || site == w.site(target))
}

// noteShare takes the replicas of a copy, if they are divided.
func (f *findings) noteShare(o *original, target string, object *unstructured.Unstructured) {
	if !f.wishes[o.namespace].divides(o.kind) {
		return
	}
	if f.shares[o] == nil {
		f.shares[o] = map[string]int64{}
	}
	f.shares[o][target], _, _ = unstructured.NestedInt64(object.Object, "spec", "replicas")
}

// checkShares requires that each Deployment's shares add up, and that each is within one of its exact quota.
func (f *findings) checkShares() {
	for o, shares := range f.shares {
		w, total := f.wishes[o.namespace], o.total()
		var sum, weights int64
		for target, share := range shares {
			sum, weights = sum+share, weights+w.weightOf(target)
		}
		fair := sum == total
		for target, share := range shares {
			// Both are multiplied by the sum of the weights, to stay whole.
			off := share*weights - total*w.weightOf(target)
			fair = fair && max(off, -off) <= weights
		}
		if !fair {
			f.lost = append(f.lost, fmt.Sprintf("%s has %d replicas and a weight of %d on %s, and is divided as %v", o, total, w.weight, w.heavy, shares))
		}
	}
}
