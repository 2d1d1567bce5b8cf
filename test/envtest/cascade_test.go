package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("A deletion with the orphan policy", Label("deletion", "cascade"), func() {
	var t *tenant
	var east *site
	var pod *corev1.Pod
	stateless := func() client.Object {
		db := t.statefulSet("db")
		db.Spec.VolumeClaimTemplates = nil
		return db
	}
	// run starts a StatefulSet, and returns a check that its pod is still the same one, and has those owners.
	run := func(ctx SpecContext, db client.Object) func(owners OmegaMatcher) {
		t.create(ctx, db)
		pod = awaitCopy(ctx, east, &corev1.Pod{ObjectMeta: t.meta("db-0")})
		return func(owners OmegaMatcher) {
			GinkgoHelper()
			Eventually(east.copyOf(ctx, pod)).Should(And(
				HaveField("UID", pod.UID), HaveField("DeletionTimestamp", BeNil()), HaveField("OwnerReferences", owners)))
		}
	}
	orphan := func(ctx SpecContext, o client.Object) {
		GinkgoHelper()
		Expect(t.hub.Client.Delete(ctx, o, client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(Succeed())
	}
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0])
		t.place(ctx)
	})

	DescribeTable("leaves the pods, for the next StatefulSet to adopt", func(ctx SpecContext, original func() client.Object) {
		db := original()
		podHas := run(ctx, db)
		awaitMirror(ctx, t, pod)
		orphan(ctx, db)
		Eventually(exists(east.copyOf(ctx, db))).Should(BeFalse())
		Eventually(exists(t.read(ctx, db))).Should(BeFalse())
		podHas(BeEmpty())

		larger := t.statefulSet("db")
		larger.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("2Gi")
		larger.Spec.UpdateStrategy.Type = "OnDelete"
		if len(pod.Spec.Volumes) == 0 || pod.Spec.Volumes[0].PersistentVolumeClaim == nil {
			larger.Spec.VolumeClaimTemplates = nil
		}
		t.create(ctx, larger)
		podHas(ConsistOf(HaveField("UID", awaitCopy(ctx, east, larger).UID)))
	},
		Entry("with claims", func() client.Object { return t.statefulSet("db") }),
		Entry("without", stateless),
	)

	It("reaches a target that was away through the tombstone", func(ctx SpecContext) {
		db := t.statefulSet("db")
		podHas := run(ctx, db)
		east.link.Cut()
		orphan(ctx, db)
		Eventually(east.assignment(ctx)).Should(HaveField("Spec.Tombstones", ConsistOf(HaveField("OrphanDependents", true))))
		Eventually(t.read(ctx, db)).Should(HaveField("Finalizers", ConsistOf(v1alpha1.SyncFinalizer)))
		whileStopped(ctx, env, east.reconnect)
		Eventually(exists(east.copyOf(ctx, db))).Should(BeFalse())
		podHas(BeEmpty())
	})

	It("does so for a stateless original too, which leaves the hub at once", func(ctx SpecContext) {
		db := stateless()
		podHas := run(ctx, db)
		east.link.Cut()
		orphan(ctx, db)
		Eventually(east.assignment(ctx)).Should(HaveField("Spec.Tombstones", ConsistOf(HaveField("OrphanDependents", true))))
		whileStopped(ctx, env, east.reconnect)
		Eventually(exists(east.copyOf(ctx, db))).Should(BeFalse())
		podHas(BeEmpty())
		Eventually(east.assignment(ctx)).Should(HaveField("Spec.Tombstones", BeEmpty()))
	})
})
