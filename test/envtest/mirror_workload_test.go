package envtest_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("What the hub shows of a workload", Label("mirror"), func() {
	It("lets kubectl roll back a StatefulSet and a DaemonSet, once the target lets their revisions be watched", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		oldRole := inject(east.link, envtest.Match{Resources: []string{"controllerrevisions"}}, envtest.FailWith(http.StatusForbidden))
		db := t.statefulSet("db")
		db.Spec.VolumeClaimTemplates = nil
		agent := &appsv1.DaemonSet{ObjectMeta: t.meta("agent"), Spec: appsv1.DaemonSetSpec{Selector: selectorOf("agent"), Template: podTemplate("agent")}}
		db.Spec.Template.Spec.ServiceAccountName, agent.Spec.Template.Spec.ServiceAccountName = "shop", "shop"
		t.create(ctx, &corev1.ServiceAccount{ObjectMeta: t.meta("shop")}, db, agent)
		t.place(ctx)
		Eventually(t.hubPods(ctx)).Should(ContainElements(haveOwner(db), haveOwner(agent)))
		Eventually(east.status(ctx)).Should(And(beReady(), haveMirrors(v1alpha1.ReasonForbidden, "controllerrevisions")))
		oldRole.Remove()

		for name, workload := range map[string]struct {
			client.Object
			template *corev1.PodTemplateSpec
		}{"statefulset/db": {db, &db.Spec.Template}, "daemonset/agent": {agent, &agent.Spec.Template}} {
			rollout := func(args ...string) (string, error) {
				return env.Hub.Kubectl(ctx, append([]string{"rollout", args[0], name, "-n", t.app}, args[1:]...)...)
			}
			written := *workload.template.DeepCopy()
			t.edit(ctx, workload.Object, func() { workload.template.Spec.Containers[0].Image = "image:2" })
			Eventually(rollout).WithArguments("history").Should(MatchRegexp(`(?m)^1 .*\n2 `))
			Expect(rollout("undo", "--to-revision=2")).To(ContainSubstring("already matches"))
			Expect(rollout("undo")).To(ContainSubstring("rolled back"))
			Expect(t.read(ctx, workload.Object)()).To(HaveField("Spec.Template", written))
			Eventually(rollout).WithArguments("history").Should(MatchRegexp(`(?m)^2 .*\n3 `))
		}
		Eventually(east.status(ctx)).Should(haveTrue(v1alpha1.ConditionMirrorsCurrent))
	})

	It("has a lost target's Pods not ready, with or without a runner, and touches none of them there", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0], withGrace(time.Hour))
		t.create(ctx, t.deployment("web"), t.barePod("written"))
		t.place(ctx)
		t.awaitRunningMirrors(ctx, 3)
		before, err := identities(t.hubPods(ctx))()
		Expect(err).NotTo(HaveOccurred())
		east.link.ForgetRequests()
		allLost := And(HaveLen(3), HaveEach(And(beUnready(v1alpha1.ReasonTargetLost), bePodInPhase(corev1.PodRunning))))

		By("cutting the link")
		east.link.Cut()
		Eventually(t.hubPods(ctx)).Should(allLost)
		Consistently(t.hubPods(ctx), quietPeriod/2).Should(allLost)
		east.reconnect()
		t.awaitRunningMirrors(ctx, 3)

		By("starting the operator behind a cut link, and again once that is mended")
		whileStopped(ctx, env, east.link.Cut)
		Eventually(t.hubPods(ctx)).Should(allLost)
		whileStopped(ctx, env, east.reconnect)
		t.awaitRunningMirrors(ctx, 3)
		Expect(identities(t.hubPods(ctx))()).To(Equal(before))
		Expect(east.link.Requests(envtest.Writes("pods"))).To(BeEmpty())
		Expect(east.deletes()).To(BeEmpty())
	})
})
