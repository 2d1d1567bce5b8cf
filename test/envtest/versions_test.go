package envtest_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/support"
	"github.com/holdfast-dev/holdfast/internal/operator"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("The oldest supported target", func() {
	It("finishes Jobs on the hub, and is too old to be a hub itself", func(ctx SpecContext) {
		oldest, err := env.AddTarget(ctx, envtest.Workloads, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "skew"))
		Expect(err).NotTo(HaveOccurred(), "`hack/assets.sh skew` provides its programs")
		DeferCleanup(env.RemoveTarget, oldest)
		t := newTenant(ctx)
		east := t.join(ctx, "east", oldest)
		web, done, late := t.deployment("web"), t.job("done"), t.endlessJob("late")
		t.create(ctx, web, done, late)
		t.place(ctx)

		Eventually(east.status(ctx)).Should(HaveField("Status.KubernetesVersion", HavePrefix("v"+support.OldestTarget+".")))
		Expect(east.target).NotTo(haveTrue(v1alpha1.ConditionVersionUnsupported))
		Eventually(t.read(ctx, web)).Should(HaveField("Status.AvailableReplicas", BeEquivalentTo(2)))
		Eventually(t.read(ctx, done)).Should(haveTrue(string(batchv1.JobComplete)))
		Expect(east.copyOf(ctx, done)()).NotTo(haveTrue(string(batchv1.JobSuccessCriteriaMet)), "the hub demands what this controller does not set")

		By("failing a Job while its pod is ready")
		Eventually(t.read(ctx, late)).Should(HaveField("Status.Ready", HaveValue(BeEquivalentTo(1))))
		t.edit(ctx, late, func() { late.Spec.ActiveDeadlineSeconds = new(int64(1)) })
		Eventually(t.read(ctx, late)).Should(haveCondition(string(batchv1.JobFailed), batchv1.JobReasonDeadlineExceeded))
		Eventually(east.assignment(ctx)).Should(haveAvailable(3))

		By("saying that a resize does not follow")
		pod := t.sizedPod("sized")
		pod.Labels[envtest.SimulateLabel] = envtest.SimulatePending
		t.create(ctx, pod)
		awaitCopy(ctx, east, pod)
		resize(ctx, t.hub.Client, pod, "20m")
		Eventually(t.events(ctx, pod)).Should(ContainElement(containing("FieldNotSent", "cannot resize")))

		Expect(operator.Run(ctx, oldest.Config, operator.Options{Namespace: operator.DefaultNamespace})).
			To(MatchError(containing("the hub runs Kubernetes v1.30.", "needs 1.31 or later")))
	})
})
