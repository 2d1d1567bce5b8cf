package originals

import (
	"encoding/json"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

func TestIsState(t *testing.T) {
	extra := widgets()
	for name, test := range map[string]struct {
		kind     *translate.Kind
		original *translate.Object
		want     bool
	}{
		"no original":                   {translate.Claims, nil, false},
		"a claim that is not sent yet":  {translate.Claims, object(), true},
		"a claim marked stateless":      {translate.Claims, object(stateful("false"), held), false},
		"a ConfigMap":                   {translate.ConfigMaps, object(), false},
		"a ConfigMap marked stateful":   {translate.ConfigMaps, object(stateful("true")), true},
		"a Pod, which is always held":   {translate.Pods, object(held), false},
		"an extra kind, never sent":     {extra, object(stateful("true"), heldByOther), false},
		"an extra kind, sent":           {extra, object(stateful("true"), held), true},
		"an extra kind, sent stateless": {extra, object(held), false},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(IsState(test.kind, test.original)).To(Equal(test.want)) })
	}
}

func TestTheIndexFollowsChangesAndKeepsNoEmptyNamespace(t *testing.T) {
	g, x := NewWithT(t), newIndex()
	db := named("db")
	for i, step := range []struct {
		old, new *translate.Object
		stateful int
		held     []string
	}{
		{nil, object(), 1, nil},
		{object(), object(held), 1, []string{"web"}},
		{object(held), object(held, heldByOther), 1, []string{"web"}},
		{nil, object(db, held), 2, []string{"db", "web"}},
		{object(held, heldByOther), object(held, stateful("false")), 1, []string{"db", "web"}},
		{object(held, stateful("false")), object(stateful("false")), 1, []string{"db"}},
		{object(stateful("false")), nil, 1, []string{"db"}},
		{object(db, held), nil, 0, nil},
	} {
		x.update(translate.Claims, watchcache.Change{Old: step.old, New: step.new})
		g.Expect(x.stateful["shop"]).To(Equal(step.stateful), "step %d", i)
		g.Expect(sets.List(x.held["shop"])).To(ConsistOf(step.held), "step %d", i)
	}
	g.Expect(x).To(Equal(newIndex()))
}

func TestHowAnOriginalLeftTheHub(t *testing.T) {
	for name, test := range map[string]struct {
		change            watchcache.Change
		detached, deleted bool
	}{
		"created":                           {watchcache.Change{New: object()}, false, false},
		"still there":                       {watchcache.Change{Old: object(detached), New: object(deleted(30))}, false, false},
		"seen deleted":                      {watchcache.Change{Old: object()}, false, true},
		"missing from a list":               {watchcache.Change{Old: object(), Listed: true}, false, false},
		"detached, and seen deleted":        {watchcache.Change{Old: object(detached)}, true, false},
		"detached, and missing from a list": {watchcache.Change{Old: object(detached), Listed: true}, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			g, s := NewWithT(t), &Store{departures: newDepartures()}
			s.departures.note(test.change)
			g.Expect(s.WentDetached("uid")).To(Equal(test.detached))
			g.Expect(s.SeenDeleted("uid")).To(Equal(test.deleted))
		})
	}
}

func TestAFloodOfDeletionsForgetsOnlyOlderDeletions(t *testing.T) {
	g, s := NewWithT(t), &Store{departures: newDepartures()}
	s.departures.note(watchcache.Change{Old: object(detached)})
	for i := range keptDepartures + 1 {
		s.departures.note(watchcache.Change{Old: object(func(o *translate.Object) { o.SetUID(types.UID(strconv.Itoa(i))) })})
	}
	g.Expect(s.WentDetached("uid")).To(BeTrue())
	g.Expect(s.SeenDeleted("0")).To(BeFalse())
	g.Expect(s.SeenDeleted("1")).To(BeTrue())
}

func TestRunRecordPatch(t *testing.T) {
	jobs := translate.Lookup(v1alpha1.GroupResource{Group: "batch", Resource: "jobs"})
	for name, test := range map[string]struct {
		kind       *translate.Kind
		original   *translate.Object
		target     string
		finalizers []string
	}{
		"a Job needs no finalizer":         {jobs, object(), "east", nil},
		"a stateful Job gets it":           {jobs, object(stateful("true")), "east", []string{v1alpha1.SyncFinalizer}},
		"a Pod gets it beside its others":  {translate.Pods, object(heldByOther), "east", []string{"example.com/other", v1alpha1.SyncFinalizer}},
		"a Pod does not get it twice":      {translate.Pods, object(held), "east", nil},
		"a deleted Pod cannot get it":      {translate.Pods, object(deleted(30)), "east", nil},
		"taking the record back adds none": {translate.Pods, object(), "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			annotations := map[string]any{v1alpha1.RunOnAnnotation: nil, v1alpha1.RunOfAnnotation: nil}
			if test.target != "" {
				annotations[v1alpha1.RunOnAnnotation], annotations[v1alpha1.RunOfAnnotation] = test.target, "shop/web uid place"
			}
			metadata := map[string]any{"resourceVersion": "7", "annotations": annotations}
			if test.finalizers != nil {
				metadata["finalizers"] = test.finalizers
			}
			want, err := json.Marshal(map[string]any{"metadata": metadata})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(json.Marshal(runRecordPatch(test.kind, test.original, "place", test.target))).To(MatchJSON(want))
		})
	}
}

func TestLingers(t *testing.T) {
	for name, test := range map[string]struct {
		pod  *translate.Object
		want bool
	}{
		"not deleted":                    {object(held), false},
		"in its grace period":            {object(deleted(30)), true},
		"deleted by force, but held":     {object(deleted(0), held), true},
		"waiting only for someone else":  {object(deleted(0), heldByOther), false},
		"in its grace period, and other": {object(deleted(30), heldByOther), true},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(Lingers(test.pod)).To(Equal(test.want)) })
	}
}

func TestOnlyAPodOnARealNodeIsTrimmedAndIgnored(t *testing.T) {
	for name, test := range map[string]struct {
		pod     *translate.Object
		ignored bool
	}{
		"not scheduled":            {object(onNode("")), false},
		"on a virtual Node":        {object(onNode(translate.NodeName(v1alpha1.TargetReference{Workspace: "root", Name: "east"}))), false},
		"on a real Node":           {object(onNode("worker-1")), true},
		"on a real Node, but held": {object(onNode("worker-1"), held), false},
	} {
		t.Run(name, func(t *testing.T) {
			g, trimmed := NewWithT(t), test.pod.DeepCopy()
			trimPod(trimmed)
			g.Expect(runsOnHubNode(trimmed)).To(Equal(test.ignored))
			want := test.pod.Object
			if test.ignored {
				want = map[string]any{
					"metadata": map[string]any{"namespace": "shop", "name": "web", "resourceVersion": "7"},
					"spec":     map[string]any{"nodeName": "worker-1"},
				}
			}
			g.Expect(trimmed.Object).To(Equal(want))
		})
	}
}
