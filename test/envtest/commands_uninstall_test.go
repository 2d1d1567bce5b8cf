package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/operator"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("uninstall", Label("commands"), Ordered, func() {
	const othersFinalizer = "example.com/keep"
	var (
		own           *envtest.Environment
		t             *tenant
		east          *site
		kept, deleted *corev1.PersistentVolumeClaim
		mirrored      *batchv1.Job
	)
	uninstall := func() *gexec.Session { return launchCommand(own.Hub, nil, "uninstall") }
	installed := []client.Object{
		&registrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: admission.ConfigurationName}},
		&registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: admission.ConfigurationName}},
		&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: operator.DefaultNamespace, Name: operator.CanaryName}},
	}

	BeforeAll(func(ctx SpecContext) {
		var err error
		own, err = envtest.Start(ctx, envtest.Options{Log: GinkgoWriter})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(own.Stop)

		t = newTenantOn(ctx, own.Hub)
		east = t.join(ctx, "east", env.Targets[2])
		kept, deleted = t.claim("kept"), t.claim("deleted")
		kept.Finalizers = []string{othersFinalizer}
		t.create(ctx, kept, deleted)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(HaveField("Status.Synced", BeEquivalentTo(2)))
		for _, o := range []client.Object{kept, deleted, east.target, namespace(t.app)} {
			Eventually(t.read(ctx, o)).Should(beHeld())
		}
		mirrored = t.job("born")
		east.createThere(ctx, mirrored)
		awaitMirror(ctx, t, mirrored)
	})

	JustAfterEach(func(ctx SpecContext) { east.untouched(ctx, kept, deleted)() })

	It("refuses while the webhooks answer", func(ctx SpecContext) {
		Expect(complaintOf(uninstall())).To(containing("an operator is running", "webhooks answer"))
		Expect(t.read(ctx, kept)()).To(beHeld())
	})

	It("refuses while the Lease is being renewed", func(ctx SpecContext) {
		Expect(own.StopOperator()).To(Succeed())
		lease := &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: operator.DefaultNamespace, Name: operator.LeaseName},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("leader"), LeaseDurationSeconds: new(int32(15)), RenewTime: new(metav1.NowMicro())},
		}
		t.create(ctx, lease)
		session := uninstall()
		Eventually(session).Should(gbytes.Say("is held"))
		// This last renewal is what a killed leader leaves for the next spec.
		t.edit(ctx, lease, func() { lease.Spec.RenewTime, lease.Spec.LeaseDurationSeconds = new(metav1.NowMicro()), new(int32(1)) })

		Expect(complaintOf(session)).To(ContainSubstring("is being renewed"))
		for _, o := range installed {
			Expect(exists(t.read(ctx, o))()).To(BeTrue())
		}
	})

	It("removes the webhooks, the canary and its own finalizers, and can be run again", func(ctx SpecContext) {
		t.delete(ctx, deleted)
		east.link.ForgetRequests()
		Expect(outputOf(uninstall())).To(containing(
			"Deleted ValidatingWebhookConfiguration holdfast", "2 object(s) of kind PersistentVolumeClaim", "kind SyncTarget", "kind Namespace",
			"1 mirror(s) of kind Job.batch", "Deleted Node "+east.virtualNode().Name, "kubectl delete crd workspaces.workload.kcp.io"))

		for _, o := range installed {
			Expect(exists(t.read(ctx, o))()).To(BeFalse())
		}
		for _, o := range []client.Object{kept, east.target, namespace(t.app)} {
			Expect(t.read(ctx, o)()).NotTo(beHeld())
		}
		Expect(exists(east.copyOf(ctx, mirrored))()).To(BeTrue())
		Expect(own.Hub.Kubectl(ctx, "get", "jobs,nodes", "-A", "-o", "name")).To(BeEmpty())
		Expect(kept.Finalizers).To(ContainElement(othersFinalizer))
		Eventually(exists(t.read(ctx, deleted))).Should(BeFalse())
		Expect(east.writes()).To(BeEmpty())

		Expect(outputOf(uninstall())).To(ContainSubstring("has no webhook or finalizer"))
	})

	It("finishes the deletion of the CRDs, and works without them", func(ctx SpecContext) {
		hold := func(o client.Object) {
			t.edit(ctx, o, func() { o.SetFinalizers(append(o.GetFinalizers(), v1alpha1.SyncFinalizer)) })
		}
		hold(east.target)
		Expect(own.Hub.Kubectl(ctx, append([]string{"delete", "crd", "--wait=false"}, removal.CRDNames...)...)).Error().NotTo(HaveOccurred())
		Eventually(t.read(ctx, east.target)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Expect(outputOf(uninstall())).To(containing("kind SyncTarget", "No CRD"))
		Eventually(func() (string, error) { return own.Hub.Kubectl(ctx, "get", "crd", "-o", "name") }).Should(BeEmpty())

		hold(kept)
		Expect(outputOf(uninstall())).To(containing("kind PersistentVolumeClaim", "No CRD"))
		Expect(t.read(ctx, kept)()).NotTo(beHeld())
	})
})
