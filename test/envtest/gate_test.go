package envtest_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

const (
	hubsGate    = "example.com/hubs"
	targetsGate = "example.com/targets"
	gateWrites  = 1000
)

// gatedPod is one side's Pod, for writers that number their conditions in the message.
type gatedPod struct {
	pods corev1client.PodInterface
	name string
}

func gatedPodOn(cluster *envtest.Cluster, pod *corev1.Pod) gatedPod {
	config := rest.CopyConfig(cluster.Config)
	config.QPS = -1
	return gatedPod{kubernetes.NewForConfigOrDie(config).CoreV1().Pods(pod.Namespace), pod.Name}
}

func (p gatedPod) set(ctx context.Context, number int, statuses map[corev1.PodConditionType]bool) (*corev1.Pod, error) {
	conditions := ""
	for t, holds := range statuses {
		status := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[holds]
		conditions += fmt.Sprintf(`,{"type":%q,"status":%q,"message":"%d"}`, t, status, number)
	}
	return p.pods.Patch(ctx, p.name, types.StrategicMergePatchType, []byte(`{"status":{"conditions":[`+conditions[1:]+`]}}`), metav1.PatchOptions{}, "status")
}

func numberOf(pod *corev1.Pod, t corev1.PodConditionType) (number int, holds bool) {
	for _, c := range pod.Status.Conditions {
		if c.Type == t {
			number, _ = strconv.Atoi(c.Message)
			return number, c.Status == corev1.ConditionTrue
		}
	}
	return 0, false
}

// guard sees every version of the Pod until it is Ready with the last gate, and fails if a gate is ever erased or set back.
func (p gatedPod) guard(ctx context.Context, side, version string) error {
	seen := map[corev1.PodConditionType]int{hubsGate: 0, targetsGate: 0}
	source := &cache.ListWatch{WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", p.name).String()
		return p.pods.Watch(ctx, options)
	}}
	_, err := watchtools.Until(ctx, version, source, func(event watch.Event) (bool, error) {
		pod, ok := event.Object.(*corev1.Pod)
		if !ok {
			return false, fmt.Errorf("the watch broke: %v", event.Object)
		}
		for t, before := range seen {
			if seen[t], _ = numberOf(pod, t); seen[t] < before {
				return false, fmt.Errorf("%s went from write %d to write %d", t, before, seen[t])
			}
		}
		_, ready := numberOf(pod, corev1.PodReady)
		if ready && seen[hubsGate] < gateWrites {
			return false, errors.New("the Pod is Ready before its gate")
		}
		return ready, nil
	})
	if err != nil {
		return fmt.Errorf("on the %s, having seen %v: %w", side, seen, err)
	}
	return nil
}

// playKubelet changes the status at each turn, and then on until it finds the hub's gate open. Simulated nodes know no gates.
func (p gatedPod) playKubelet(ctx context.Context, turns <-chan struct{}) error {
	for n, open := 1, false; ; n++ {
		<-turns
		pod, err := p.set(ctx, n, map[corev1.PodConditionType]bool{corev1.ContainersReady: open || n%2 == 0, corev1.PodReady: open, targetsGate: true})
		if err != nil || open {
			return err
		}
		_, open = numberOf(pod, hubsGate)
	}
}

var _ = DescribeTable("A readiness gate that is set on the hub while the target's status keeps changing is never lost", Label("gate"), load,
	func(specCtx SpecContext, bornOn func(*site) *envtest.Cluster) {
		t := newTenant(specCtx)
		east := t.join(specCtx, "east", env.Targets[0])
		east.placeForPods(specCtx, func() { t.place(specCtx) })
		pod := t.barePod("gated")
		pod.Labels[envtest.SimulateLabel] = envtest.SimulatePending
		pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: hubsGate}, {ConditionType: targetsGate}}
		Expect(bornOn(east).Client.Create(specCtx, pod)).To(Succeed())
		there := awaitCopy(specCtx, east, pod)
		Eventually(t.read(specCtx, pod)).Should(haveTrue(string(corev1.PodScheduled)))

		onHub, onTarget := gatedPodOn(t.hub.Cluster, pod), gatedPodOn(east.cluster, pod)
		ctx, cancel := context.WithTimeout(specCtx, 2*longTimeout)
		defer cancel()
		all, ctx := errgroup.WithContext(ctx)
		all.Go(func() error { return onHub.guard(ctx, "hub", pod.ResourceVersion) })
		all.Go(func() error { return onTarget.guard(ctx, "target", there.ResourceVersion) })
		turns := make(chan struct{}, gateWrites)
		all.Go(func() error { return onTarget.playKubelet(ctx, turns) })
		all.Go(func() (err error) {
			defer close(turns)
			for n := 1; n <= gateWrites && err == nil; n++ {
				// More would mostly be coalesced, and cost the suite its time.
				if n%4 == 1 {
					turns <- struct{}{}
				}
				_, err = onHub.set(ctx, n, map[corev1.PodConditionType]bool{hubsGate: n == gateWrites})
			}
			return err
		})
		Expect(all.Wait()).To(Succeed())
		AddReportEntry("writes that went down", len(east.link.Requests(envtest.Writes("pods"))))
		Expect(t.read(specCtx, pod)()).To(And(beReady(), haveTrue(hubsGate), haveTrue(targetsGate)))
	},
	Entry("on an original", func(s *site) *envtest.Cluster { return s.hub.Cluster }),
	Entry("on a mirror", func(s *site) *envtest.Cluster { return s.cluster }),
)
