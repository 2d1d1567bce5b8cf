package copystatus_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/copystatus"
	"github.com/holdfast-dev/holdfast/internal/decide/sides"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func object(kind *translate.Kind, replicas int, status string) *translate.Object {
	o := &translate.Object{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, `{apiVersion: %s, kind: %s, metadata: {name: web, uid: u, generation: 2},
  spec: {replicas: %d, progressDeadlineSeconds: 600}, status: {%s}}`, kind.GroupVersion(), kind.Name, replicas, status), o); err != nil {
		panic(err)
	}
	return o
}

// pods is the status of a workload that has seen its spec.
func pods(all, updated, ready int, progress string) string {
	return fmt.Sprintf(`observedGeneration: 2, replicas: %d, updatedReplicas: %d, currentReplicas: %[2]d, readyReplicas: %d, availableReplicas: %[3]d, conditions: [
  {type: Available, status: "True"}, {type: Progressing, status: %q, reason: %s}]`, all, updated, ready, map[bool]string{true: "False", false: "True"}[progress == deadline], progress)
}

const finished, going, deadline = "NewReplicaSetAvailable", "ReplicaSetUpdated", "ProgressDeadlineExceeded"

func done(n int) string { return pods(n, n, n, finished) }

func side(name string, report *v1alpha1.CopyReport, change func(*v1alpha1.Assignment)) *sides.Side {
	a := &v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{TargetRef: v1alpha1.TargetReference{Name: name}, Primary: name == "east"}}
	a.UID, a.Status.State = types.UID(name), v1alpha1.AssignmentSyncing
	if report != nil {
		a.Status.Copies = []v1alpha1.CopyReport{*report}
	}
	if change != nil {
		change(a)
	}
	return sides.NewSide(a, nil)
}

func TestAnOriginalShowsItsLeastAdvancedTarget(t *testing.T) {
	statefulSets := translate.Lookup(v1alpha1.GroupResource{Group: "apps", Resource: "statefulsets"})
	widgets := translate.Custom(&apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{UID: "crd"}, Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: "example.com", Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
			Name: "v1", Served: true, Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
		}},
	}}, "v1")
	const ready, unready = `observedGeneration: 2, conditions: [{type: Ready, status: "True"}]`, `observedGeneration: 2, conditions: [{type: Ready, status: "False"}]`
	lost := func(a *v1alpha1.Assignment) { a.Status.State = v1alpha1.AssignmentUnreachable }
	standby := func(a *v1alpha1.Assignment) { a.Spec.Standby = true }
	type there struct {
		replicas int
		status   string
		old      bool
	}
	for name, c := range map[string]struct {
		kind       *translate.Kind
		east, west there
		change     func(*v1alpha1.Assignment)
		divided    bool
		want       kstatus.Status
		ready      int64
	}{
		"both are done":                  {east: there{4, done(4), false}, west: there{4, done(4), false}, want: kstatus.CurrentStatus, ready: 4},
		"one lacks a pod":                {east: there{4, done(4), false}, west: there{4, pods(4, 4, 3, going), false}, want: kstatus.InProgressStatus, ready: 3},
		"one has an old pod":             {east: there{4, done(4), false}, west: there{4, pods(5, 4, 4, going), false}, want: kstatus.InProgressStatus, ready: 4},
		"one has the old version":        {east: there{4, done(4), false}, west: there{4, done(4), true}, want: kstatus.InProgressStatus, ready: 4},
		"one has no copy":                {east: there{4, done(4), false}, want: kstatus.InProgressStatus},
		"one has given up":               {east: there{4, done(4), true}, west: there{4, pods(5, 1, 4, deadline), false}, want: kstatus.FailedStatus, ready: 4},
		"it gave up before":              {east: there{4, done(4), false}, west: there{4, pods(5, 1, 4, deadline), true}, want: kstatus.InProgressStatus, ready: 4},
		"one is lost":                    {east: there{4, done(4), false}, change: lost, want: kstatus.CurrentStatus, ready: 4},
		"one is on standby":              {east: there{4, done(4), false}, change: standby, want: kstatus.CurrentStatus, ready: 4},
		"each has its own number":        {east: there{1, done(1), false}, west: there{9, done(9), false}, want: kstatus.CurrentStatus, ready: 4},
		"one of many is missing":         {east: there{1, done(1), false}, west: there{100, pods(100, 100, 99, going), false}, want: kstatus.InProgressStatus, ready: 3},
		"divided":                        {east: there{3, done(3), false}, west: there{1, done(1), false}, divided: true, want: kstatus.CurrentStatus, ready: 4},
		"divided, with none":             {east: there{4, done(4), false}, west: there{0, done(0), false}, divided: true, want: kstatus.CurrentStatus, ready: 4},
		"divided, and one lost":          {east: there{3, done(3), false}, west: there{1, done(1), false}, divided: true, change: lost, want: kstatus.InProgressStatus, ready: 3},
		"divided, and a donor holds all": {east: there{4, done(4), false}, west: there{1, pods(0, 0, 0, going), false}, divided: true, want: kstatus.InProgressStatus, ready: 4},
		"stalled, with no conditions": {kind: widgets, east: there{0, "observedGeneration: 2", false}, west: there{0, `conditions: [{type: Stalled, status: "True"}]`, false},
			want: kstatus.InProgressStatus},
		"an old condition": {kind: widgets, east: there{0, `conditions: [{type: Ready, status: "True", observedGeneration: 2}]`, false},
			west: there{0, `conditions: [{type: Ready, status: "True", observedGeneration: 1}]`, false}, want: kstatus.InProgressStatus},
		"revisions that differ": {kind: statefulSets, east: there{4, done(4), false}, west: there{4, done(4) + ", currentRevision: a, updateRevision: b", false},
			want: kstatus.InProgressStatus, ready: 4},
		"a custom resource":    {kind: widgets, east: there{0, ready, false}, west: there{0, ready, false}, want: kstatus.CurrentStatus},
		"one is not Ready":     {kind: widgets, east: there{0, ready, false}, west: there{0, unready, false}, want: kstatus.InProgressStatus},
		"one is not looked at": {kind: widgets, east: there{0, ready, false}, west: there{0, "other: 1", false}, want: kstatus.InProgressStatus},
		"one is Stalled": {kind: widgets, east: there{0, ready, false}, west: there{0, `conditions: [{type: Stalled, status: "True"}]`, false},
			want: kstatus.FailedStatus},
	} {
		t.Run(name, func(t *testing.T) {
			g, kind := NewWithT(t), c.kind
			if kind == nil {
				kind = translate.Deployments
			}
			original := object(kind, 4, "")
			on := func(t there) copystatus.Copy {
				c := copystatus.Copy{Kind: kind, Original: original, UpToDate: !t.old}
				if t.status != "" {
					c.Existing = object(kind, t.replicas, t.status)
				}
				return c
			}
			all := sides.Of([]*sides.Side{side("east", nil, nil), side("west", on(c.west).Report(), c.change)})
			merge := copystatus.Merge{Copy: on(c.east), Own: all[0].Assignment, Sides: all, Divided: c.divided, Now: time.Unix(0, 0)}
			merged := func() translate.Status {
				status, _ := kind.Up(original, merge.Existing, merge.UpToDate)
				merge.Into(status)
				return status
			}
			status := merged()
			original.Object["status"] = map[string]any(status)
			g.Expect(kstatus.Compute(original)).To(HaveField("Status", c.want), "%v", status)
			ready, _ := status["readyReplicas"].(int64)
			g.Expect(ready).To(Equal(c.ready))
			if kind == translate.Deployments && c.want == kstatus.InProgressStatus && ready == 4 && status["replicas"] == int64(4) {
				g.Expect(status).To(HaveKeyWithValue("observedGeneration", int64(1)), "kubectl would take these numbers for done")
			}
			merge.Now = time.Unix(60, 0)
			g.Expect(merged()).To(Equal(status), "time alone must cause no write")
		})
	}
}

func TestALostShareCountsAgainstAvailability(t *testing.T) {
	for maxUnavailable, want := range map[string]string{"0%": "False", "25%": "False", "50%": "True"} {
		original := object(translate.Deployments, 4, "")
		original.Object["spec"].(map[string]any)["strategy"] = map[string]any{"rollingUpdate": map[string]any{"maxUnavailable": maxUnavailable}}
		half := copystatus.Copy{Kind: translate.Deployments, Original: original, Existing: object(translate.Deployments, 2, done(2)), UpToDate: true}
		all := sides.Of([]*sides.Side{side("east", nil, nil), side("west", half.Report(), func(a *v1alpha1.Assignment) { a.Status.State = v1alpha1.AssignmentUnreachable })})
		status, _ := half.Kind.Up(original, half.Existing, true)
		copystatus.Merge{Copy: half, Own: all[0].Assignment, Sides: all, Divided: true}.Into(status)
		NewWithT(t).Expect(status["conditions"]).To(ContainElement(And(HaveKeyWithValue("type", "Available"), HaveKeyWithValue("status", want))), maxUnavailable)
	}
}
