package envtest_test

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// takePod deletes a Pod as the hub's taint eviction does.
func (t *tenant) takePod(ctx context.Context, pod *corev1.Pod) {
	GinkgoHelper()
	setPodStatus(ctx, t.hub.Client, pod, `{"conditions":[{"type":"DisruptionTarget","status":"True","reason":"DeletionByTaintManager"}]}`)
	t.delete(ctx, pod)
}

var _ = Describe("Deleting a Pod written on the hub", Label("pod"), func() {
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) { t = newTenant(ctx) })
	join := func(ctx context.Context, grace time.Duration) {
		GinkgoHelper()
		east = t.join(ctx, "east", env.Targets[0], withGrace(grace))
		east.placeForPods(ctx, func() { t.place(ctx) })
	}
	gone := func(ctx context.Context, pods ...*corev1.Pod) {
		GinkgoHelper()
		for _, pod := range pods {
			Eventually(exists(t.read(ctx, pod))).Should(BeFalse(), pod.Name)
			Expect(exists(east.copyOf(ctx, pod))()).To(BeFalse(), pod.Name)
		}
	}
	// A Pod with no grace period waits only a few seconds for its copy, so either may go first.
	goneAtOnce := func(ctx context.Context, pod *corev1.Pod) {
		GinkgoHelper()
		Eventually(exists(east.copyOf(ctx, pod))).Should(BeFalse(), pod.Name)
		gone(ctx, pod)
	}

	It("passes the grace period on, and lasts as long as the copy", func(ctx SpecContext) {
		join(ctx, longTimeout)
		slow, held, finished, evicted, taken := t.barePod("slow"), t.barePod("held"), t.barePod("finished"), t.barePod("evicted"), t.barePod("taken")
		held.Finalizers = []string{keepFinalizer}
		t.runPods(ctx, held, finished, evicted, taken)
		// A simulated kubelet would end the copy at once, so this one is put on a node that has none.
		slow.Spec.SchedulerName = "nobody"
		t.create(ctx, slow)
		there := awaitCopy(ctx, east, slow)
		Expect(east.cluster.Client.SubResource("binding").Create(ctx, there,
			&corev1.Binding{ObjectMeta: t.meta("slow"), Target: corev1.ObjectReference{Kind: "Node", Name: "silent"}})).To(Succeed())

		for _, seconds := range []int64{600, 300} {
			Expect(t.hub.Client.Delete(ctx, slow, client.GracePeriodSeconds(seconds))).To(Succeed())
			Eventually(east.copyOf(ctx, slow)).Should(beDeletedWithin(seconds))
		}
		setPodStatus(ctx, east.cluster.Client, there, `{"message":"stopping"}`)
		Eventually(t.read(ctx, slow)).Should(HaveField("Status.Message", "stopping"))
		Expect(t.hub.Client.Delete(ctx, slow, client.GracePeriodSeconds(0))).To(Succeed())
		goneAtOnce(ctx, slow)

		By("not waiting for other finalizers, which see an outcome")
		t.delete(ctx, held)
		Eventually(t.read(ctx, held)).Should(And(beFailedPod(v1alpha1.ReasonDeleted), Not(beHeld()), beDeletedWithin(0)))
		t.edit(ctx, held, func() { held.Finalizers = nil })

		By("deleting a finished Pod, and evicting one")
		setPodStatus(ctx, east.cluster.Client, finished, `{"phase":"Succeeded"}`)
		Eventually(t.read(ctx, finished)).Should(bePodInPhase(corev1.PodSucceeded))
		t.delete(ctx, finished)
		Expect(t.hub.Client.SubResource("eviction").Create(ctx, evicted, &policyv1.Eviction{})).To(Succeed())
		gone(ctx, held, evicted)
		goneAtOnce(ctx, finished)

		By("leaving the copy of a Pod that the hub took")
		t.takePod(ctx, taken)
		Eventually(exists(t.read(ctx, taken))).Should(BeFalse())
		Expect(east.copyOf(ctx, taken)()).To(And(beOrphan(string(retention.TakenByHub)), HaveField("DeletionTimestamp", BeNil())))
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
	})

	It("waits a bounded time for a lost target, which follows when it returns", func(ctx SpecContext) {
		join(ctx, 4*time.Second)
		deleted, forced, taken := t.barePod("deleted"), t.barePod("forced"), t.barePod("taken")
		t.runPods(ctx, deleted, forced, taken)
		east.link.Cut()
		Eventually(east.status(ctx)).ShouldNot(beReady())
		began := time.Now()
		t.delete(ctx, deleted)
		t.takePod(ctx, taken)
		Expect(t.hub.Client.Delete(ctx, forced, client.GracePeriodSeconds(0))).To(Succeed())
		Eventually(exists(t.read(ctx, deleted))).Should(BeFalse())
		Expect(time.Since(began)).To(BeNumerically(">=", 3*time.Second))
		Eventually(exists(t.read(ctx, forced))).Should(BeFalse())
		Eventually(exists(t.read(ctx, taken))).Should(BeFalse())
		Eventually(east.assignment(ctx)).Should(And(HaveField("Spec.Tombstones", HaveLen(3)),
			haveCondition(v1alpha1.ConditionDeletionWaiting, v1alpha1.ReasonWaitingForTarget, "pods/", "no longer waits")))

		whileStopped(ctx, env, east.reconnect)
		Eventually(east.assignment(ctx)).Should(HaveField("Spec.Tombstones", BeEmpty()))
		gone(ctx, deleted, forced)
		Expect(east.copyOf(ctx, taken)()).To(And(beOrphan(string(retention.TakenByHub)), HaveField("DeletionTimestamp", BeNil())))
	})

	It("leaves an orphan running, and every copy in a removal", func(ctx SpecContext) {
		east = t.join(ctx, "east", env.Targets[0])
		var placement *v1alpha1.Placement
		east.placeForPods(ctx, func() { placement = t.place(ctx) })
		adopted, dropped := t.barePod("adopted"), t.barePod("dropped")
		t.create(ctx, t.claim("files"))
		t.runPods(ctx, adopted, dropped)
		stillThere := east.untouched(ctx, adopted, dropped)

		t.delete(ctx, placement)
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		Expect(east.copyOf(ctx, adopted)()).To(beOrphan(string(v1alpha1.WithdrawalUnplaced)))
		t.delete(ctx, dropped)
		Eventually(exists(t.read(ctx, dropped))).Should(BeFalse())
		t.place(ctx)
		Eventually(east.copyOf(ctx, adopted)).Should(beManaged())
		Expect(t.read(ctx, adopted)()).To(And(beHeld(), bePodInPhase(corev1.PodRunning)))

		By("deleting the home namespace")
		t.delete(ctx, namespace(t.home), adopted)
		Eventually(exists(t.read(ctx, adopted))).WithTimeout(longTimeout).Should(BeFalse())
		stillThere()
	})

	It("is awaited by a move, and does not hold up its namespace's deletion", func(ctx SpecContext) {
		join(ctx, longTimeout)
		first, unready := t.barePod("first"), t.barePod("unready")
		unready.Labels[envtest.SimulateLabel] = envtest.SimulatePending
		t.create(ctx, unready)
		t.runPods(ctx, first)
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))

		west := t.join(ctx, "west", env.Targets[1])
		east.drain(ctx)
		Eventually(east.assignment(ctx)).Should(await("pods/first, pods/unready to finish there"))
		Expect(t.read(ctx, first)()).To(bePodInPhase(corev1.PodRunning))
		t.delete(ctx, first, unready)
		Eventually(exists(east.assignment(ctx))).WithTimeout(longTimeout).Should(BeFalse())
		for _, pod := range []*corev1.Pod{first, unready} {
			Expect(exists(east.copyOf(ctx, pod))()).To(BeFalse())
		}
		second := t.barePod("second")
		t.runPods(ctx, second)
		Expect(second.Spec.NodeName).To(Equal(translate.NodeName(west.ref())))
		Expect(slices.DeleteFunc(west.podCreates(), func(r envtest.Request) bool { return r.Code != 201 })).To(HaveLen(1))

		ns := namespace(t.app)
		t.delete(ctx, ns)
		Eventually(exists(t.read(ctx, ns))).WithTimeout(longTimeout).Should(BeFalse())
		Expect(west.link.Requests(envtest.Deletes("pods"))).NotTo(BeEmpty())
	})
})
