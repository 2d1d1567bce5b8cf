package envtest_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var probes = envtest.Match{Verbs: []string{"get"}, Resources: []string{"namespaces"}, Name: metav1.NamespaceSystem}

var _ = Describe("A lost heartbeat", Label("heartbeat"), func() {
	const grace = 2 * time.Second

	DescribeTable("deletes nothing on the only target, however long it lasts", func(ctx SpecContext, lose func(*site) (restore func())) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0], withGrace(grace))
		web := t.deployment("web")
		originals := []client.Object{web, t.claim("database")}
		t.create(ctx, originals...)
		placement := t.place(ctx)
		check := east.untouched(ctx, append(originals, namespace(t.app))...)
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))

		restore := lose(east)
		Eventually(east.status(ctx)).Should(And(haveHeartbeat(v1alpha1.HeartbeatExpired), Not(beReady())))
		lostAt := meta.FindStatusCondition(east.target.Status.Conditions, v1alpha1.ConditionHeartbeatHealthy).LastTransitionTime
		Expect(east.target.Status.GraceDeadline.Sub(lostAt.Time)).To(Equal(grace))
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		Consistently(east.status(ctx), 2*grace).ShouldNot(beReady())
		Expect(t.read(ctx, placement)()).To(beUnready(v1alpha1.ReasonCannotMove, "east", "expired"))
		Expect(east.assignment(ctx)()).To(And(haveState(v1alpha1.AssignmentUnreachable), HaveField("Spec.Withdrawal", BeNil())))

		restore()
		Eventually(east.copyOf(ctx, web)).Should(haveImage("image:2"))
		Eventually(east.status(ctx)).Should(And(beReady(), haveHeartbeat(v1alpha1.HeartbeatHealthy), HaveField("Status.GraceDeadline", BeNil())))
		check()
		Eventually(t.events(ctx, east.target)).Should(ContainElements(HavePrefix("HeartbeatLost:"), HavePrefix("HeartbeatExpired:"), HavePrefix("HeartbeatHealthy:")))
	},
		Entry("when the link refuses", func(s *site) func() { s.link.Cut(); return s.reconnect }),
		Entry("when the link swallows everything", func(s *site) func() { s.link.Hang(); return s.reconnect }),
		Entry("when only the heartbeat fails, and the watches live", func(s *site) func() {
			return inject(s.link, probes, envtest.FailWith(http.StatusInternalServerError)).Remove
		}),
	)

	DescribeTable("is not Ready, and not lost, while only the watches fail", func(ctx SpecContext, fault envtest.Fault) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2], withGrace(0))
		t.join(ctx, "west", env.Targets[1])
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		check := east.untouched(ctx, settings)

		rule := inject(east.link, envtest.Watches(), fault).EndWatches()
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonWatchFailed))
		Consistently(east.status(ctx), shortHeartbeat+quietPeriod).Should(And(Not(beReady()), haveHeartbeat(v1alpha1.HeartbeatHealthy)))
		Expect(t.assignments(ctx)()).To(HaveLen(1))
		rule.Remove()
		Eventually(east.status(ctx)).Should(beReady())
		check()
	},
		Entry("with an error", envtest.FailWith(http.StatusInternalServerError)),
		Entry("in silence", envtest.Swallow()),
	)

	It("is not held against a target when it was the operator that was away", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2], withGrace(time.Hour))
		t.join(ctx, "west", env.Targets[1])
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
		east.link.Cut()
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		// From here on the deadline is in the past, and only the new timeout protects the target.
		whileStopped(ctx, env, func() {
			t.edit(ctx, east.target, func() {
				east.target.Spec.Heartbeat = v1alpha1.Heartbeat{Timeout: &metav1.Duration{Duration: time.Minute}, GracePeriod: &metav1.Duration{}}
			})
		})
		Consistently(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		east.reconnect()
		t.edit(ctx, east.target, func() { east.target.Spec.Heartbeat.Timeout.Duration = 20 * time.Second })
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatHealthy))
		Expect(t.assignments(ctx)()).To(ConsistOf(HaveField("Spec.TargetRef", east.ref())))
	})

	It("is not held against a target when the hub was away too, and nothing is deleted meanwhile", func(ctx SpecContext) {
		t := newTenant(ctx)
		// The spec must notice the operator's return, and restore the link, within this timeout, of which waiting for an agent takes 6s.
		const patience = 5 * shortHeartbeat
		east := t.join(ctx, "east", env.Targets[2], withGrace(0), func(t *v1alpha1.SyncTarget) { t.Spec.Heartbeat.Timeout.Duration = patience })
		t.join(ctx, "west", env.Targets[1])
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		check := east.untouched(ctx, settings)

		env.OperatorLink.Cut()
		DeferCleanup(env.OperatorLink.Restore)
		Eventually(goroutinesOf).WithArguments(east).Should(BeEmpty(), "the operator has noticed")
		east.link.Cut()
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		Consistently(east.copyOf(ctx, settings), patience+quietPeriod).Should(haveData("first"))
		Expect(env.OperatorLink.Restore()).To(Succeed())
		Eventually(east.status(ctx)).Should(And(beUnready(v1alpha1.ReasonUnreachable), haveHeartbeat(v1alpha1.HeartbeatHealthy)))
		east.reconnect()

		Eventually(east.copyOf(ctx, settings)).Should(haveData("second"))
		Expect(t.events(ctx, east.target)()).NotTo(ContainElement(HavePrefix("HeartbeatExpired")))
		Expect(t.assignments(ctx)()).To(HaveLen(1))
		check()
	})

	It("of most targets at once moves nothing until one is drained", func(ctx SpecContext) {
		t := newTenant(ctx)
		var lost []*site
		for i, name := range []string{"a", "b", "c"} {
			lost = append(lost, t.join(ctx, name, env.Targets[i], withGrace(0)))
		}
		t.place(ctx)
		Eventually(lost[0].assignment(ctx)).Should(haveAvailable(0))
		for _, s := range lost {
			s.link.Cut()
		}
		for _, s := range lost {
			Eventually(s.status(ctx)).Should(And(haveHeartbeat(v1alpha1.HeartbeatExpired), haveTrue(v1alpha1.ConditionMassLoss)))
		}

		By("holding the last one, too, after the others are back")
		for _, s := range lost[1:] {
			s.reconnect()
			Eventually(s.status(ctx)).Should(And(beReady(), Not(haveTrue(v1alpha1.ConditionMassLoss))))
		}
		Consistently(t.assignments(ctx), shortHeartbeat+quietPeriod).Should(ConsistOf(HaveField("Spec.Withdrawal", BeNil())))
		lost[0].drain(ctx)
		Eventually(lost[0].assignment(ctx)).Should(HaveField("Committed()", true))
	})
})
