package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const (
	// maxSelectors is the limit of a Placement's schema.
	maxSelectors = 32
	// noTargetLabel is a label that no target has. It is selected where kcp's Placement
	// selected nothing, because in Holdfast no selector at all means every target.
	noTargetLabel = "no-kcp-location"
)

type placementSpec struct {
	LocationSelectors []metav1.LabelSelector      `json:"locationSelectors"`
	LocationResource  metav1.GroupVersionResource `json:"locationResource"`
	NamespaceSelector *metav1.LabelSelector       `json:"namespaceSelector"`
	LocationWorkspace string                      `json:"locationWorkspace"`
}

type locationSpec struct {
	Resource                metav1.GroupVersionResource `json:"resource"`
	Description             string                      `json:"description"`
	AvailableSelectorLabels []json.RawMessage           `json:"availableSelectorLabels"`
	InstanceSelector        *metav1.LabelSelector       `json:"instanceSelector"`
}

// location is kcp's step between a Placement, which selects it by its labels,
// and the SyncTargets that it selects in turn.
type location struct {
	source *object
	origin origin
	labels labels.Set
	spec   locationSpec
	used   bool
}

// origin is the workspace that an object was exported from, as far as it says.
type origin struct{ cluster, path string }

func originOf(o *object) origin {
	annotations := o.GetAnnotations()
	cluster := cmp.Or(annotations["kcp.io/cluster"], annotations["kcp.dev/cluster"])
	return origin{cluster: cluster, path: cmp.Or(annotations["kcp.io/path"], originNamed(cluster).path)}
}

// originNamed returns the workspace of a path, or of a logical cluster id.
func originNamed(workspace string) origin {
	if isFromRoot(workspace) {
		return origin{path: workspace}
	}
	return origin{cluster: workspace}
}

// mayBe reports whether two origins can be the same workspace. What either leaves out matches anything.
func (a origin) mayBe(b origin) bool {
	agree := func(x, y string) bool { return x == "" || y == "" || x == y }
	return agree(a.cluster, b.cluster) && agree(a.path, b.path)
}

func holdsTargets(resource metav1.GroupVersionResource) bool {
	return resource.Resource == "" || resource.Resource == "synctargets"
}

func locationsIn(objects []*object) ([]*location, error) {
	var locations []*location
	for _, o := range objects {
		if o.kcpKind() != locationKind {
			continue
		}
		m, err := decode[locationSpec](o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o, err)
		}
		if _, err := metav1.LabelSelectorAsSelector(m.Spec.InstanceSelector); err != nil {
			return nil, fmt.Errorf("%s: spec.instanceSelector: %w", o, err)
		}
		locations = append(locations, &location{source: o, origin: originOf(o), labels: m.Metadata.Labels, spec: m.Spec})
	}
	return locations, nil
}

func warnOfUnused(locations []*location) {
	for _, l := range locations {
		switch {
		case !l.used:
			l.source.warn("left out: Holdfast has no Locations, and no Placement of the input gets a target from this one")
		case l.spec.Description != "" || len(l.spec.AvailableSelectorLabels) > 0:
			l.source.warn("only spec.instanceSelector lives on, in its Placements; description and availableSelectorLabels do not")
		}
	}
}

func (o *object) placement(from placementSpec, locations []*location) (v1alpha1.PlacementSpec, error) {
	spec := v1alpha1.PlacementSpec{LocationWorkspace: from.LocationWorkspace, NamespaceSelector: from.NamespaceSelector}
	if !holdsTargets(from.LocationResource) {
		return spec, fmt.Errorf("spec.locationResource is %q, and Holdfast places only on synctargets", from.LocationResource.Resource)
	}
	o.checkPath("spec.locationWorkspace", from.LocationWorkspace)
	workspace := originOf(o)
	if from.LocationWorkspace != "" {
		workspace = originNamed(from.LocationWorkspace)
	}
	candidates := slices.DeleteFunc(slices.Clone(locations), func(l *location) bool {
		return !holdsTargets(l.spec.Resource) || !l.origin.mayBe(workspace)
	})
	var err error
	if spec.LocationSelectors, err = targetSelectors(from.LocationSelectors, candidates); err != nil {
		return spec, err
	}
	switch {
	case len(spec.LocationSelectors) > 0:
	case len(candidates) == 0 && len(from.LocationSelectors) > 0:
		spec.LocationSelectors = from.LocationSelectors
		o.warn("its Locations are not in the input, so spec.locationSelectors now selects SyncTargets by their own labels; add the Locations with -f, or check those labels")
	default:
		spec.LocationSelectors = []metav1.LabelSelector{{MatchLabels: map[string]string{noTargetLabel: "true"}}}
		o.warn("selects no Location of the input that has an instanceSelector, and so no target; add its Locations with -f, or edit spec.locationSelectors")
	}
	o.checkKeys("spec.locationSelectors", spec.LocationSelectors...)
	if spec.NamespaceSelector != nil {
		o.checkKeys("spec.namespaceSelector", *spec.NamespaceSelector)
	}
	return spec, nil
}

// checkKeys finds selectors that go by kcp's own labels, which no object has any longer.
func (o *object) checkKeys(field string, selectors ...metav1.LabelSelector) {
	var keys []string
	for _, s := range selectors {
		keys = slices.AppendSeq(keys, maps.Keys(s.MatchLabels))
		for _, e := range s.MatchExpressions {
			keys = append(keys, e.Key)
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if isKCPKey(key) {
			o.warn("%s goes by kcp's label %s, which Holdfast does not set; select by a label of your own", field, key)
		}
	}
}

// targetSelectors returns the distinct instance selectors of the selected Locations.
func targetSelectors(locationSelectors []metav1.LabelSelector, locations []*location) ([]metav1.LabelSelector, error) {
	var found []metav1.LabelSelector
	for i := range locationSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&locationSelectors[i])
		if err != nil {
			return nil, fmt.Errorf("spec.locationSelectors[%d]: %w", i, err)
		}
		for _, l := range locations {
			instances := l.spec.InstanceSelector
			if instances == nil || !selector.Matches(l.labels) {
				continue
			}
			l.used = true
			if !slices.ContainsFunc(found, func(s metav1.LabelSelector) bool { return reflect.DeepEqual(s, *instances) }) {
				found = append(found, *instances)
			}
			if len(found) > maxSelectors {
				return nil, fmt.Errorf("its Locations need over %d selectors, which is a Placement's limit; give their SyncTargets one label, and use one Location", maxSelectors)
			}
		}
	}
	return found, nil
}
