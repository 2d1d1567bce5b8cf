package divide_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/sides"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

var web = v1alpha1.ObjectName{GroupResource: translate.Deployments.Ref(), Name: "web"}

func object(format string, args ...any) *translate.Object {
	o := &translate.Object{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, `{kind: K, metadata: {name: web, uid: u}, spec: {`+format+`}}`, args...), o); err != nil {
		panic(err)
	}
	return o
}

func deployment(replicas int32, unavailable, surge string) *translate.Object {
	return object(`replicas: %d, template: {metadata: {labels: {app: web}}}, strategy: {rollingUpdate: {maxUnavailable: %s, maxSurge: %s}}`, replicas, unavailable, surge)
}

// target is a runner with its copy. It shows the others its report only when it publishes that.
type target struct {
	assignment    *v1alpha1.Assignment
	wanted, ready int32
	report        *v1alpha1.CopyReport
}

type fleet struct {
	targets   []*target
	originals map[*translate.Kind][]*translate.Object
}

func newFleet(n int, original *translate.Object) *fleet {
	f := &fleet{originals: map[*translate.Kind][]*translate.Object{translate.Deployments: {original}}}
	for _, m := range members(make([]int32, n)...) {
		a := &v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{TargetRef: m.TargetReference}}
		a.UID = types.UID(m.Name)
		f.targets = append(f.targets, &target{assignment: a})
	}
	return f
}

// assign gives one target a division. A target of no weight is leaving.
func (t *target) assign(weights []int32) {
	all := slices.DeleteFunc(members(weights...), func(m v1alpha1.Member) bool { return m.Weight == 0 })
	t.assignment.Spec.Division, t.assignment.Spec.Withdrawal = &v1alpha1.Division{Members: all}, nil
	if !slices.ContainsFunc(all, func(m v1alpha1.Member) bool { return m.TargetReference == t.assignment.Spec.TargetRef }) {
		t.assignment.Spec.Withdrawal = &v1alpha1.Withdrawal{Replaced: true}
	}
}

func (f *fleet) part(t *target, kind *translate.Kind, existing *translate.Object) *divide.Part {
	var all []*sides.Side
	for _, other := range f.targets {
		all = append(all, sides.NewSide(other.assignment, nil))
	}
	original := f.originals[kind][0]
	part, err := divide.Setting{
		Assignment: t.assignment, Sides: sides.Of(all), Own: func(v1alpha1.ObjectName) *v1alpha1.CopyReport { return t.report },
		Originals: func(kind *translate.Kind) []*translate.Object { return f.originals[kind] },
	}.Part(kind, original, original, existing)
	if err != nil {
		panic(err)
	}
	return part
}

func (f *fleet) step(t *target) {
	part := f.part(t, translate.Deployments, object("replicas: %d", t.wanted))
	t.wanted = translate.Replicas(part.Content)
	t.ready = min(t.ready, t.wanted)
	report := &v1alpha1.CopyReport{ObjectName: web, Original: "u", CopyCounts: v1alpha1.CopyCounts{Wanted: t.wanted, Ready: t.ready, Available: t.ready}}
	part.Share.Mark(report, false)
	t.report = report
}

func (t *target) publish() {
	if t.report != nil {
		t.assignment.Status.Copies = []v1alpha1.CopyReport{*t.report}
	}
}

func (f *fleet) ready() (ready int32) {
	for _, t := range f.targets {
		ready += t.ready
	}
	return ready
}

func (f *fleet) settle(weights []int32) {
	for range 4 {
		for _, t := range f.targets {
			t.assign(weights)
			f.step(t)
			t.ready = t.wanted
			t.publish()
		}
	}
}

// Each target learns of a new division, acts, starts pods and reports at its own pace.
func TestNoReadyPodIsLostWhileSharesMove(t *testing.T) {
	g, r := NewWithT(t), rand.New(rand.NewPCG(2, 2))
	for run := range 400 {
		total := 1 + r.Int32N(30)
		f := newFleet(2+r.IntN(4), deployment(total, "1", "1"))
		weights := func() []int32 {
			weights := make([]int32, len(f.targets))
			for i := range weights {
				weights[i] = r.Int32N(4)
			}
			weights[r.IntN(len(weights))]++
			return weights
		}
		now := weights()
		f.settle(now)
		for range 300 {
			switch t := f.targets[r.IntN(len(f.targets))]; r.IntN(41) / 10 {
			case 0:
				t.assign(now)
			case 1:
				f.step(t)
			case 2:
				t.ready = min(t.ready+1+r.Int32N(5), t.wanted)
			case 3:
				t.publish()
			default:
				now = weights()
			}
			g.Expect(f.ready()).To(BeNumerically(">=", total), "run %d", run)
		}
		f.settle(now)
		g.Expect(f.ready()).To(Equal(total), "run %d", run)
	}
}

func TestHavingGrownCountsForNoLargerShare(t *testing.T) {
	f := newFleet(2, deployment(0, "1", "1"))
	f.settle([]int32{1, 7})
	f.originals[translate.Deployments][0], f.targets[0].wanted = deployment(1, "1", "1"), 1
	f.step(f.targets[0])
	NewWithT(t).Expect(f.targets[0].wanted).To(BeEquivalentTo(1), "the one replica runs nowhere else yet")
}

func TestADonorWaitsUnderAnAutoscalerAndWhenThatGoes(t *testing.T) {
	g, f := NewWithT(t), newFleet(2, deployment(12, "1", "1"))
	f.originals[translate.Autoscalers] = []*translate.Object{object(`scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 20`)}
	f.settle([]int32{1, 1})
	east, west := f.targets[0], f.targets[1]
	east.wanted, east.ready = 9, 9
	west.assignment.Status.Copies[0].CopyCounts = v1alpha1.CopyCounts{Wanted: 3, Available: 3}

	scalers := f.originals[translate.Autoscalers]
	f.originals[translate.Autoscalers] = nil
	f.step(east)
	g.Expect(east.wanted).To(BeEquivalentTo(9), "the other has yet to grow from 3 to 6")

	f.originals[translate.Autoscalers], west.assignment.Status.State = scalers, v1alpha1.AssignmentUnreachable
	east.assign([]int32{0, 1})
	f.step(east)
	g.Expect(east.wanted).To(BeEquivalentTo(9), "the receiver is lost")
}

// mayBeDown returns how many pods a cluster takes down at once in a rollout.
func mayBeDown(d *translate.Object) int {
	resolve := func(name string, roundUp bool) int {
		value := intstr.Parse(fmt.Sprint(nested.At[map[string]any](d.Object, "spec", "strategy", "rollingUpdate")[name]))
		n, _ := intstr.GetScaledValueFromIntOrPercent(&value, int(translate.Replicas(d)), roundUp)
		return n
	}
	down := resolve("maxUnavailable", false)
	if down == 0 && resolve("maxSurge", true) == 0 {
		down = 1
	}
	return min(down, int(translate.Replicas(d)))
}

func TestTargetsTogetherTakeDownNoMoreThanOneClusterWould(t *testing.T) {
	g, r := NewWithT(t), rand.New(rand.NewPCG(3, 3))
	values := []string{"0", "1", "2", "5", "10%", "25%", "100%"}
	for range 1000 {
		original, weights := deployment(r.Int32N(25), values[r.IntN(len(values))], values[r.IntN(len(values))]), randomWeights(r)
		f := newFleet(len(weights), original)
		f.settle(weights)
		down := 0
		for _, t := range f.targets {
			down += mayBeDown(f.part(t, translate.Deployments, nil).Content)
		}
		g.Expect(down).To(BeNumerically("<=", mayBeDown(original)), "%v by %v", original.Object["spec"], weights)
	}
}

func TestBoundsAndBudgets(t *testing.T) {
	const scales, protects = `scaleTargetRef: {kind: Deployment, name: web}, `, `selector: {matchLabels: {app: web}}, `
	for name, c := range map[string]struct {
		kind          *translate.Kind
		spec          string
		want, warning string
	}{
		"bounds":                   {translate.Autoscalers, scales + "minReplicas: 4, maxReplicas: 20", "minReplicas: 1, maxReplicas: 5", ""},
		"a minimum of one":         {translate.Autoscalers, scales + "minReplicas: 1, maxReplicas: 8", "minReplicas: 1, maxReplicas: 2", ""},
		"another's autoscaler":     {translate.Autoscalers, `scaleTargetRef: {kind: StatefulSet, name: web}, maxReplicas: 8`, "", ""},
		"a budget":                 {translate.Budgets, protects + "minAvailable: 8", "minAvailable: 2", ""},
		"a percentage":             {translate.Budgets, protects + "minAvailable: 50%", "minAvailable: 50%", ""},
		"too small to divide":      {translate.Budgets, protects + "maxUnavailable: 1", "maxUnavailable: 0", "allows no eviction on t1"},
		"another's budget":         {translate.Budgets, "selector: {matchLabels: {app: db}}, minAvailable: 8", "", ""},
		"a budget that picks none": {translate.Budgets, "minAvailable: 8", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, f := NewWithT(t), newFleet(2, deployment(8, "1", "1"))
			f.originals[c.kind] = []*translate.Object{object("%s", c.spec)}
			f.settle([]int32{3, 1})
			part := f.part(f.targets[1], c.kind, nil)
			if c.want == "" {
				g.Expect(part).To(BeNil())
				return
			}
			for field, value := range nested.At[map[string]any](object("%s", c.want).Object, "spec") {
				g.Expect(part.Content.Object["spec"]).To(HaveKeyWithValue(field, value))
			}
			g.Expect(part.Warning).To(And(ContainSubstring(c.warning), WithTransform(func(s string) bool { return s == "" }, Equal(c.warning == ""))))
		})
	}
}
