package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("Choosing among targets", Label("failover"), func() {
	It("starts on the preferred one, fails over, and fails back through the serving gate", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, west := t.join(ctx, "east", env.Targets[0]), t.join(ctx, "west", env.Targets[1], withGrace(0))
		web := t.deployment("web")
		t.create(ctx, web)
		placement := t.place(ctx, func(p *v1alpha1.Placement) {
			p.Spec.Scheduling.Prefer = []metav1.LabelSelector{{MatchLabels: map[string]string{siteLabel: "west"}}}
			p.Spec.Scheduling.FailbackAfter = &metav1.Duration{Duration: 2 * time.Second}
		})
		Eventually(west.assignment(ctx)).Should(haveAvailable(1))
		Expect(exists(east.assignment(ctx))()).To(BeFalse())

		west.link.Cut()
		Eventually(west.assignment(ctx), longTimeout).Should(beWithdrawing(v1alpha1.WithdrawalExpired, true))
		check := east.untouched(ctx, web)

		held := inject(west.link, envtest.Match{Verbs: []string{"create", "patch"}, Resources: []string{"deployments"}}, envtest.Delay(time.Hour))
		west.reconnect()
		Eventually(east.assignment(ctx), longTimeout).Should(beWithdrawing(v1alpha1.WithdrawalFailback, false))
		Eventually(t.read(ctx, placement)).Should(beUnready(v1alpha1.ReasonMoving, "Failback", "west"))
		check()

		held.Remove()
		Eventually(t.assignments(ctx), longTimeout).Should(ConsistOf(And(HaveField("Spec.TargetRef", west.ref()), HaveField("Spec.Primary", true))))
		Expect(exists(east.copyOf(ctx, web))()).To(BeFalse())
		Eventually(west.assignment(ctx)).Should(haveAvailable(1))
	})

	It("spreads and divides as bind compute asks, which can first say what it would do", func(ctx SpecContext) {
		t := newTenant(ctx)
		in := func(region string) targetOption { return func(s *v1alpha1.SyncTarget) { s.Labels["region"] = region } }
		a, b, c := t.join(ctx, "a", env.Targets[0], in("east")), t.join(ctx, "b", env.Targets[1], in("east")), t.join(ctx, "c", env.Targets[2], in("west"))
		bind := func(more ...string) *gexec.Session {
			return launchCommand(t.hub, nil, append([]string{"bind", "compute", t.path(), "-n", t.home, "--namespace-selector", appLabel + "=true"}, more...)...)
		}
		specs := func() (specs []v1alpha1.PlacementSpec) {
			GinkgoHelper()
			var list v1alpha1.PlacementList
			Expect(t.hub.Client.List(ctx, &list, client.InNamespace(t.home))).To(Succeed())
			for _, p := range list.Items {
				specs = append(specs, p.Spec)
			}
			return specs
		}
		spread := []string{"--targets=2", "--spread-by=region", "--divide", "--prefer=" + siteLabel + "=b", "--failback-after=1h"}

		Expect(outputOf(bind(append(spread, "--dry-run")...))).To(containing(
			"would be created", `"spreadBy":"region"`, "spec.divide: {}", "selects the namespaces "+t.app+".", "selects the targets a, b, c.", "Nothing was changed"))
		Expect(complaintOf(bind("--spread-by=no key", "--dry-run"))).To(ContainSubstring("spec.scheduling.spreadBy"))
		Expect(specs()).To(BeEmpty())

		Expect(outputOf(bind(spread...))).To(ContainSubstring("It is ready on b, c."))
		Expect(exists(a.assignment(ctx))()).To(BeFalse())
		Expect(t.assignments(ctx)()).To(HaveEach(HaveField("Spec.Division.Members",
			HaveExactElements(v1alpha1.Member{TargetReference: b.ref(), Weight: 1}, v1alpha1.Member{TargetReference: c.ref(), Weight: 1}))))

		By("keeping what is not given, and removing what is given as empty")
		Expect(outputOf(bind("--targets=2", "--dry-run"))).To(ContainSubstring("would stay as it is"))
		plain := []string{"--spread-by=", "--divide=false", "--prefer=", "--failback-after=never"}
		Expect(outputOf(bind(append(plain, "--dry-run")...))).To(containing("would be updated", "spec.divide: removed"))
		Expect(specs()).To(ConsistOf(HaveField("Divide", Not(BeNil()))))
		outputOf(bind(plain...))
		Expect(specs()).To(ConsistOf(And(HaveField("Divide", BeNil()), HaveField("Scheduling", v1alpha1.Scheduling{Type: v1alpha1.SchedulingCount, Count: new(int32(2))}))))
		Expect(t.assignments(ctx)()).To(HaveEach(HaveField("Spec.Division", BeNil())))
	})
})
