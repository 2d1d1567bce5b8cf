package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func beOwnedBy(owner client.Object) OmegaMatcher {
	return HaveField("GetOwnerReferences()", ContainElement(HaveField("UID", owner.GetUID())))
}

var _ = Describe("Owners", Label("sync"), func() {
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0])
		east.placeForPods(ctx, func() { t.place(ctx) })
	})

	It("are mapped on the target, whose garbage collector still deletes no copy", func(ctx SpecContext) {
		owner, web := t.configMap("owner"), t.deployment("web")
		t.create(ctx, owner)
		web.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
		t.create(ctx, web)
		first := awaitCopy(ctx, east, owner)
		Eventually(east.copyOf(ctx, web)).Should(beOwnedBy(first))
		kept := east.untouched(ctx, web)

		Expect(east.cluster.Client.Delete(ctx, first)).To(Succeed())
		Eventually(east.copyOf(ctx, owner)).ShouldNot(HaveField("UID", first.UID))
		Eventually(east.copyOf(ctx, web)).Should(beOwnedBy(awaitCopy(ctx, east, owner)))
		kept()

		t.delete(ctx, owner)
		Eventually(exists(east.copyOf(ctx, web))).Should(BeFalse())
	})

	It("adopt a Pod and a ReplicaSet that a user wrote, as they do on a cluster", func(ctx SpecContext) {
		pod := t.barePod("web")
		t.runPods(ctx, pod)
		set := &appsv1.ReplicaSet{ObjectMeta: t.meta("old"), Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(2)), Selector: selectorOf("web"), Template: podTemplate("web")}}
		set.Labels = set.Spec.Template.Labels
		t.create(ctx, set)
		Eventually(podsNamed(ctx, t.hub.Cluster, t.app, "web")).Should(And(HaveLen(2), HaveEach(HaveField("OwnerReferences", ConsistOf(HaveField("UID", set.UID))))))
		Eventually(t.read(ctx, set)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(2)))

		By("letting the Pod go when it no longer matches")
		t.edit(ctx, pod, func() { pod.Labels["name"] = "other" })
		Eventually(t.read(ctx, pod)).Should(HaveField("OwnerReferences", BeEmpty()))

		By("scaling the ReplicaSet down for a Deployment, and deleting it when the history is full")
		web := t.deployment("web")
		web.Spec.Template.Spec.Containers[0].Image = "image:2"
		t.create(ctx, web)
		Eventually(t.read(ctx, set)).Should(And(beOwnedBy(web), haveReplicas(0), HaveField("Status.Replicas", BeZero())))
		t.edit(ctx, web, func() { web.Spec.RevisionHistoryLimit = new(int32(0)) })
		Eventually(exists(t.read(ctx, set))).Should(BeFalse())
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
	})
})
