package envtest_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

func haveReplicas(n int) OmegaMatcher {
	return HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(n)))
}

func haveImage(image string) OmegaMatcher {
	return HaveField("Spec.Template.Spec.Containers", ContainElement(HaveField("Image", image)))
}

var _ = Describe("Drift", Label("drift"), func() {
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0])
	})

	It("is undone in Holdfast's fields, also if it happened while the operator was down, and left alone in others", func(ctx SpecContext) {
		settings, web := t.configMap("settings"), t.deployment("web")
		settings.Data["gone"] = "soon"
		t.create(ctx, settings, web)
		t.place(ctx)
		check := east.untouched(ctx, settings, web)

		there := t.configMap("settings")
		editOn(ctx, east.cluster.Client, there, func() { there.Data["key"], there.Data["extra"] = "theirs", "theirs" })
		t.edit(ctx, settings, func() { delete(settings.Data, "gone") })
		want := HaveField("Data", Equal(map[string]string{"key": "first", "extra": "theirs"}))
		Eventually(east.copyOf(ctx, settings)).Should(want)

		whileStopped(ctx, env, func() {
			webThere := t.deployment("web")
			editOn(ctx, east.cluster.Client, there, func() { delete(there.Data, "key") })
			editOn(ctx, east.cluster.Client, webThere, func() { webThere.Spec.Template.Spec.Containers[0].Image = "theirs" })
		})
		Eventually(east.copyOf(ctx, settings)).Should(want)
		Eventually(east.copyOf(ctx, web)).Should(haveImage("image:1"))
		check()
	})

	It("leaves replicas to an autoscaler on the target, and takes them back without one", func(ctx SpecContext) {
		web := t.deployment("web")
		t.create(ctx, web)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))

		// A minimum is how a real autoscaler can be made to scale with no metrics.
		autoscaler := t.autoscaler("web")
		autoscaler.Spec.MinReplicas = new(int32(5))
		east.createThere(ctx, autoscaler)
		Eventually(east.copyOf(ctx, web), longTimeout).Should(haveReplicas(5))
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		Eventually(east.copyOf(ctx, web)).Should(haveImage("image:2"))
		Consistently(east.copyOf(ctx, web)).Should(haveReplicas(5))
		Eventually(t.read(ctx, web)).Should(And(haveReplicas(5), HaveField("Status.UpdatedReplicas", BeEquivalentTo(5))))

		By("telling a user whose number is not sent")
		t.edit(ctx, web, func() { web.Spec.Replicas = new(int32(2)) })
		Eventually(t.events(ctx, web)).Should(ContainElement(containing("Autoscaled", "set to 2, and stays 5")))
		Eventually(t.read(ctx, web)).Should(haveReplicas(5))

		By("remembering the autoscaler while it cannot be read")
		unreadable := inject(east.link, envtest.Match{Resources: []string{"horizontalpodautoscalers"}}, envtest.FailWith(500))
		whileStopped(ctx, env, func() { t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:3" }) })
		Eventually(east.copyOf(ctx, web)).Should(haveImage("image:3"))
		Expect(east.copyOf(ctx, web)()).To(haveReplicas(5))
		unreadable.Remove()

		Expect(east.cluster.Client.Delete(ctx, autoscaler)).To(Succeed())
		t.edit(ctx, web, func() { web.Spec.Replicas = new(int32(2)) })
		Eventually(east.copyOf(ctx, web)).Should(haveReplicas(2))
		Expect(east.cluster.Kubectl(ctx, "scale", "deployment/web", "--replicas=7", "-n", t.app)).Error().NotTo(HaveOccurred())
		Eventually(east.copyOf(ctx, web)).Should(haveReplicas(2))
	})

	It("lets the hub scale an autoscaled workload to zero, and back", func(ctx SpecContext) {
		web := t.deployment("web")
		t.create(ctx, web, t.autoscaler("web"))
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		Expect(east.copyOf(ctx, web)()).To(haveReplicas(2))
		for _, replicas := range []int{0, 3} {
			t.edit(ctx, web, func() { web.Spec.Replicas = new(int32(replicas)) })
			Eventually(east.copyOf(ctx, web)).Should(haveReplicas(replicas))
		}
	})

	It("does not fight a webhook's sidecar, its rewritten image or a controller's annotation", func(ctx SpecContext) {
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
		east.admit(ctx, "deployments", t.deployment("sample"), func(r admission.Request) admission.Response {
			var d appsv1.Deployment
			Expect(json.Unmarshal(r.Object.Raw, &d)).To(Succeed())
			spec := &d.Spec.Template.Spec
			if spec.Containers[0].Image = "mirror/image:1"; len(spec.Containers) == 1 {
				spec.Containers = append(spec.Containers, corev1.Container{Name: "sidecar", Image: "sidecar"})
			}
			changed, err := json.Marshal(d)
			Expect(err).NotTo(HaveOccurred())
			return admission.PatchResponseFromRaw(r.Object.Raw, changed)
		})
		web := t.deployment("web")
		t.create(ctx, web)
		there := awaitCopy(ctx, east, web)
		editOn(ctx, east.cluster.Client, there, func() { annotated(there, "example.com/scanned", "yes") })
		t.edit(ctx, web, func() { web.Spec.Replicas = new(int32(3)) })

		Eventually(east.copyOf(ctx, web)).Should(haveReplicas(3))
		Eventually(t.read(ctx, web)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(3)))
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		east.link.ForgetRequests()
		Consistently(east.writes).Should(BeEmpty())
		Expect(east.copyOf(ctx, web)()).To(And(haveImage("sidecar"), haveImage("mirror/image:1"), HaveField("Annotations", HaveKey("example.com/scanned"))))
	})

	It("makes a deleted copy again, with a warning if it was stateful", func(ctx SpecContext) {
		settings, claim := t.configMap("settings"), t.claim("files")
		claim.Spec.StorageClassName = new("binds-nothing") // One that has had a volume is not made again.
		t.create(ctx, settings, claim)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		settingsThere, claimThere := awaitCopy(ctx, east, settings), awaitCopy(ctx, east, claim)
		Expect(east.cluster.Client.Delete(ctx, settingsThere)).To(Succeed())
		Expect(east.cluster.Client.Delete(ctx, claimThere)).To(Succeed())

		Eventually(east.copyOf(ctx, settings)).ShouldNot(HaveField("UID", settingsThere.UID))
		Eventually(east.copyOf(ctx, claim)).ShouldNot(HaveField("UID", claimThere.UID))
		Eventually(t.events(ctx, claim)).Should(ContainElement(containing("CopyDeleted", "without its data")))
		Expect(t.events(ctx, settings)()).To(BeEmpty())
	})

	It("replaces a stateless copy for an immutable field, but never a stateful one", func(ctx SpecContext) {
		web, claim := t.deployment("web"), t.claim("files")
		t.create(ctx, web, claim)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		webThere, claimThere := awaitCopy(ctx, east, web), awaitCopy(ctx, east, claim)

		whileStopped(ctx, env, func() {
			t.edit(ctx, claim, func() { claim.Finalizers = nil })
			t.delete(ctx, web, claim)
			Eventually(exists(t.read(ctx, claim))).Should(BeFalse(), "the hub's own protection lets go")
			web, claim = t.deployment("other"), t.claim("files")
			web.Name, claim.Spec.AccessModes = "web", []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
			t.create(ctx, web, claim)
		})
		Eventually(east.copyOf(ctx, web)).Should(And(Not(HaveField("UID", webThere.UID)), HaveField("Spec.Selector", selectorOf("other"))))
		Eventually(east.assignment(ctx)).Should(And(haveState(v1alpha1.AssignmentFailing), haveFailure("files", "is kept as it is", "immutable")))
		Expect(east.copyOf(ctx, claim)()).To(HaveField("UID", claimThere.UID))
		Expect(east.link.Requests(envtest.Deletes("persistentvolumeclaims"))).To(BeEmpty())
	})
})
