package envtest_test

import (
	"context"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var resizes = envtest.Match{Subresource: "resize"}

// sizedPod is one that a spec can resize once awaitResizable has returned.
func (t *tenant) sizedPod(name string) *corev1.Pod {
	pod := t.barePod(name)
	pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m")}
	return pod
}

// awaitResizable has the simulated node say, as a kubelet does, that it can resize a running Pod.
func (s *site) awaitResizable(ctx context.Context, pod *corev1.Pod) {
	GinkgoHelper()
	Eventually(s.copyOf(ctx, pod)).Should(beReady())
	setPodStatus(ctx, s.cluster.Client, pod, `{"containerStatuses":[{"name":"main","image":"image:1","ready":true,"resources":{"requests":{"cpu":"10m"}},"state":{"running":{}}}]}`)
	Eventually(s.read(ctx, pod.DeepCopy())).Should(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("Resources", Not(BeNil())))))
}

func resize(ctx context.Context, c client.Client, pod *corev1.Pod, cpu string) {
	GinkgoHelper()
	patch := `{"spec":{"containers":[{"name":"main","resources":{"requests":{"cpu":"` + cpu + `"}}}]}}`
	Expect(c.SubResource("resize").Patch(ctx, pod.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, []byte(patch)))).To(Succeed())
}

func request(cpu string) OmegaMatcher {
	return WithTransform(func(pod *corev1.Pod) string { return pod.Spec.Containers[0].Resources.Requests.Cpu().String() }, Equal(cpu))
}

var _ = Describe("Resizing in place", Label("pod"), func() {
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0])
		east.placeForPods(ctx, func() { t.place(ctx) })
	})

	It("goes down from a Pod, whose other changes a refusal does not hold up", func(ctx SpecContext) {
		pod := t.sizedPod("web")
		t.runPods(ctx, pod)
		east.awaitResizable(ctx, pod)
		check := east.untouched(ctx, pod)
		resize(ctx, t.hub.Client, pod, "20m")
		Eventually(east.copyOf(ctx, pod)).Should(request("20m"))

		refusal := inject(east.link, resizes, envtest.FailWith(http.StatusForbidden))
		resize(ctx, t.hub.Client, pod, "30m")
		Eventually(east.assignment(ctx)).Should(haveFailure("web"))
		t.edit(ctx, pod, func() { pod.Labels["step"] = "2" })
		Eventually(east.copyOf(ctx, pod)).Should(And(request("20m"), HaveField("Labels", HaveKey("step"))))
		refusal.Remove()
		Eventually(east.copyOf(ctx, pod)).Should(request("30m"))
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))

		By("leaving alone a resize on the target")
		resize(ctx, east.cluster.Client, pod, "40m")
		Consistently(east.copyOf(ctx, pod)).Should(request("40m"))
		check()
	})

	It("shows in a mirror, goes down from it, and is undone there if the target refuses", func(ctx SpecContext) {
		pod := t.sizedPod("born")
		east.createThere(ctx, pod)
		shown := awaitMirror(ctx, t, pod)
		east.awaitResizable(ctx, pod)
		resize(ctx, east.cluster.Client, pod, "20m")
		Eventually(t.read(ctx, shown)).Should(request("20m"))
		Expect(east.link.Requests(resizes)).To(BeEmpty())

		By("being asked for while the link is cut")
		east.link.Cut()
		resize(ctx, t.hub.Client, shown, "30m")
		east.reconnect()
		Eventually(east.copyOf(ctx, pod)).Should(request("30m"))
		Eventually(t.read(ctx, shown)).Should(HaveField("ManagedFields", Not(ContainElement(And(HaveField("Subresource", "resize"), Not(HaveField("Manager", translate.FieldManager)))))))
		Expect(shown).To(request("30m"))

		By("not sending that request again")
		resize(ctx, east.cluster.Client, pod, "40m")
		Eventually(t.read(ctx, shown)).Should(request("40m"))
		Consistently(east.copyOf(ctx, pod)).Should(request("40m"))

		inject(east.link, resizes, envtest.FailWith(http.StatusForbidden))
		for _, cpu := range []string{"50m", "50m"} {
			resize(ctx, t.hub.Client, shown, cpu)
			Eventually(t.read(ctx, shown)).Should(request("40m"))
		}
		Eventually(t.events(ctx, shown)).Should(ContainElement(containing("ResizeRefused", "east")))
	})
})
