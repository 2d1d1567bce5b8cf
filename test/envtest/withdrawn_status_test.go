package envtest_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("A withdrawn original", func() {
	var (
		t    *tenant
		east *site
		web  *appsv1.Deployment
	)
	serve := HaveField("Status.AvailableReplicas", BeEquivalentTo(2))
	beRecorded := HaveField("Annotations", HaveKey(v1alpha1.WithdrawnAnnotation))
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east, web = t.join(ctx, "east", env.Targets[0]), t.deployment("web")
		t.create(ctx, web)
	})
	giveAddress := func(ctx context.Context, c client.Client, service *corev1.Service) {
		GinkgoHelper()
		patch := client.MergeFrom(service.DeepCopy())
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: "shop.example.com"}}
		Expect(c.Status().Patch(ctx, service, patch)).To(Succeed())
	}

	It("loses its copy's status, even across a restart, and keeps an outcome or another's status", func(ctx SpecContext) {
		done, running := t.job("done"), t.endlessJob("running")
		balanced, own := t.service("balanced"), annotated(t.service("own"), v1alpha1.SendAnnotation, "false")
		balanced.Spec.Type, own.Spec.Type = corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeLoadBalancer
		t.create(ctx, done, running, balanced, own)
		placement := t.place(ctx)
		giveAddress(ctx, t.hub.Client, own)
		giveAddress(ctx, east.cluster.Client, awaitCopy(ctx, east, balanced))
		haveAddress := HaveField("Status.LoadBalancer.Ingress", HaveLen(1))
		Eventually(t.read(ctx, balanced)).Should(haveAddress)
		Eventually(t.read(ctx, web)).Should(serve)
		Eventually(t.read(ctx, done)).Should(haveTrue(string(batchv1.JobComplete)))
		Eventually(t.read(ctx, running)).Should(HaveField("Status.Active", BeEquivalentTo(1)))

		By("keeping the operator from the Deployment until it has restarted")
		blocked := inject(env.OperatorLink, envtest.Match{Resources: []string{"deployments"}, Subresource: "status", Namespace: t.app}, envtest.FailWith(500))
		t.delete(ctx, placement)
		Eventually(t.read(ctx, balanced), longTimeout).ShouldNot(haveAddress)
		Expect(t.read(ctx, web)()).To(serve)
		whileStopped(ctx, env, blocked.Remove)

		Eventually(t.read(ctx, namespace(t.app))).ShouldNot(beRecorded)
		Expect(t.read(ctx, web)()).To(HaveField("Status", BeZero()))
		Expect(t.read(ctx, running)()).To(HaveField("Status.Active", BeZero()))
		Expect(t.read(ctx, done)()).To(haveTrue(string(batchv1.JobComplete)))
		Expect(t.read(ctx, own)()).To(haveAddress)

		t.place(ctx)
		Eventually(t.read(ctx, web), longTimeout).Should(serve)
	})

	It("keeps its status while its copy runs as an orphan, until that is pruned", func(ctx SpecContext) {
		claim, database, pod := t.claim("files"), t.statefulSet("database"), t.barePod("lone")
		t.create(ctx, claim, database)
		placement := t.place(ctx)
		awaitCopy(ctx, east, &corev1.ServiceAccount{ObjectMeta: t.meta("default")})
		t.runPods(ctx, pod)
		Eventually(t.read(ctx, web)).Should(serve)
		Eventually(t.read(ctx, database)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(1)))
		Eventually(t.read(ctx, claim)).Should(HaveField("Status.Phase", corev1.ClaimBound))

		t.delete(ctx, placement)
		Eventually(east.status(ctx)).Should(And(haveOrphans(4), HaveField("Status.Orphans.Namespaces", ConsistOf(t.app))))
		Expect(t.read(ctx, namespace(t.app))()).To(beRecorded)
		Consistently(t.read(ctx, web)).Should(serve)

		t.edit(ctx, east.target, func() { annotated(east.target, v1alpha1.PruneAnnotation, east.target.Status.Orphans.Digest()) })
		Eventually(t.read(ctx, namespace(t.app))).ShouldNot(beRecorded)
		Expect(t.read(ctx, web)()).To(HaveField("Status", BeZero()))
		Expect(t.read(ctx, database)()).To(HaveField("Status.ReadyReplicas", BeZero()))
		Expect(t.read(ctx, claim)()).To(HaveField("Status.Phase", corev1.ClaimPending))
		Expect(t.read(ctx, pod)()).To(beFailedPod(v1alpha1.ReasonWithdrawn))
	})
})
