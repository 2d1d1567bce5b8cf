package envtest_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/connect/gateway"
	"github.com/holdfast-dev/holdfast/internal/operator"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// startAgent starts another agent for the site's SyncTarget, in that cluster.
func (s *site) startAgent(ctx context.Context, cluster *envtest.Cluster, token string) *envtest.Agent {
	GinkgoHelper()
	link, err := cluster.NewLink()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(link.Cut)
	a, err := s.hub.NewAgent(ctx, link, s.target, token)
	Expect(err).NotTo(HaveOccurred())
	a.Start()
	DeferCleanup(a.Stop)
	return a
}

// syncsAgain edits a ConfigMap, and waits for its copy.
func (s *site) syncsAgain(ctx context.Context, settings *corev1.ConfigMap) {
	GinkgoHelper()
	value := uniqueName("value")
	s.edit(ctx, settings, func() { settings.Data["key"] = value })
	Eventually(s.copyOf(ctx, settings), longTimeout).Should(haveData(value))
}

func haveHashesOf(tokens ...string) OmegaMatcher {
	var hashes []string
	for _, token := range tokens {
		hashes = append(hashes, enrol.HashToken(token))
	}
	return HaveField("Spec.Connection.AgentTokenHashes", ConsistOf(hashes))
}

func ofOperator(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: operator.DefaultNamespace, Name: name}
}

var _ = Describe("An agent", Label("agent"), func() {
	It("is let in by its token alone, from its own cluster, until the token is rotated or revoked", func(ctx SpecContext) {
		t := newTenant(ctx)
		bystander := t.joinBy(ctx, byAgent, "west", env.Targets[1])
		east, settings := t.newSite("east", env.Targets[2], withGrace(time.Hour)), t.configMap("settings")
		first, second, third := enrol.NewToken(t.home, "east"), enrol.NewToken(t.home, "east"), enrol.NewToken(t.home, "east")
		east.target.Spec.Connection.AgentTokenHashes = []string{enrol.HashToken(first)}
		t.create(ctx, east.target, settings)
		t.place(ctx, onAll)
		setHashes := func(tokens ...string) {
			east.target.Spec.Connection.AgentTokenHashes = nil
			for _, token := range tokens {
				east.target.Spec.Connection.AgentTokenHashes = append(east.target.Spec.Connection.AgentTokenHashes, enrol.HashToken(token))
			}
		}

		By("refusing a wrong token")
		a := east.startAgent(ctx, east.cluster, second)
		Eventually(a.Log).Should(containing("refuses the token", t.home+"/east"))
		Eventually(east.status(ctx)).Should(And(beUnready(v1alpha1.ReasonWaitingForAgent, "its log"), haveHeartbeat(v1alpha1.HeartbeatPending)))
		Expect(a.SetToken(first)).To(Succeed())
		east.syncsAgain(ctx, settings)
		copied := awaitCopy(ctx, east, settings).UID

		By("refusing the right token from another cluster")
		stray := east.startAgent(ctx, env.Targets[0], first)
		Eventually(stray.Log).Should(containing("tied to another cluster", "workload reset east"))
		east.syncsAgain(ctx, settings)
		Expect(east.status(ctx)()).To(beReady())
		a.Stop()
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonOtherCluster, "An agent calls from", "workload reset east"))
		stray.Stop()
		a.Start()
		Eventually(east.status(ctx)).Should(beReady())

		By("leaving the hashes alone in a rotation from Git")
		t.edit(ctx, east.target, func() { setHashes(first, second) })
		connections := strings.Count(a.Log(), "Connected")
		Expect(a.SetToken(second)).To(Succeed())
		Eventually(func() int { return strings.Count(a.Log(), "Connected") }).Should(Equal(connections + 1))
		east.syncsAgain(ctx, settings)
		Expect(east.status(ctx)()).To(haveHashesOf(first, second))

		By("retiring the old tokens of an announced rotation only once the new one has connected")
		t.edit(ctx, east.target, func() {
			setHashes(first, second, third)
			metav1.SetMetaDataAnnotation(&east.target.ObjectMeta, enrol.RetireAnnotation, enrol.HashToken(first)+","+enrol.HashToken(second))
		})
		east.syncsAgain(ctx, settings)
		Expect(east.status(ctx)()).To(haveHashesOf(first, second, third))
		successor := east.startAgent(ctx, east.cluster, third)
		Eventually(east.status(ctx)).Should(And(haveHashesOf(third), HaveField("Annotations", Not(HaveKey(enrol.RetireAnnotation)))))
		Eventually(a.Log).Should(MatchRegexp("(?s)Lost the tunnel.*refuses the token"))
		east.syncsAgain(ctx, settings)

		By("cutting it off when its token is revoked")
		t.edit(ctx, east.target, func() { setHashes() })
		Eventually(successor.Log).Should(MatchRegexp("(?s)Lost the tunnel.*refuses the token"))
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonWaitingForAgent, "agentTokenHashes is empty"))
		Expect(awaitCopy(ctx, east, settings).UID).To(Equal(copied))

		By("having disturbed no other target, which is cut off when its SyncTarget goes")
		bystander.syncsAgain(ctx, settings)
		Expect(bystander.agent.Log()).NotTo(ContainSubstring("Lost the tunnel"))
		Expect(bystander.dismantleTarget(ctx)).To(Succeed())
		Eventually(bystander.agent.Log).Should(MatchRegexp("(?s)Lost the tunnel.*refuses the token"))
	})

	It("converges, with the same runner, over a link with 300 ms of delay that drops every 20 s", func(ctx SpecContext) {
		const delay, dropEvery, drops = 300 * time.Millisecond, 20 * time.Second, 2
		t := newTenant(ctx)
		east := t.joinBy(ctx, byAgent, "east", env.Targets[2])
		east.agent.Tunnel.SetDelay(delay)
		originals := t.configMaps(20)
		t.create(ctx, originals...)
		t.place(ctx)
		awaitCopy(ctx, east, originals[0])

		// Each drop comes while writes are on their way.
		edits, dropping := time.NewTicker(delay), time.NewTicker(dropEvery)
		defer edits.Stop()
		defer dropping.Stop()
		east.agent.Tunnel.DropConnections()
		for i, dropped := 0, 1; dropped < drops; i++ {
			select {
			case <-edits.C:
				o := originals[i%len(originals)].(*corev1.ConfigMap)
				t.edit(ctx, o, func() { o.Data["key"] = strconv.Itoa(i) })
			case <-dropping.C:
				east.link.ForgetRequests()
				east.agent.Tunnel.DropConnections()
				dropped++
			}
		}
		for _, o := range originals {
			Eventually(east.copyOf(ctx, o), longTimeout).Should(haveData(o.(*corev1.ConfigMap).Data["key"]))
		}
		Eventually(east.assignment(ctx)).Should(haveAvailable(len(originals)))
		Eventually(func() []envtest.Request { return east.link.Requests(envtest.Watches("configmaps")) }).
			Should(HaveEach(HaveField("InitialEvents", false)), "a watch resumes where it was")
		Expect(strings.Count(east.agent.Log(), "Lost the tunnel")).To(Equal(drops))
		Expect(t.events(ctx, east.target)()).NotTo(ContainElement(HavePrefix("HeartbeatLost")))
		Expect(east.deletes()).To(BeEmpty())
	})

	It("that is stopped for good holds a namespace, and then the SyncTarget, only until the deadline that status names", func(ctx SpecContext) {
		const grace = 6 * time.Second
		t := newTenant(ctx)
		east, claim := t.joinBy(ctx, byAgent, "east", env.Targets[2], withGrace(grace)), t.claim("files")
		t.create(ctx, claim)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		Eventually(t.read(ctx, namespace(t.app))).Should(beHeld())
		check := east.untouched(ctx, claim, namespace(t.app))
		east.agent.Stop()
		Eventually(east.status(ctx)).Should(And(Not(haveHeartbeat(v1alpha1.HeartbeatHealthy)), beUnready(v1alpha1.ReasonUnreachable, "agent: not connected")))

		goesAtDeadline := func(o client.Object, announcer func() (client.Object, error), awaited string) {
			t.delete(ctx, o)
			Expect(refresh(ctx, env.Hub.Client, o)).To(Succeed())
			deadline := o.GetDeletionTimestamp().Add(grace)
			Eventually(announcer).Should(haveCondition(v1alpha1.ConditionDeletionWaiting, v1alpha1.ReasonWaitingForTarget, awaited, "until "+deadline.UTC().Format(time.RFC3339)))
			Eventually(exists(t.read(ctx, o)), longTimeout).Should(BeFalse())
			Expect(time.Now()).To(BeTemporally(">=", deadline))
		}
		goesAtDeadline(namespace(t.app), east.assignment(ctx), "namespaces/"+t.app)
		goesAtDeadline(east.target, east.status(ctx), "writable")
		check()
	})

	It("finds the address and CA open to every user, and the same after they were deleted", func(ctx SpecContext) {
		config := rest.CopyConfig(env.Hub.Config)
		config.Impersonate.UserName = uniqueName("nobody")
		core := kubernetes.NewForConfigOrDie(config).CoreV1()
		Expect(core.ConfigMaps(operator.DefaultNamespace).Get(ctx, enrol.EndpointConfigMap, metav1.GetOptions{})).To(HaveField("Data", And(
			HaveLen(2), HaveKeyWithValue("server", HavePrefix("https://127.0.0.1:")), HaveKeyWithValue("ca.crt", HavePrefix("-----BEGIN CERTIFICATE")))))
		_, err := core.ConfigMaps(operator.DefaultNamespace).List(ctx, metav1.ListOptions{})
		Expect(err).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
		_, err = core.Secrets(operator.DefaultNamespace).Get(ctx, gateway.SecretName, metav1.GetOptions{})
		Expect(err).To(MatchError(apierrors.IsForbidden, "IsForbidden"))

		t := &tenant{hub: env.Hub}
		secret, published := &corev1.Secret{ObjectMeta: ofOperator(gateway.SecretName)}, &corev1.ConfigMap{ObjectMeta: ofOperator(enrol.EndpointConfigMap)}
		Expect(errors.Join(refresh(ctx, env.Hub.Client, secret), refresh(ctx, env.Hub.Client, published))).To(Succeed())
		t.delete(ctx, secret, published)
		Eventually(t.read(ctx, secret.DeepCopy())).Should(HaveField("Data", secret.Data))
		Eventually(t.read(ctx, published.DeepCopy())).Should(HaveField("Data", published.Data))
	})

	It("moves its target to the replica that it reaches, does not fight its own replica, and needs --agent-url", func(ctx SpecContext) {
		c := newCrew(ctx, 1)
		t := newTenantOn(ctx, c.Hub)
		east, settings := t.joinBy(ctx, byAgent, "east", env.Targets[2]), t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		check := east.untouched(ctx, settings)
		first := east.target.Status.Owner
		Expect(first.Tunnel).To(BeTrue())

		By("staying with its owner while a second agent is at a second replica")
		c.hire(ctx)
		other := slices.DeleteFunc(slices.Collect(maps.Keys(c.replicas)), func(name string) bool { return name == first.Replica })[0]
		twin, err := east.agent.Twin()
		Expect(err).NotTo(HaveOccurred())
		twin.Tunnel.SetBackends(c.replicas[other].AgentAddress())
		twin.Start()
		Eventually(twin.Log).Should(ContainSubstring("Connected"))
		Consistently(east.status(ctx)).Should(HaveField("Status.Owner", first))

		By("going over to the second when the first agent stops")
		east.agent.Stop()
		east.syncsAgain(ctx, settings)
		Expect(east.status(ctx)()).To(HaveField("Status.Owner", v1alpha1.TargetOwner{Replica: other, Tunnel: true}))

		By("coming back when that replica is killed")
		twin.Tunnel.SetBackends(c.replicas[first.Replica].AgentAddress())
		Expect(c.replicas[other].Kill()).To(Succeed())
		east.syncsAgain(ctx, settings)
		Expect(east.status(ctx)()).To(HaveField("Status.Owner", first))
		Expect(t.events(ctx, east.target)()).NotTo(ContainElement(HavePrefix("HeartbeatLost")))
		check()

		By("saying what is missing, and withdrawing its address, without --agent-url")
		Expect(c.StopReplicas()).To(Succeed())
		c.Operator.Binary, c.Operator.NoAgents = "", true
		Expect(c.StartOperator(ctx)).To(Succeed())
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonAgentUnsupported, "--agent-url"))
		Expect(exists(t.read(ctx, &corev1.ConfigMap{ObjectMeta: ofOperator(enrol.EndpointConfigMap)}))()).To(BeFalse())
		Expect(exists(t.read(ctx, &corev1.Secret{ObjectMeta: ofOperator(gateway.SecretName)}))()).To(BeTrue())
	})
})
