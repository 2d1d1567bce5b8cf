package envtest_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("Deleting mirrors", Label("mirror"), func() {
	It("deletes the real Pod for a user, and never for the garbage collector", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		web := t.deployment("web")
		t.create(ctx, web)
		t.place(ctx)
		podDeletes := func() []envtest.Request { return east.link.Requests(envtest.Deletes("pods")) }
		pods := t.awaitRunningMirrors(ctx, 2)

		for how, remove := range map[string]func(*corev1.Pod) error{
			"deleting": func(p *corev1.Pod) error { return env.Hub.Client.Delete(ctx, p) },
			"forcing":  func(p *corev1.Pod) error { return env.Hub.Client.Delete(ctx, p, client.GracePeriodSeconds(0)) },
			"evicting": func(p *corev1.Pod) error {
				return env.Hub.Client.SubResource("eviction").Create(ctx, p, &policyv1.Eviction{})
			},
			"deleting while the operator is down": func(p *corev1.Pod) (err error) {
				whileStopped(ctx, env, func() { err = env.Hub.Client.Delete(ctx, p) })
				return err
			},
		} {
			By(how)
			east.link.ForgetRequests()
			victim := &pods[0]
			Expect(remove(victim)).To(Succeed())
			Eventually(exists(east.copyOf(ctx, victim))).Should(BeFalse())
			pods = t.awaitRunningMirrors(ctx, 2, HaveField("Name", Not(Equal(victim.Name))))
			Expect(podDeletes()).To(HaveEach(HaveField("Name", victim.Name)))
		}

		By("having a deletion refused")
		refusing := inject(east.link, envtest.Deletes("pods"), envtest.FailWith(http.StatusForbidden))
		t.delete(ctx, &pods[0])
		Eventually(t.events(ctx, east.target)).Should(ContainElement(containing("DeleteRefused", pods[0].Name)))
		Expect(t.awaitRunningMirrors(ctx, 2)).To(haveNames(pods[0].Name, pods[1].Name))
		refusing.Remove()

		By("deleting their ReplicaSet's mirror")
		east.link.ForgetRequests()
		set := pods[0].OwnerReferences[0]
		Expect(env.Hub.Client.Delete(ctx, &appsv1.ReplicaSet{ObjectMeta: t.meta(set.Name)}, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
		Expect(t.awaitRunningMirrors(ctx, 2, HaveField("OwnerReferences", ConsistOf(HaveField("UID", Not(Equal(set.UID))))))).To(haveNames(pods[0].Name, pods[1].Name))

		By("deleting the Deployment in the foreground")
		east.setPodFinalizers(ctx, &pods[0], keepFinalizer)
		Expect(env.Hub.Client.Delete(ctx, web, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
		Eventually(t.hubPods(ctx)).Should(ConsistOf(And(HaveField("Name", pods[0].Name), HaveField("DeletionTimestamp", Not(BeNil())))))
		Expect(exists(t.read(ctx, web))()).To(BeTrue())
		east.setPodFinalizers(ctx, &pods[0])
		Eventually(exists(t.read(ctx, web))).Should(BeFalse())
		Expect(t.hubPods(ctx)()).To(BeEmpty())
		Expect(podDeletes()).To(BeEmpty())
	})

	It("keeps real Pods when the hub collects their mirrors, their Placement goes, or their namespace does", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		owner := t.configMap("owner")
		t.create(ctx, owner)
		placement := t.place(ctx)
		held := awaitCopy(ctx, east, owner)
		awaitCopy(ctx, east, &corev1.ServiceAccount{ObjectMeta: t.meta("default")})
		owned, tainted, finished := under(t.idlePod("owned"), "v1", "ConfigMap", held), t.idlePod("tainted"), t.idlePod("finished")
		owned.Spec.TerminationGracePeriodSeconds = new(int64(1))
		east.createThere(ctx, owned, tainted, finished)
		check := east.untouched(ctx, owned, tainted)

		By("a Pod whose owner has left the hub, and stays on the target")
		Expect(awaitMirror(ctx, t, owned)).To(haveOwner(owner))
		t.edit(ctx, owner, func() { annotated(owner, v1alpha1.SendAnnotation, "false") })
		Eventually(east.copyOf(ctx, owner)).Should(beOrphan("Detached"))
		t.delete(ctx, owner)
		Eventually(t.hubPods(ctx)).Should(haveNames("tainted", "finished"))

		By("a Pod that the hub's taint eviction takes")
		shown := awaitMirror(ctx, t, tainted)
		setPodStatus(ctx, env.Hub.Client, shown, `{"conditions":[{"type":"DisruptionTarget","status":"True","reason":"DeletionByTaintManager"}]}`)
		Expect(env.Hub.Client.Delete(ctx, shown, client.GracePeriodSeconds(0))).To(Succeed())
		Expect(awaitMirror(ctx, t, tainted).UID).NotTo(Equal(shown.UID))
		check()

		By("a finished Pod that a user deletes, which goes from the hub at once")
		setPodStatus(ctx, east.cluster.Client, finished, `{"phase":"Succeeded"}`)
		Eventually(t.read(ctx, finished.DeepCopy())).Should(bePodInPhase(corev1.PodSucceeded))
		t.delete(ctx, finished)
		Eventually(exists(east.copyOf(ctx, finished))).Should(BeFalse())
		east.link.ForgetRequests()

		By("withdrawing, and placing again")
		t.delete(ctx, placement)
		Eventually(t.hubPods(ctx)).Should(BeEmpty())
		t.place(ctx)
		awaitMirror(ctx, t, tainted)

		By("deleting the namespace")
		t.delete(ctx, namespace(t.app))
		Eventually(t.hubPods(ctx)).Should(BeEmpty())
		Eventually(exists(t.read(ctx, namespace(t.app))), longTimeout).Should(BeFalse())
		check()
	})

	It("names two targets' Pods apart, and keeps a lost target's until its Assignment ends", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, west := t.join(ctx, "east", env.Targets[0]), t.join(ctx, "west", env.Targets[1], withGrace(time.Second))
		db, web := t.statefulSet("db"), t.deployment("web")
		db.Spec.VolumeClaimTemplates, db.Spec.Replicas, web.Spec.Replicas = nil, new(int32(2)), new(int32(0))
		t.create(ctx, db, web)
		t.place(ctx, onAll)
		ofDB := t.hubPods(ctx)
		Eventually(ofDB).Should(haveNames("db-0-east", "db-1-east", "db-0-west", "db-1-west"))
		t.awaitRunningMirrors(ctx, 4, haveOwner(db))
		Expect(t.hubPods(ctx, client.MatchingFields{"spec.nodeName": translate.NodeName(west.ref())})()).To(haveNames("db-0-west", "db-1-west"))

		By("rolling back with a history from each")
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		Eventually(func() ([]appsv1.ReplicaSet, error) {
			var sets appsv1.ReplicaSetList
			err := env.Hub.Client.List(ctx, &sets, client.InNamespace(t.app))
			return sets.Items, err
		}).Should(And(HaveLen(4), HaveEach(haveOwner(web))))
		Expect(env.Hub.Kubectl(ctx, "rollout", "undo", "deployment/web", "-n", t.app)).To(ContainSubstring("rolled back"))

		By("deleting one target's Pod")
		first := awaitCopy(ctx, east, t.barePod("db-0"))
		t.delete(ctx, t.barePod("db-0-east"))
		Eventually(east.copyOf(ctx, first)).Should(HaveField("UID", Not(Equal(first.UID))))
		t.awaitRunningMirrors(ctx, 4)
		Expect(west.deletes()).To(BeEmpty())

		By("losing a target, where a deletion waits only so long")
		west.link.Cut()
		Eventually(west.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatExpired))
		Expect(env.Hub.Client.Delete(ctx, t.barePod("db-1-west"), client.GracePeriodSeconds(1))).To(Succeed())
		Eventually(ofDB).Should(haveNames("db-0-east", "db-1-east", "db-0-west"))

		By("ending its Assignment")
		t.delete(ctx, west.target)
		Eventually(ofDB).Should(haveNames("db-0", "db-1"))
		Expect(east.deletes()).To(HaveEach(HaveField("Name", "db-0")))
		Expect(east.copyOf(ctx, first)()).To(HaveField("DeletionTimestamp", BeNil()))
	})

	It("removes none on a cache's word, and writes nothing at a restart", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		t.create(ctx, t.deployment("web"))
		t.place(ctx)
		t.awaitRunningMirrors(ctx, 2)
		gone := t.idlePod("gone")
		east.createThere(ctx, gone)
		awaitMirror(ctx, t, gone)
		Eventually(east.status(ctx)).Should(haveTrue(v1alpha1.ConditionMirrorsCurrent))
		Eventually(east.status(ctx)).Should(haveTrue(v1alpha1.ConditionAPIsCompatible))
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), HaveField("Status.Ready", BeEquivalentTo(1))))
		allWrites := func() []envtest.Request { return append(t.mirrorWrites(), t.hubWrites()...) }
		Eventually(func(g Gomega) {
			env.OperatorLink.ForgetRequests()
			g.Consistently(allWrites).Should(BeEmpty())
		}).Should(Succeed())

		By("holding the target's Pods back")
		lists := envtest.Match{Verbs: []string{"list", "watch"}, Resources: []string{"pods"}, Namespace: t.app}
		held := inject(east.link, lists, envtest.Delay(longTimeout))
		whileStopped(ctx, env, east.link.ForgetRequests)
		Eventually(func() []envtest.Request { return east.link.Requests(lists) }).ShouldNot(BeEmpty())
		Consistently(t.mirrorWrites).Should(BeEmpty())
		held.Remove()
		Consistently(allWrites).Should(BeEmpty())

		By("answering that there are none, while one has really gone")
		inject(east.link, lists, emptyList("Pod"))
		whileStopped(ctx, env, func() { Expect(east.cluster.Client.Delete(ctx, gone)).To(Succeed()) })
		Eventually(t.hubPods(ctx)).Should(HaveLen(2))
		Eventually(func() int {
			return len(east.link.Requests(envtest.Match{Verbs: []string{"get"}, Resources: []string{"pods"}}))
		}).Should(BeNumerically(">", 6))
		Expect(t.mirrorWrites()).To(HaveEach(HaveField("Name", "gone")))
	})
})
