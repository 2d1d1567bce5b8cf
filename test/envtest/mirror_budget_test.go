package envtest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// podStorm answers a namespace's watch of Pods with many that never stop changing. A real
// server would spend the machine on storing them, and could not change them nearly as fast.
type podStorm struct {
	template *corev1.Pod
	pods     int
	changes  atomic.Int64
	// calm makes the round after the current one the last.
	calm atomic.Bool
}

func (s *podStorm) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	pod, encoder := s.template.DeepCopy(), json.NewEncoder(w)
	pod.TypeMeta, pod.Status.Phase = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, corev1.PodRunning
	send := func(event watch.EventType, o *corev1.Pod) {
		o.ResourceVersion = strconv.FormatInt(s.changes.Add(1), 10)
		_ = encoder.Encode(struct {
			Type   watch.EventType `json:"type"`
			Object *corev1.Pod     `json:"object"`
		}{event, o})
	}
	pace := time.NewTicker(50 * time.Millisecond)
	defer pace.Stop()
	round := func(event watch.EventType, reason string) {
		for i := 0; i < s.pods && r.Context().Err() == nil; i++ {
			pod.Name, pod.UID, pod.Status.Reason = fmt.Sprint("storm-", i), types.UID(fmt.Sprint("uid-", i)), reason
			if send(event, pod); event == watch.Modified && i%100 == 0 {
				<-pace.C
			}
		}
		w.(http.Flusher).Flush()
	}
	round(watch.Added, "New")
	send(watch.Bookmark, &corev1.Pod{TypeMeta: pod.TypeMeta, ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}}})
	for i := 0; !s.calm.Load() && r.Context().Err() == nil; i++ {
		round(watch.Modified, fmt.Sprint("Round", i))
	}
	round(watch.Modified, "Calm")
	<-r.Context().Done()
}

var _ = Describe("The budget of mirrors", Label("mirror"), func() {
	It("holds a target to its own and the hub's number of objects, and takes events out first", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2], func(target *v1alpha1.SyncTarget) { target.Spec.Upsync.MaxObjects = new(int32(2)) })
		east.placeForPods(ctx, func() { t.place(ctx) })
		first := t.idlePod("pod-0")
		east.createThere(ctx, first)
		east.createThere(ctx, &corev1.Event{ObjectMeta: t.meta("news"), Reason: "Pulled", InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: t.app, Name: first.Name, UID: first.UID,
		}})
		Eventually(t.events(ctx, first)).Should(HaveLen(1))

		const pods = 7
		for i := 1; i < pods; i++ {
			east.createThere(ctx, t.idlePod(fmt.Sprint("pod-", i)))
		}
		Eventually(t.events(ctx, first)).Should(BeEmpty())
		Eventually(t.hubPods(ctx)).Should(HaveLen(2))
		Eventually(east.status(ctx)).Should(And(beReady(), haveMirrors(v1alpha1.ReasonBudgetExceeded, "spec.upsync.maxObjects")))
		Expect(t.hubPods(ctx)()).To(HaveLen(2))

		t.edit(ctx, east.target, func() { east.target.Spec.Upsync.MaxObjects = nil })
		Eventually(t.hubPods(ctx)).Should(HaveLen(pods))
		Eventually(t.events(ctx, first)).Should(HaveLen(1))
		Eventually(east.status(ctx)).Should(haveTrue(v1alpha1.ConditionMirrorsCurrent))

		By("lowering the hub's cap, and then the target's")
		restartForSpec(ctx, func(o *envtest.OperatorOptions) { o.UpsyncMaxObjects = 3 })
		Eventually(t.hubPods(ctx)).Should(HaveLen(3))
		Eventually(east.status(ctx)).Should(haveMirrors(v1alpha1.ReasonBudgetExceeded, "--upsync-max-objects"))
		t.edit(ctx, east.target, func() { east.target.Spec.Upsync.MaxObjects = new(int32(0)) })
		Eventually(t.hubPods(ctx)).Should(BeEmpty())
		Expect(east.deletes()).To(BeEmpty())
	})

	It("holds 5,000 Pods that never rest to the hub's writes, and lets a Deployment and another target past them", load, func(ctx SpecContext) {
		const pods, perSecond = 5000, 30
		restartForSpec(ctx, func(o *envtest.OperatorOptions) { o.UpsyncWritesPerSecond = perSecond })
		t, other := newTenant(ctx), newTenant(ctx)
		east, west := t.join(ctx, "east", env.Targets[0], mirroring(mirror.Pods.Ref())), other.join(ctx, "west", env.Targets[2])
		west.placeForPods(ctx, func() { other.place(ctx) })
		storm := &podStorm{template: t.idlePod("storm"), pods: pods}
		inject(east.link, envtest.Match{Verbs: []string{"watch"}, Resources: []string{"pods"}, Namespace: t.app}, envtest.AnswerWith(storm))
		web := t.deployment("web")
		t.create(ctx, web)
		began := time.Now()
		t.place(ctx)
		Eventually(east.status(ctx), longTimeout).Should(And(beReady(), haveMirrors(v1alpha1.ReasonBudgetExceeded, "30 writes a second")))

		By("updating a Deployment, and starting a Pod on another target")
		before := len(t.mirrorWrites())
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		west.createThere(ctx, other.idlePod("quiet"))
		Eventually(east.copyOf(ctx, web)).Should(HaveField("Spec.Template", haveImages("image:2")))
		Eventually(t.read(ctx, web)).Should(HaveField("Status", And(HaveField("ObservedGeneration", web.Generation), HaveField("UpdatedReplicas", BeEquivalentTo(2)))))
		awaitMirror(ctx, other, other.idlePod("quiet"))
		ahead := len(t.mirrorWrites()) - before
		Expect(ahead).To(BeNumerically("<", pods/5), "neither waits for the mirrors that were due before it")

		By("counting the writes")
		Eventually(storm.changes.Load, longTimeout).Should(BeNumerically(">", 3*pods))
		// A slow machine only makes the allowance larger. The first second's may be spent at once.
		writes, allowed := len(t.mirrorWrites()), perSecond*(1+time.Since(began).Seconds())
		Expect(writes).To(BeNumerically("<=", allowed))
		AddReportEntry("load", fmt.Sprintf("%d changes, %d writes of %.0f allowed, %d of them during the update", storm.changes.Load(), writes, allowed, ahead))

		By("showing the last state of those that there is room for")
		shown, err := t.hubPods(ctx)()
		Expect(err).NotTo(HaveOccurred())
		t.edit(ctx, east.target, func() { east.target.Spec.Upsync.MaxObjects = new(int32(len(shown))) })
		storm.calm.Store(true)
		Eventually(t.hubPods(ctx, client.MatchingFields{"spec.nodeName": translate.NodeName(east.ref())}), longTimeout, time.Second).
			Should(And(HaveLen(len(shown)), HaveEach(HaveField("Status.Reason", "Calm"))))
		Expect(east.deletes()).To(BeEmpty())
	})
})
