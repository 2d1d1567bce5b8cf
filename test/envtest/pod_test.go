package envtest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// alterNewPods is a target's admission: it adds a sidecar, with a request that changes the qosClass, and a registry of its own.
func alterNewPods(r admission.Request) admission.Response {
	var pod corev1.Pod
	if err := json.Unmarshal(r.Object.Raw, &pod); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if r.OldObject.Raw != nil {
		return admission.Allowed("")
	}
	for i := range pod.Spec.Containers {
		pod.Spec.Containers[i].Image = "nearby/" + pod.Spec.Containers[i].Image
	}
	pod.Labels["meshed"] = "true"
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{
		Name: "sidecar", Image: "proxy:1", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m")}},
	})
	altered, err := json.Marshal(pod)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(r.Object.Raw, altered)
}

// pruneMessage is a hub that does not store one field of a Pod's status.
func pruneMessage(r admission.Request) admission.Response {
	var pod corev1.Pod
	if r.SubResource != "status" || json.Unmarshal(r.Object.Raw, &pod) != nil || pod.Status.Message == "" {
		return admission.Allowed("")
	}
	return admission.Patched("", webhook.JSONPatchOp{Operation: "remove", Path: "/status/message"})
}

func haveImages(images ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, len(images))
	for i, image := range images {
		matchers[i] = HaveField("Image", image)
	}
	return HaveField("Spec.Containers", HaveExactElements(matchers))
}

var _ = Describe("A Pod written on the hub", Label("pod"), func() {
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0], withGrace(longTimeout))
		east.placeForPods(ctx, func() { t.place(ctx) })
	})

	It("runs, follows changes beside the target's own, and then causes no writes", func(ctx SpecContext) {
		east.admit(ctx, "pods", t.barePod("sample"), alterNewPods)
		pod := annotated(t.barePod("web"), "step", "1")
		pod.Labels["old"] = "true"
		pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "HOME", Value: "/a"}, {Name: "HOME", Value: "/b"}}
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "second", Image: "second:1"})
		pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/gate"}}
		t.runPods(ctx, pod)
		Expect(pod).To(And(beHeld(), beReady(), HaveField("Spec.NodeName", translate.NodeName(east.ref())),
			HaveField("Annotations", HaveKeyWithValue(v1alpha1.RunOnAnnotation, east.ref().String())),
			HaveField("Status.QOSClass", corev1.PodQOSBestEffort), HaveField("Status.ContainerStatuses", HaveLen(2))))
		there := awaitCopy(ctx, east, pod)
		Expect(there).To(And(HaveField("Status.QOSClass", corev1.PodQOSBurstable), HaveField("Status.PodIP", pod.Status.PodIP)))
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))

		By("reaching the container that the target has injected")
		inject(east.link, envtest.Match{Subresource: "log"}, envtest.AnswerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, r.URL.RawQuery)
		})))
		Eventually(t.hub.Kubectl).WithArguments(ctx, "logs", "-n", t.app, "web", "--container=sidecar").Should(Equal("container=sidecar"))
		Eventually(t.read(ctx, pod)).Should(HaveField("Status.EphemeralContainerStatuses", ConsistOf(HaveField("Name", "sidecar"))))

		By("changing all that may change")
		t.edit(ctx, pod, func() {
			pod.Annotations["step"], pod.Labels["new"] = "2", "true"
			delete(pod.Labels, "old")
			pod.Spec.Containers[1].Image = "second:2"
			pod.Spec.ActiveDeadlineSeconds = new(int64(3600))
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: "spot", Operator: corev1.TolerationOpExists})
		})
		Expect(t.hub.Kubectl(ctx, "debug", "-n", t.app, "web", "--image=tools:1", "--container=debug", "--profile=baseline")).Error().NotTo(HaveOccurred())
		setPodStatus(ctx, t.hub.Client, pod, `{"conditions":[{"type":"example.com/gate","status":"True"}]}`)
		Eventually(east.copyOf(ctx, pod)).Should(And(
			HaveField("Annotations", HaveKeyWithValue("step", "2")),
			HaveField("Labels", And(HaveKey("new"), HaveKey("meshed"), Not(HaveKey("old")))),
			haveImages("nearby/image:1", "second:2", "proxy:1"),
			HaveField("Spec.ActiveDeadlineSeconds", HaveValue(BeEquivalentTo(3600))),
			HaveField("Spec.Tolerations", ContainElements(HaveField("Key", "spot"), HaveField("Key", corev1.TaintNodeNotReady))),
			HaveField("Spec.EphemeralContainers", ConsistOf(HaveField("Name", "debug"))),
			haveTrue("example.com/gate")))

		By("undoing drift on the target, and what the hub's node controller says")
		editOn(ctx, east.cluster.Client, there, func() { there.Labels["new"], there.Spec.Containers[1].Image = "false", "second:9" })
		Eventually(east.copyOf(ctx, pod)).Should(And(HaveField("Labels", HaveKeyWithValue("new", "true")), haveImages("nearby/image:1", "second:2", "proxy:1")))
		east.link.Cut()
		Eventually(east.status(ctx)).ShouldNot(beReady())
		setPodStatus(ctx, t.hub.Client, pod, `{"conditions":[{"type":"Ready","status":"False"}]}`)
		east.reconnect()
		Eventually(t.read(ctx, pod)).Should(beReady())

		By("sending a field that the hub prunes")
		(&site{tenant: t, cluster: t.hub.Cluster}).admit(ctx, "pods/*", t.barePod("sample"), pruneMessage)
		hubWrites := envtest.Writes("pods")
		hubWrites.Namespace = t.app
		env.OperatorLink.ForgetRequests()
		setPodStatus(ctx, east.cluster.Client, pod, `{"reason":"Kept","message":"pruned"}`)
		Eventually(t.read(ctx, pod)).Should(And(beReady(), HaveField("Status.Reason", "Kept"), HaveField("Status.Message", "")))
		t.edit(ctx, pod, func() { pod.Annotations["step"] = "3" })
		Eventually(east.copyOf(ctx, pod)).Should(HaveField("Annotations", HaveKeyWithValue("step", "3")))
		Consistently(func() []envtest.Request { return env.OperatorLink.Requests(hubWrites) }).Should(HaveLen(1))

		By("restarting")
		// A new runner would have to learn again, by one write, that the hub prunes the message.
		setPodStatus(ctx, east.cluster.Client, pod, `{"reason":"Settled","message":null}`)
		Eventually(t.read(ctx, pod)).Should(HaveField("Status.Reason", "Settled"))
		east.link.ForgetRequests()
		version := pod.ResourceVersion
		whileStopped(ctx, env, func() {})
		Eventually(func() []envtest.Request { return east.link.Requests(envtest.Watches("pods")) }).ShouldNot(BeEmpty())
		Consistently(t.read(ctx, pod)).Should(HaveField("ResourceVersion", version))
		Expect(east.link.Requests(envtest.Writes("pods"))).To(BeEmpty())
		Expect(east.copyOf(ctx, pod)()).To(HaveField("UID", there.UID))
	})

	It("is sent only if it is this target's, and waits behind a scheduling gate", func(ctx SpecContext) {
		west := t.newSite("west", env.Targets[1])
		Expect(t.hub.Client.Create(ctx, west.target)).To(Succeed())
		gated, onRealNode, unplaced, kept, pinned := t.barePod("gated"), t.barePod("real"), t.barePod("unplaced"), t.barePod("kept"), t.barePod("pinned")
		gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
		onRealNode.Spec.NodeName, unplaced.Spec.NodeName, pinned.Spec.NodeName = "worker-1", translate.NodeName(west.ref()), translate.NodeName(east.ref())
		pinned.Spec.NodeSelector = map[string]string{corev1.LabelHostname: pinned.Spec.NodeName}
		t.create(ctx, gated, onRealNode, unplaced, annotated(kept, v1alpha1.SendAnnotation, "false"))
		t.runPods(ctx, pinned)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		Expect(t.read(ctx, gated)()).To(HaveField("Spec.NodeName", ""))

		t.edit(ctx, gated, func() { gated.Spec.SchedulingGates = nil })
		Eventually(t.read(ctx, gated)).Should(bePodInPhase(corev1.PodRunning))
		Eventually(t.read(ctx, onRealNode)).Should(And(bePodInPhase(corev1.PodPending),
			HaveField("Status.Reason", v1alpha1.ReasonNoSuchNode), HaveField("Status.Message", containing("worker-1", "without spec.nodeName"))))
		t.delete(ctx, onRealNode, unplaced)
		Eventually(exists(t.read(ctx, unplaced))).Should(BeFalse(), "no kubelet would remove it")
		Eventually(exists(t.read(ctx, onRealNode))).Should(BeFalse(), "nor this one")
		Expect(east.podCreates()).To(HaveLen(2))
	})

	It("is tried again after a refusal, and after a lost create only if that never arrived", func(ctx SpecContext) {
		var allowing atomic.Bool
		east.admit(ctx, "pods", t.barePod("sample"), func(r admission.Request) admission.Response {
			return admission.ValidationResponse(allowing.Load() || r.Name != "refused", "not today")
		})
		refused := t.barePod("refused")
		t.create(ctx, refused)
		Eventually(east.assignment(ctx)).Should(haveFailure("refused", "not today"))
		allowing.Store(true)
		Eventually(t.read(ctx, refused)).Should(bePodInPhase(corev1.PodRunning))

		By("losing the answer")
		east.link.ForgetRequests()
		dropped := inject(east.link, podCreation, envtest.DropResponse())
		t.runPods(ctx, t.barePod("unanswered"))
		dropped.Remove()
		Expect(east.podCreates()).To(HaveLen(1))

		By("losing the request")
		lost := inject(east.link, podCreation, envtest.FailWith(http.StatusGatewayTimeout))
		doubtful := t.barePod("doubtful")
		t.create(ctx, doubtful)
		Eventually(east.podCreates).Should(HaveLen(2))
		lost.Remove()
		Eventually(t.read(ctx, doubtful)).Should(bePodInPhase(corev1.PodRunning))
		Expect(east.podCreates()).To(HaveLen(3))
		Eventually(east.assignment(ctx)).Should(haveAvailable(3))
	})

	It("fails if its copy is deleted or missing, and keeps an outcome that it had", func(ctx SpecContext) {
		deleted, stuck, done, missing := t.barePod("deleted"), t.barePod("stuck"), t.barePod("done"), t.barePod("missing")
		t.runPods(ctx, deleted, stuck, done, missing)
		east.setPodFinalizers(ctx, stuck, keepFinalizer)
		DeferCleanup(func(ctx SpecContext) { east.setPodFinalizers(ctx, stuck) })

		// The runner then hears at once that a copy finished and that it went.
		frozen := inject(east.link, envtest.Watches("pods"), envtest.Freeze())
		setPodStatus(ctx, east.cluster.Client, done, `{"phase":"Succeeded"}`)
		for _, pod := range []*corev1.Pod{deleted, stuck, done} {
			Expect(east.cluster.Client.Delete(ctx, pod.DeepCopy())).To(Succeed())
		}
		setPodStatus(ctx, east.cluster.Client, stuck, `{"phase":"Succeeded"}`)
		frozen.Remove()
		Eventually(t.read(ctx, deleted)).Should(And(beFailedPod(v1alpha1.ReasonCopyDeleted), haveTrue(string(corev1.DisruptionTarget)),
			HaveField("Status.ContainerStatuses", HaveEach(HaveField("State.Terminated", Not(BeNil()))))))
		Eventually(t.read(ctx, stuck)).Should(beFailedPod(v1alpha1.ReasonCopyDeleted), "to exit cleanly when told to stop is no success")
		Eventually(t.read(ctx, done)).Should(bePodInPhase(corev1.PodSucceeded))

		whileStopped(ctx, env, func() {
			Expect(east.cluster.Client.Delete(ctx, missing.DeepCopy(), client.GracePeriodSeconds(0))).To(Succeed())
			// Even without its record, a Pod that has started is not run again.
			t.edit(ctx, missing, func() { delete(missing.Annotations, v1alpha1.RunOnAnnotation) })
		})
		Eventually(t.read(ctx, missing)).Should(beFailedPod(v1alpha1.ReasonOutcomeUnknown))
		Expect(east.podCreates()).To(HaveLen(4))
	})
})
