package envtest_test

import (
	"context"
	"net/http"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

func evict(ctx context.Context, c client.Client, pod *corev1.Pod, grace *int64) error {
	return c.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, DeleteOptions: &metav1.DeleteOptions{GracePeriodSeconds: grace}})
}

var evictions = envtest.Match{Subresource: "eviction"}

var _ = Describe("An eviction on the hub", Label("eviction"), func() {
	It("takes as many mirrors as the target's own budget allows", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		web := t.deployment("web")
		web.Spec.Replicas = new(int32(4))
		t.create(ctx, web)
		t.place(ctx)
		mirrors := t.awaitRunningMirrors(ctx, 4)
		east.startNoPods(ctx)
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: t.meta("web"), Spec: policyv1.PodDisruptionBudgetSpec{Selector: selectorOf("web"), MaxUnavailable: new(intstr.FromInt32(1))}}
		east.createThere(ctx, budget)
		Eventually(east.copyOf(ctx, budget)).Should(HaveField("Status.DisruptionsAllowed", BeEquivalentTo(1)))

		answers := make([]error, len(mirrors))
		var asking sync.WaitGroup
		for i := range mirrors {
			asking.Go(func() { answers[i] = evict(ctx, t.hub.Client, &mirrors[i], nil) })
		}
		asking.Wait()
		refused := And(Satisfy(apierrors.IsTooManyRequests), MatchError(containing(east.ref().String(), "disruption budget")))
		Expect(answers).To(ConsistOf(BeNil(), refused, refused, refused))
		t.awaitRunningMirrors(ctx, 3)
		Expect(east.deletes()).To(HaveEach(HaveField("Subresource", "eviction")))
	})

	It("reaches a target that was away as an eviction, with its grace period", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0], withGrace(time.Second))
		pod := t.barePod("web")
		pod.Labels = selectorOf("web").MatchLabels
		east.placeForPods(ctx, func() { t.place(ctx) })
		t.runPods(ctx, pod)
		east.setPodFinalizers(ctx, pod, "example.com/hold")
		budget := t.disruptionBudget("web", 1)
		east.createThere(ctx, budget)

		east.link.Cut()
		Eventually(east.status(ctx)).ShouldNot(beReady())
		Expect(evict(ctx, t.hub.Client, pod, new(int64(7)))).To(Succeed())
		Eventually(exists(t.read(ctx, pod))).Should(BeFalse())
		east.reconnect()
		Eventually(east.assignment(ctx)).Should(haveFailure("web", "disruption budget"))
		Expect(east.copyOf(ctx, pod)()).To(HaveField("GetDeletionTimestamp()", BeNil()))

		Expect(east.cluster.Client.Delete(ctx, budget)).To(Succeed())
		Eventually(east.link.Requests).WithArguments(evictions).Should(ContainElement(HaveField("Code", http.StatusCreated)))
		Expect(east.copyOf(ctx, pod)()).To(HaveField("GetDeletionTimestamp()", Not(BeNil())))
		Expect(east.deletes()).To(HaveEach(HaveField("Subresource", "eviction")))
		east.setPodFinalizers(ctx, pod)
	})

	It("by the pod garbage collector leaves a finished mirror alone", func(ctx SpecContext) {
		t := newTenant(ctx)
		t.join(ctx, "east", env.Targets[0])
		t.create(ctx, t.job("once"))
		t.place(ctx)
		Eventually(t.hubPods(ctx)).Should(ConsistOf(HaveField("Status.Phase", corev1.PodSucceeded)))
		collector := admissionAs("system:serviceaccount:kube-system:pod-garbage-collector")
		Expect(collector.Delete(ctx, &present(t.hubPods(ctx))[0], client.GracePeriodSeconds(0))).To(MatchError(ContainSubstring("goes when its target collects the real one")))
	})
})
