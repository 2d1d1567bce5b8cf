package exports

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

var (
	now     = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	widgets = v1alpha1.GroupResource{Group: "example.com", Resource: "widgets"}
)

func TestOfferedSchemas(t *testing.T) {
	export := v1alpha1.APIExportReference{Path: "root:team", Export: "widgets"}
	target := func(name string, age time.Duration, schema string) v1alpha1.SyncTarget {
		return v1alpha1.SyncTarget{
			ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(now.Add(-age))},
			Status: v1alpha1.SyncTargetStatus{
				Conditions:      []metav1.Condition{{Type: v1alpha1.ConditionHeartbeatHealthy, Reason: string(v1alpha1.HeartbeatHealthy)}},
				Exports:         []v1alpha1.APIExportReference{export},
				SyncedResources: []v1alpha1.SyncedResource{{GroupResource: widgets, Schema: schema}},
			},
		}
	}
	silent, other := target("silent", 0, "one"), target("other", 0, "one")
	silent.Status.Conditions, other.Status.Exports[0].Path = nil, "root"
	type targets = []v1alpha1.SyncTarget
	for name, tc := range map[string]struct {
		targets targets
		want    []string
	}{
		"the oldest target's first":    {targets{target("a", 0, "one"), target("b", time.Hour, "two")}, []string{"two", "one"}},
		"then by the target's name":    {targets{target("b", 0, "one"), target("a", 0, "two")}, []string{"two", "one"}},
		"each schema once":             {targets{target("a", 0, "one"), target("b", 0, "one")}, []string{"one"}},
		"a target without a schema":    {targets{target("a", 0, "")}, nil},
		"a target that is not healthy": {targets{silent}, nil},
		"another workspace's export":   {targets{other}, nil},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(offeredSchemas(tc.targets, export)[widgets]).To(Equal(tc.want)) })
	}
}

func TestCollectable(t *testing.T) {
	for name, tc := range map[string]struct {
		ages map[string]time.Duration
		due  []string
		next time.Time
	}{
		"in use":          {ages: map[string]time.Duration{"used": time.Hour}},
		"new, and in use": {ages: map[string]time.Duration{"used": 0}},
		"unused":          {ages: map[string]time.Duration{"a": schemaGrace}, due: []string{"a"}},
		"unused, and new": {ages: map[string]time.Duration{"a": 0, "b": time.Second}, next: now.Add(schemaGrace - time.Second)},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var schemas []metav1.PartialObjectMetadata
			for name, age := range tc.ages {
				schemas = append(schemas, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(now.Add(-age))}})
			}
			due, next := collectable(schemas, map[string]bool{"used": true}, now)
			var names []string
			for _, schema := range due {
				names = append(names, schema.Name)
			}
			g.Expect(names).To(Equal(tc.due))
			g.Expect(next).To(Equal(tc.next))
		})
	}
}

func TestAcceptedResources(t *testing.T) {
	for name, tc := range map[string]struct {
		resource v1alpha1.GroupResource
		state    v1alpha1.ResourceState
		versions []string
		want     []schema.GroupVersionResource
	}{
		"accepted":       {widgets, v1alpha1.ResourceAccepted, []string{"v2", "v1"}, []schema.GroupVersionResource{{Group: "example.com", Version: "v2", Resource: "widgets"}}},
		"incompatible":   {widgets, v1alpha1.ResourceIncompatible, []string{"v1"}, nil},
		"no version":     {widgets, v1alpha1.ResourceAccepted, nil, nil},
		"a default kind": {translate.Secrets.Ref(), v1alpha1.ResourceAccepted, []string{"v1"}, nil},
		"Holdfast's own": {v1alpha1.GroupResource{Group: v1alpha1.GroupName, Resource: "placements"}, v1alpha1.ResourceAccepted, []string{"v1alpha1"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			target := &v1alpha1.SyncTarget{}
			target.Status.SyncedResources = []v1alpha1.SyncedResource{{GroupResource: tc.resource, State: tc.state, Versions: tc.versions}}
			NewWithT(t).Expect(AcceptedResources(target)).To(Equal(tc.want))
		})
	}
}
