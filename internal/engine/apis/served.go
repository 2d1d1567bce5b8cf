package apis

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/metrics/pkg/apis/metrics"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/leftbehind"
)

const (
	// maxServed bounds what a target can make its runner remember. The largest clusters have about 2,000 CRDs.
	maxServed = 4096
	// maxNameLength is that of a CRD's name.
	maxNameLength = 253
)

// served returns, sorted, the namespaced resources that the target stores. A group that could not be read stays as it was before.
func (d *discovered) served(before []v1alpha1.GroupResource) []v1alpha1.GroupResource {
	if d == nil {
		return before
	}
	all := slices.DeleteFunc(slices.Clone(before), func(r v1alpha1.GroupResource) bool { return d.knows(r.Group) })
	for version, resources := range d.resources {
		for _, r := range resources {
			if r.Namespaced && slices.Contains(r.Verbs, "create") && slices.Contains(r.Verbs, "watch") && plausible(version, r) {
				all = append(all, v1alpha1.GroupResource{Group: version.Group, Resource: r.Name})
			}
		}
	}
	slices.SortFunc(all, leftbehind.Compare)
	all = slices.Compact(all)
	return slices.Clone(all[:min(len(all), maxServed)])
}

// servesMetrics counts an API that is registered and down, so that the hub's does not come and go with it.
func (d *discovered) servesMetrics(before bool) bool {
	if d == nil {
		return before
	}
	return d.failed[metrics.GroupName] || len(d.versions[metrics.GroupName]) > 0
}

// plausible keeps a target from making up resources of Kubernetes' own groups, such as "*", which would end up in a webhook's rules.
func plausible(version schema.GroupVersion, r metav1.APIResource) bool {
	if !IsBuiltIn(version.Group) {
		return len(r.Name)+len(version.Group) < maxNameLength
	}
	kind := version.WithKind(r.Kind)
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return scheme.Scheme.Recognizes(kind) && plural.Resource == r.Name
}
