package envtest_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// keepFinalizer stands for another controller's finalizer on the hub, and for a slow shutdown on a target.
const keepFinalizer = "example.com/keep"

func (t *tenant) barePod(name string) *corev1.Pod {
	template := podTemplate(name)
	pod := &corev1.Pod{ObjectMeta: t.meta(name), Spec: template.Spec}
	pod.Labels = template.Labels
	return pod
}

// runPods creates Pods on the hub, and waits until they run.
func (t *tenant) runPods(ctx context.Context, pods ...*corev1.Pod) {
	GinkgoHelper()
	for _, pod := range pods {
		t.create(ctx, pod)
	}
	for _, pod := range pods {
		Eventually(t.read(ctx, pod)).Should(bePodInPhase(corev1.PodRunning))
	}
}

// placeForPods places the app namespace, and waits until the target would take a Pod there.
func (s *site) placeForPods(ctx context.Context, place func()) {
	GinkgoHelper()
	place()
	Eventually(s.assignment(ctx)).Should(haveAvailable(0))
	awaitCopy(ctx, s, &corev1.ServiceAccount{ObjectMeta: s.meta("default")})
}

// podCreates polls the requests to create a Pod that have arrived at the link.
func (s *site) podCreates() []envtest.Request { return s.link.Requests(podCreation) }

var podCreation = envtest.Match{Verbs: []string{"create"}, Resources: []string{"pods"}}

func bePodInPhase(phase corev1.PodPhase) OmegaMatcher { return HaveField("Status.Phase", phase) }

func beFailedPod(reason string) OmegaMatcher {
	return And(bePodInPhase(corev1.PodFailed), HaveField("Status.Reason", reason), Not(haveTrue(string(corev1.PodReady))))
}

func beDeletedWithin(seconds int64) OmegaMatcher {
	return HaveField("DeletionGracePeriodSeconds", HaveValue(Equal(seconds)))
}

// setPodStatus writes as a kubelet or a controller would, by a strategic merge patch of the status.
func setPodStatus(ctx context.Context, c client.Client, pod *corev1.Pod, status string) {
	GinkgoHelper()
	Expect(c.Status().Patch(ctx, pod.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, []byte(`{"status":`+status+`}`)))).To(Succeed())
}

// setPodFinalizers replaces the finalizers of a Pod's copy.
func (s *site) setPodFinalizers(ctx context.Context, pod *corev1.Pod, finalizers ...string) {
	GinkgoHelper()
	there := pod.DeepCopy()
	editOn(ctx, s.cluster.Client, there, func() { there.Finalizers = finalizers })
}
