package envtest_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// manifestOf returns what a backup of manifests keeps of a hub object.
func manifestOf(ctx context.Context, t *tenant, o client.Object) client.Object {
	GinkgoHelper()
	saved := o.DeepCopyObject().(client.Object)
	Expect(refresh(ctx, t.hub.Client, saved)).To(Succeed())
	saved.SetUID("")
	saved.SetResourceVersion("")
	saved.SetManagedFields(nil)
	if job, ok := saved.(*batchv1.Job); ok {
		job.Spec.Selector, job.Spec.Template.Labels, job.Labels = nil, podTemplate(job.Name).Labels, nil
	}
	return saved
}

var _ = Describe("A hub that loses its past", Label("restore"), startFirst, Ordered, ContinueOnFailure, func() {
	var own *envtest.Environment
	var t *tenant
	var east *site
	// ruined is true after a spec that has left the hub without CRDs. Only a spec that follows pays for a new one.
	var ruined bool
	BeforeAll(func(ctx SpecContext) { own = ownHub(ctx) })
	BeforeEach(func(ctx SpecContext) {
		if ruined {
			Expect(own.Hub.Reset(ctx)).To(Succeed())
			Expect(own.StartOperator(ctx)).To(Succeed())
			ruined = false
		}
		t = newTenantOn(ctx, own.Hub)
		east = t.join(ctx, "east", env.Targets[0], withGrace(time.Hour))
	})

	DescribeTable("by an etcd restore adopts what it knows, and keeps the rest as orphans", func(ctx SpecContext, operatorRuns bool) {
		settings, erased, job := t.configMap("settings"), t.configMap("erased"), t.endlessJob("once")
		t.create(ctx, settings, erased, job, t.claim("files"))
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(4))
		snapshot, err := own.Hub.Snapshot(ctx)
		Expect(err).NotTo(HaveOccurred())

		east.finishPods(ctx)
		Eventually(t.read(ctx, job)).Should(beComplete())
		t.delete(ctx, job)
		Eventually(exists(east.copyOf(ctx, job))).Should(BeFalse())
		east.link.ForgetRequests()
		newer, newerClaim, inNewerNamespace := t.configMap("newer"), t.claim("newer"), t.configMap("elsewhere")
		inNewerNamespace.Namespace = t.addNamespace(ctx)
		t.create(ctx, newer, newerClaim, inNewerNamespace)
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		Eventually(east.copyOf(ctx, settings)).Should(haveData("second"))
		check := east.untouched(ctx, settings, t.claim("files"), newer, newerClaim, inNewerNamespace)

		restore := func() { Expect(own.Hub.Restore(ctx, snapshot)).To(Succeed()) }
		if operatorRuns {
			restore()
		} else {
			whileStopped(ctx, own, restore)
		}
		Eventually(east.status(ctx), longTimeout).Should(HaveField("Status.Orphans.Sample", ConsistOf(
			And(HaveField("Name", "newer"), HaveField("Reason", "HubRestored")), HaveField("Name", "newer"), HaveField("Name", "elsewhere"))))
		Eventually(east.copyOf(ctx, settings)).Should(And(beManaged(), haveData("first")))
		Eventually(t.read(ctx, job)).Should(haveUnknownOutcome())
		Expect(east.runs()).To(BeEmpty())
		check()

		By("trusting its history again from there on")
		whileStopped(ctx, own, func() { t.delete(ctx, erased) })
		Eventually(exists(east.copyOf(ctx, erased))).Should(BeFalse())
	},
		Entry("under a running operator", true),
		Entry("with the operator stopped", false),
	)

	It("by being rebuilt from manifests, under its old id, adopts in place and runs no Job again", func(ctx SpecContext) {
		settings, job := t.configMap("settings"), t.job("once")
		// Every port of this one that the hub allocates looks chosen in a backup.
		balancer := t.service("balancer")
		balancer.Spec.Type, balancer.Spec.ExternalTrafficPolicy = corev1.ServiceTypeLoadBalancer, corev1.ServiceExternalTrafficPolicyLocal
		originals := []client.Object{settings, job, t.claim("files"), t.deployment("web"), balancer, t.barePod("bare")}
		t.create(ctx, originals...)
		placement := t.place(ctx)
		Eventually(t.read(ctx, job)).Should(beComplete())
		Eventually(t.read(ctx, t.barePod("bare"))).Should(bePodInPhase(corev1.PodRunning))
		root := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.RootWorkspaceName}}
		Expect(refresh(ctx, own.Hub.Client, root)).To(Succeed())
		workspace := manifestOf(ctx, t, &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: t.home}})
		target := manifestOf(ctx, t, east.target).(*v1alpha1.SyncTarget)
		var backup []client.Object
		for _, o := range append([]client.Object{namespace(t.app), placement}, originals...) {
			backup = append(backup, manifestOf(ctx, t, o))
		}
		newer := t.configMap("newer")
		t.create(ctx, newer)
		check := east.untouched(ctx, append(originals, newer)...)

		Expect(own.Hub.Reset(ctx)).To(Succeed())
		own.Operator.HubID = root.Annotations[v1alpha1.HubIDAnnotation]
		Expect(own.StartOperator(ctx)).To(Succeed())
		t.create(ctx, workspace)
		Eventually(t.read(ctx, workspace)).Should(beReady())
		Expect(own.Hub.Join(ctx, east.link, target)).To(Succeed())
		Eventually(east.status(ctx)).Should(haveOrphans(7), "an empty hub deletes nothing")
		t.create(ctx, backup...)

		Eventually(east.assignment(ctx)).Should(haveAvailable(6))
		Eventually(east.status(ctx)).Should(HaveField("Status.Orphans.Sample", ConsistOf(HaveField("Name", "newer"))))
		Eventually(t.read(ctx, job)).Should(beComplete())
		Eventually(t.read(ctx, t.barePod("bare"))).Should(bePodInPhase(corev1.PodRunning))
		Expect(east.runs()).To(HaveLen(1))
		check()
	})

	DescribeTable("by losing Holdfast's CRDs touches no copy, and lets nothing hang", func(ctx SpecContext, names []string) {
		claim, settings := t.claim("files"), t.configMap("settings")
		stateless := t.configMap("stateless")
		stateless.Namespace = t.addNamespace(ctx)
		t.create(ctx, claim, settings, stateless)
		t.place(ctx)
		pod := t.barePod("bare")
		// The namespace's deletion waits this out. It leaves a runner ample time for a wrong delete.
		pod.Spec.TerminationGracePeriodSeconds = new(int64(2 * quietPeriod / time.Second))
		t.runPods(ctx, pod)
		Eventually(east.assignment(ctx)).Should(haveAvailable(3))
		check := east.untouched(ctx, claim, settings, stateless, pod)
		east.link.ForgetRequests()
		ruined = true

		var crds []client.Object
		for _, name := range names {
			crds = append(crds, &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
		t.delete(ctx, crds...)
		for _, crd := range crds {
			Eventually(exists(t.read(ctx, crd)), longTimeout).Should(BeFalse())
		}
		t.delete(ctx, namespace(t.app))
		Eventually(exists(t.read(ctx, namespace(t.app))), longTimeout).Should(BeFalse())
		Expect(east.writes()).To(BeEmpty())
		check()
	},
		Entry("all of them", removal.CRDNames),
		Entry("only Placements", []string{"placements." + v1alpha1.GroupName}),
	)
})
