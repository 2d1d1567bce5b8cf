package envtest_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var whoAreYou = envtest.Match{Resources: []string{"namespaces"}, Name: metav1.NamespaceSystem}

var _ = Describe("An address that comes to lead to another cluster", Label("connection"), func() {
	var (
		east     *site
		settings *corev1.ConfigMap
	)
	otherRequests := func() []envtest.Request {
		return east.link.Requests(envtest.Match{Where: func(r envtest.Request) bool { return !whoAreYou.Matches(r) }})
	}
	// holdAnswers leaves the runner in doubt for as long as the rule stands.
	holdAnswers := func() *envtest.Rule { return inject(east.link, whoAreYou, envtest.Delay(time.Hour)) }
	redirect := func(ctx SpecContext) {
		GinkgoHelper()
		Expect(east.link.PointAt(env.Targets[1])).To(Succeed())
		east.link.ForgetRequests()
		for i := range 3 {
			east.edit(ctx, settings, func() { settings.Data["key"] = fmt.Sprint(i) })
		}
	}

	BeforeEach(func(ctx SpecContext) {
		t := newTenant(ctx)
		east = t.newSite("east", env.Targets[2])
		Expect(env.Hub.Join(ctx, east.link, east.target)).To(Succeed())
		settings = t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		Eventually(east.status(ctx)).Should(beReady())
	})

	AfterEach(func(ctx SpecContext) {
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonOtherCluster))
		Expect(otherRequests()).To(BeEmpty())
	})

	It("is neither read nor written before that cluster has said who it is", func(ctx SpecContext) {
		held := holdAnswers()
		redirect(ctx)
		Consistently(otherRequests).Should(BeEmpty())
		held.Remove()
	})

	It("gets no request that was still waiting for a connection when it said so", func(ctx SpecContext) {
		// While the controller is held up it cannot replace the runner, which would end those requests.
		statusWrites := envtest.Match{Resources: []string{"synctargets"}, Subresource: "status", Namespace: east.home}
		busy := inject(env.OperatorLink, statusWrites, envtest.Delay(time.Hour))
		east.edit(ctx, east.target, func() { east.target.Spec.Unschedulable = true })
		Eventually(env.OperatorLink.Requests).WithArguments(statusWrites).Should(ContainElement(HaveField("Code", 0)))

		first := holdAnswers()
		redirect(ctx)
		Consistently(otherRequests).Should(BeEmpty())
		later := holdAnswers()
		first.Remove()
		Consistently(otherRequests).Should(BeEmpty())
		later.Remove()
		busy.Remove()
	})

	It("is neither read nor written if it does so during an outage", func(ctx SpecContext) {
		east.link.Cut()
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonUnreachable))
		held := holdAnswers()
		redirect(ctx)
		east.reconnect()
		// Each watch tries again within a few seconds.
		Consistently(otherRequests, 3*quietPeriod).Should(BeEmpty())
		held.Remove()
	})
})

var _ = It("wins back a target that takes over half its timeout for each answer", Label("connection"), func(ctx SpecContext) {
	const patience = 2 * shortHeartbeat
	// Through an agent, probes that overlap cannot share a connection, and each new one is vouched for first.
	east := newTenant(ctx).joinBy(ctx, byAgent, "east", env.Targets[2], func(t *v1alpha1.SyncTarget) {
		t.Spec.Heartbeat.Timeout = &metav1.Duration{Duration: patience}
	})
	east.link.Cut()
	Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
	inject(east.link, whoAreYou, envtest.Delay(patience*6/10))
	east.reconnect()
	Eventually(east.status(ctx), longTimeout).Should(And(beReady(), haveHeartbeat(v1alpha1.HeartbeatHealthy)))
	Consistently(east.status(ctx), patience).Should(beReady())
})
