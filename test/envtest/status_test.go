package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("Status", Label("status"), func() {
	DescribeTable("keeps `rollout status` waiting until the target has really finished", func(ctx SpecContext, targetAhead bool) {
		cluster, t := ownTarget(ctx, envtest.Workloads), newTenant(ctx)
		east := t.join(ctx, "east", cluster)
		web := t.deployment("web")
		t.create(ctx, web)
		raiseGeneration := func(d *appsv1.Deployment, cluster *envtest.Cluster) {
			for _, value := range []string{"1", "2", "3", "4"} {
				editOn(ctx, cluster.Client, d, func() { annotated(d, "example.com/count", value) })
			}
		}
		if !targetAhead {
			raiseGeneration(web, env.Hub.Cluster)
		}
		t.place(ctx)
		there := awaitCopy(ctx, east, web)
		if targetAhead {
			raiseGeneration(there, east.cluster)
		}
		rollout := func(wait string) (string, error) {
			return env.Hub.Kubectl(ctx, "rollout", "status", "deployment/web", "-n", t.app, "--timeout", wait)
		}
		Expect(rollout(timeout.String())).To(ContainSubstring("successfully rolled out"))
		Expect(there.Generation).NotTo(Equal(web.Generation))

		east.cluster.StopControllers()
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		Eventually(east.copyOf(ctx, web)).Should(haveImage("image:2"))
		Expect(rollout(quietPeriod.String())).Error().To(MatchError(ContainSubstring("timed out")))
		Expect(t.read(ctx, web)()).To(HaveField("Status.ObservedGeneration", BeNumerically("<", web.Generation)))
		Expect(east.assignment(ctx)()).To(haveState(v1alpha1.AssignmentSyncing))

		Expect(east.cluster.StartControllers(ctx)).To(Succeed())
		Expect(rollout(longTimeout.String())).To(ContainSubstring("successfully rolled out"))
		Expect(refresh(ctx, east.cluster.Client, there)).To(Succeed())
		Expect(there.Status).To(And(HaveField("ObservedGeneration", there.Generation), HaveField("UpdatedReplicas", BeEquivalentTo(2))))
		Expect(t.read(ctx, web)()).To(HaveField("Status.ObservedGeneration", web.Generation))
	},
		Entry("with the target's generation ahead", true),
		Entry("with the hub's generation ahead", false),
	)
})
