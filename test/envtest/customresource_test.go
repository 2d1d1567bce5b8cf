package envtest_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("A custom resource", Label("custom"), func() {
	var t *tenant
	var east *site
	var kind databases
	var crd *apiextensionsv1.CustomResourceDefinition
	var db *unstructured.Unstructured
	BeforeEach(func(ctx SpecContext) {
		t, kind = newTenant(ctx), newDatabases()
		east = t.join(ctx, "east", env.Targets[2], withGrace(time.Second))
		crd, db = kind.crd(sizeSchema), kind.object(t.app, "orders")
		t.allowGroups(ctx, kind.group)
		t.place(ctx)
	})
	running := func(ctx context.Context) func() {
		GinkgoHelper()
		installOn(ctx, east.cluster, crd)
		t.exportResources(ctx, kind.resource())
		t.createWhenServed(ctx, db)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		return east.untouched(ctx, db)
	}
	setStatus := func(ctx context.Context, status map[string]any) {
		GinkgoHelper()
		there := awaitCopy(ctx, east, db)
		setAt(there, status, "status")
		if crd.Spec.Versions[0].Subresources == nil {
			Expect(east.cluster.Client.Update(ctx, there)).To(Succeed())
		} else {
			Expect(east.cluster.Client.Status().Update(ctx, there)).To(Succeed())
		}
	}
	hubCRD := func() *apiextensionsv1.CustomResourceDefinition { return kind.crd(sizeSchema) }

	It("that only the target has can be applied on the hub, with its columns, status and scale", func(ctx SpecContext) {
		running(ctx)
		Expect(t.read(ctx, db)()).To(beHeld(), "it is stateful by default")
		Expect(env.Hub.Kubectl(ctx, "scale", kind.resource().String(), "orders", "--replicas=3", "-n", t.app)).Error().NotTo(HaveOccurred())
		Eventually(east.copyOf(ctx, db)).Should(haveAt(3, "spec", "replicas"))

		By("counting the target's controller's own change to the spec apart")
		there := awaitCopy(ctx, east, db)
		setStatus(ctx, map[string]any{"endpoint": "old", "observedGeneration": there.GetGeneration() - 1})
		Eventually(t.read(ctx, db)).Should(And(haveAt("old", "status", "endpoint"), haveAt(1, "status", "observedGeneration")))
		setStatus(ctx, map[string]any{"endpoint": "db.example.com", "observedGeneration": there.GetGeneration()})
		Eventually(t.read(ctx, db)).Should(haveAt(2, "status", "observedGeneration"))
		Expect(env.Hub.Kubectl(ctx, "get", kind.resource().String(), "-n", t.app)).To(containing("ENDPOINT", "db.example.com"))

		east.link.ForgetRequests()
		whileStopped(ctx, env, env.OperatorLink.ForgetRequests)
		Consistently(func() int { return len(east.writes()) + len(t.hubWrites()) }, 2*quietPeriod).Should(BeZero())
		t.delete(ctx, db)
		Eventually(exists(t.read(ctx, db))).Should(BeFalse())
		Expect(exists(east.copyOf(ctx, db))()).To(BeFalse())
	})

	It("brings back a status that is no subresource, without a loop", func(ctx SpecContext) {
		crd.Spec.Versions[0].Subresources = nil
		running(ctx)
		setStatus(ctx, map[string]any{"endpoint": "db.example.com", "observedGeneration": int64(2)})
		Eventually(t.read(ctx, db)).Should(haveAt("db.example.com", "status", "endpoint"))
		Consistently(t.read(ctx, db)).Should(HaveField("GetResourceVersion()", db.GetResourceVersion()))
	})

	It("is untouched by a link that is cut far past the grace period, and keeps its placement from failing over", func(ctx SpecContext) {
		check := running(ctx)
		west := t.join(ctx, "west", env.Targets[1])
		east.link.Cut()
		Eventually(east.status(ctx)).Should(And(haveHeartbeat(v1alpha1.HeartbeatExpired), haveResource(kind.resource(), v1alpha1.ResourceAccepted)))
		t.edit(ctx, db, func() { setAt(db, int64(2), "spec", "size") })
		whileStopped(ctx, env, func() {})
		Consistently(west.writes, 2*quietPeriod).Should(BeEmpty())
		east.reconnect()
		Eventually(east.copyOf(ctx, db)).Should(haveAt(2, "spec", "size"))
		check()
	})

	It("is untouched when its CRD is deleted on the hub, where nothing hangs", func(ctx SpecContext) {
		running(ctx)
		stateless := annotated(kind.object(t.app, "stateless"), v1alpha1.StatefulAnnotation, "false")
		t.create(ctx, stateless)
		check := east.untouched(ctx, db, stateless)
		published := hubCRD()
		Expect(refresh(ctx, env.Hub.Client, published)).To(Succeed())

		t.delete(ctx, published)
		Eventually(t.read(ctx, hubCRD()), longTimeout).ShouldNot(HaveField("UID", published.UID), "it goes, and the export publishes it again")
		Eventually(east.status(ctx)).Should(haveOrphans(2))
		check()

		t.createWhenServed(ctx, kind.object(t.app, "orders"))
		Eventually(east.copyOf(ctx, db)).Should(beManaged())
		check()
	})

	It("follows its CRD on the target through a new version, removal and a new installation", func(ctx SpecContext) {
		check := running(ctx)
		change := func(f func()) { editOn(ctx, east.cluster.Client, crd, f) }
		change(func() {
			crd.Spec.Versions = append(crd.Spec.Versions, kind.version("v2", sizeSchema))
			crd.Spec.Versions[0].Storage = false
		})
		Eventually(t.read(ctx, hubCRD())).Should(HaveField("Spec.Versions", HaveLen(2)))
		Eventually(east.status(ctx)).Should(haveResource(kind.resource(), v1alpha1.ResourceAccepted))
		check()

		change(func() { crd.Spec.Versions[0].Served = false })
		Eventually(east.status(ctx)).Should(sendIn(kind.resource(), "v2"))
		t.edit(ctx, db, func() { setAt(db, int64(2), "spec", "size") })
		inV2 := db.DeepCopy()
		inV2.SetAPIVersion(kind.group + "/v2")
		Eventually(east.copyOf(ctx, inV2)).Should(haveAt(2, "spec", "size"))

		Expect(east.cluster.Client.Delete(ctx, crd)).To(Succeed())
		Eventually(east.status(ctx)).Should(And(beReady(), haveResource(kind.resource(), v1alpha1.ResourceIncompatible, "does not serve"),
			haveCondition(v1alpha1.ConditionAPIsCompatible, v1alpha1.ReasonResourceIncompatible, "databases")))
		Eventually(exists(east.copyOf(ctx, crd))).Should(BeFalse())
		Expect(t.read(ctx, db)()).To(HaveField("GetDeletionTimestamp()", BeNil()))

		installOn(ctx, east.cluster, kind.crd(sizeSchema))
		Eventually(east.copyOf(ctx, db)).Should(haveAt(2, "spec", "size"))
		Expect(east.deletes()).To(BeEmpty())
	})

	It("stays on the target, and lets go on the hub, after it has left the export, across a restart too", func(ctx SpecContext) {
		check := running(ctx)
		export := t.export()
		t.edit(ctx, export, func() { export.Spec.Resources = export.Spec.Resources[:len(export.Spec.Resources)-1] })
		Eventually(east.status(ctx)).Should(HaveField("Status.SyncedResources", HaveLen(12)))
		whileStopped(ctx, env, func() { t.delete(ctx, db) })
		Eventually(exists(t.read(ctx, db))).Should(BeFalse())
		check()
		Expect(exists(t.read(ctx, hubCRD()))()).To(BeTrue(), "a CRD is never deleted")
	})

	It("is joined by a built-in kind beyond the default ones", func(ctx SpecContext) {
		limits := &corev1.LimitRange{ObjectMeta: t.meta("limits")}
		t.create(ctx, limits)
		t.exportResources(ctx, v1alpha1.GroupResource{Resource: "limitranges"})
		awaitCopy(ctx, east, limits)
		t.delete(ctx, limits)
		Eventually(exists(east.copyOf(ctx, limits))).Should(BeFalse())
	})
})
