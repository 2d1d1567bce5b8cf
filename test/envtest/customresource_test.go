package envtest_test

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("A custom resource", Label("custom"), func() {
	var t *tenant
	var east *site
	var kind databases
	var crd *apiextensionsv1.CustomResourceDefinition
	var db *unstructured.Unstructured
	BeforeEach(func(ctx SpecContext) {
		t, kind = newTenant(ctx), newDatabases()
		east = t.join(ctx, "east", env.Targets[2], withGrace(time.Hour))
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
		crd.Spec.Names.Categories = []string{"all", "data"}
		running(ctx)
		Expect(t.read(ctx, hubCRD())()).To(HaveField("Spec.Names.Categories", ConsistOf("data")))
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
		Consistently(func() []envtest.Request {
			return append(east.writes(), env.OperatorLink.Requests(envtest.Writes("databases"))...)
		}, 2*quietPeriod).Should(BeEmpty())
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
		t.edit(ctx, east.target, func() { withGrace(time.Second)(east.target) })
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

	It("still counts as state after its CRD has left the hub for good", func(ctx SpecContext) {
		running(ctx)
		settings := t.configMap("settings")
		t.create(ctx, settings)
		check := east.untouched(ctx, db, settings)
		Eventually(east.assignment(ctx)).Should(HaveField("Status.HoldsState", true))
		w := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: t.home}}
		t.edit(ctx, w, func() { w.Spec.PublishAPIGroups = nil })
		t.delete(ctx, hubCRD())
		Eventually(exists(t.read(ctx, hubCRD()))).Should(BeFalse())
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		Consistently(east.assignment(ctx)).Should(HaveField("Status.HoldsState", true))

		Expect(env.Hub.Client.DeleteAllOf(ctx, &v1alpha1.Placement{}, client.InNamespace(t.home))).To(Succeed())
		Eventually(east.copyOf(ctx, settings)).Should(beOrphan("Unplaced"))
		check()
	})

	It("is no state to a workspace that does not send it", func(ctx SpecContext) {
		running(ctx)
		other := newTenant(ctx)
		west, settings := other.join(ctx, "west", env.Targets[1]), other.configMap("settings")
		other.create(ctx, settings, kind.object(other.app, "unsent"))
		placement := other.place(ctx)
		Eventually(other.read(ctx, placement)).Should(And(HaveField("Status.Available", BeEquivalentTo(1)),
			HaveField("Status.Targets", ConsistOf(HaveField("HoldsState", false)))))
		other.delete(ctx, placement)
		Eventually(exists(west.copyOf(ctx, settings))).Should(BeFalse())
	})

	It("is sent in the version that someone else's CRD on the hub serves, with a status of bounded size", func(ctx SpecContext) {
		installOn(ctx, env.Hub.Cluster, hubCRD())
		crd.Spec.Versions[0].Storage = false
		crd.Spec.Versions = append(crd.Spec.Versions, kind.version("v2", sizeSchema))
		running(ctx)
		Expect(east.status(ctx)()).To(sendIn(kind.resource(), "v1"))
		setStatus(ctx, map[string]any{"endpoint": strings.Repeat("x", 300<<10)})
		Eventually(east.assignment(ctx)).Should(haveFailure("orders", "larger than 256 KiB"))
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
		Eventually(east.status(ctx)).Should(HaveField("Status.SyncedResources", HaveLen(len(defaultExport))))
		whileStopped(ctx, env, func() { t.delete(ctx, db) })
		Eventually(exists(t.read(ctx, db))).Should(BeFalse())
		check()
		Expect(exists(t.read(ctx, hubCRD()))()).To(BeTrue(), "a CRD is never deleted")
	})

	It("is joined by a built-in kind beyond the default ones", func(ctx SpecContext) {
		template := t.podTemplateObject("template")
		t.create(ctx, template)
		t.exportResources(ctx, podTemplates)
		Expect(env.Hub.Client.Patch(ctx, t.export(), admissionPatch(`spec: {resources: [{resource: bindings}]}`))).To(MatchError(containing("no cluster stores")))
		awaitCopy(ctx, east, template)
		t.delete(ctx, template)
		Eventually(exists(east.copyOf(ctx, template))).Should(BeFalse())
	})
})
