package envtest_test

import (
	"bytes"
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// goroutinesOf returns the stacks of the goroutines that a target's runner started, directly or not.
func goroutinesOf(s *site) []string {
	var profile bytes.Buffer
	Expect(pprof.Lookup("goroutine").WriteTo(&profile, 1)).To(Succeed())
	return slices.DeleteFunc(strings.Split(profile.String(), "\n\n"), func(stack string) bool {
		return !strings.Contains(stack, `"target":"`+s.ref().String()+`"`)
	})
}

var _ = Describe("The connection to a target", Label("connection"), func() {
	It("stays Pending, and says why, for an Agent target without a token", func(ctx SpecContext) {
		t := newTenant(ctx)
		edge := t.newSite("edge", env.Targets[2])
		t.create(ctx, edge.target)
		Eventually(edge.status(ctx)).Should(And(haveHeartbeat(v1alpha1.HeartbeatPending), beUnready(v1alpha1.ReasonWaitingForAgent, "workload sync edge"),
			HaveField("Status.SyncedResources", And(HaveLen(len(defaultExport)), HaveEach(HaveField("State", v1alpha1.ResourcePending))))))
		t.delete(ctx, edge.target)
		Eventually(exists(edge.status(ctx))).Should(BeFalse())
	})

	It("names what is wrong with its Secret or its address, and follows each correction", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2], withGrace(longTimeout))
		east.target.Spec.Connection.KubeconfigSecretRef = &v1alpha1.SecretKeyReference{Name: "access"}
		t.create(ctx, east.target)
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonSecretNotFound, "access"))

		good, err := east.link.Kubeconfig("")
		Expect(err).NotTo(HaveOccurred())
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: "access"}, Data: map[string][]byte{"value": []byte("{")}}
		t.create(ctx, secret)
		Eventually(east.status(ctx)).Should(And(beUnready(v1alpha1.ReasonInvalidKubeconfig, "access"), haveTrue(v1alpha1.ConditionStalled)))

		By("refusing what the webhook never saw")
		t.edit(ctx, secret, func() { secret.Data["value"] = bytes.Replace(good, []byte("token:"), []byte("tokenFile:"), 1) })
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonInvalidKubeconfig, "tokenFile"))

		east.link.Cut()
		t.edit(ctx, secret, func() { secret.Data["value"] = good })
		Eventually(east.status(ctx)).Should(And(beUnready(v1alpha1.ReasonUnreachable, "connection refused"), haveHeartbeat(v1alpha1.HeartbeatPending)))
		Eventually(t.events(ctx, east.target)).Should(ContainElement(containing("Unreachable", "connection refused")))
		Consistently(east.status(ctx)).Should(HaveField("ResourceVersion", east.target.ResourceVersion), "a cause that stays the same is written once")

		east.reconnect()
		Eventually(east.status(ctx)).Should(And(beReady(), Not(haveTrue(v1alpha1.ConditionStalled))))
	})

	It("resumes with a rotated token, and is not Ready until then", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2], withGrace(longTimeout))
		old := east.newIdentity(ctx, allowAll)
		Expect(env.Hub.JoinAs(ctx, east.link, east.target, old.token)).To(Succeed())
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		check := east.untouched(ctx, settings)

		Expect(east.cluster.Client.Delete(ctx, old.account)).To(Succeed())
		east.link.DropConnections()
		Eventually(east.status(ctx)).Should(And(beUnready(v1alpha1.ReasonUnauthorized), Not(haveTrue(v1alpha1.ConditionSyncerAuthorized))))
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		Consistently(east.status(ctx)).ShouldNot(beReady())

		Expect(env.Hub.SetKubeconfig(ctx, east.link, east.target, east.newIdentity(ctx, allowAll).token)).To(Succeed())
		Eventually(east.copyOf(ctx, settings)).Should(haveData("second"))
		Eventually(east.status(ctx)).Should(And(beReady(), haveTrue(v1alpha1.ConditionSyncerAuthorized)))
		check()
	})

	It("lets neither a target that never answers, nor a kind that is forbidden or hangs, hold up the rest", func(ctx SpecContext) {
		t := newTenant(ctx)
		good, silent, strict := t.join(ctx, "good", env.Targets[0]), t.join(ctx, "silent", env.Targets[1]), t.newSite("strict", env.Targets[2])
		id := strict.newIdentity(ctx, allowAll)
		Expect(env.Hub.JoinAs(ctx, strict.link, strict.target, id.token)).To(Succeed())
		t.place(ctx, onAll)
		Eventually(t.assignments(ctx)).Should(And(HaveLen(3), HaveEach(haveAvailable(0))))

		silent.link.Hang()
		whileStopped(ctx, env, func() {})
		editOn(ctx, strict.cluster.Client, id.role, func() {
			id.role.Rules = []rbacv1.PolicyRule{
				{Verbs: []string{"*"}, APIGroups: []string{"apps", "batch", "autoscaling", "policy", "networking.k8s.io"}, Resources: []string{"*"}},
				{Verbs: []string{"*"}, APIGroups: []string{""}, Resources: []string{"namespaces", "configmaps", "secrets", "pods", "persistentvolumeclaims"}},
			}
		})
		Eventually(func() (string, error) {
			strict.link.DropConnections()
			_, err := strict.status(ctx)()
			return strict.target.Status.Conditions[slices.IndexFunc(strict.target.Status.Conditions, func(c metav1.Condition) bool {
				return c.Type == v1alpha1.ConditionSyncerAuthorized
			})].Message, err
		}, timeout, quietPeriod).Should(containing("cannot", `"services"`))
		inject(good.link, envtest.Writes("secrets"), envtest.Swallow())
		for _, o := range t.configMaps(40) {
			t.create(ctx, &corev1.Secret{ObjectMeta: t.meta(o.GetName())})
		}

		settings := t.configMap("settings")
		t.create(ctx, t.service("web"), settings)
		awaitCopy(ctx, good, settings)
		awaitCopy(ctx, strict, settings)
		awaitCopy(ctx, good, t.service("web"))
		// They arrived while every request for a Secret, and every one to the silent target, was still waiting.
		Expect(good.link.Requests(envtest.Writes("secrets"))).To(And(Not(BeEmpty()), HaveEach(HaveField("Code", 0))))
		Expect(exists(silent.copyOf(ctx, settings))()).To(BeFalse())
		Eventually(strict.assignment(ctx)).Should(haveFailure("*", "services", "forbidden"))
		Eventually(strict.status(ctx)).Should(beUnready(v1alpha1.ReasonForbidden))
	})

	It("leaves no goroutine behind when its runner is restarted or stopped", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.joinBy(ctx, direct, "east", env.Targets[2])
		t.create(ctx, t.configMap("settings"))
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		Expect(goroutinesOf(east)).To(ContainElement(ContainSubstring("Reflector")))

		east.link.ForgetRequests()
		Expect(env.Hub.SetKubeconfig(ctx, east.link, east.target, east.newIdentity(ctx, allowAll).token)).To(Succeed())
		Eventually(func() []envtest.Request { return east.link.Requests(envtest.Watches("configmaps")) }).ShouldNot(BeEmpty())
		t.delete(ctx, east.target)
		Eventually(exists(east.status(ctx))).Should(BeFalse())
		Eventually(goroutinesOf).WithArguments(east).Should(BeEmpty())
	})

	It("is tied to the first cluster that answers, and writes to no other", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.joinBy(ctx, direct, "east", env.Targets[2], withGrace(longTimeout))
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		check := east.untouched(ctx, settings)

		east.link.ForgetRequests()
		Expect(east.link.PointAt(env.Targets[1])).To(Succeed())
		Eventually(east.status(ctx)).Should(And(beUnready(v1alpha1.ReasonOtherCluster, "workload reset east"), haveHeartbeat(v1alpha1.HeartbeatLost)))
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		Consistently(east.writes).Should(BeEmpty())

		Expect(east.link.PointAt(env.Targets[2])).To(Succeed())
		Eventually(east.copyOf(ctx, settings)).Should(haveData("second"))
		check()
	})

	It("reports a second SyncTarget for the same cluster, and one for the hub itself", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		twin, self := t.newSite("twin", env.Targets[2], withGrace(longTimeout)), t.newSite("self", env.Hub.Cluster)
		for _, s := range []*site{twin, self} {
			s.connect(ctx)
		}
		t.place(ctx, onAll)
		Eventually(twin.status(ctx)).Should(beUnready(v1alpha1.ReasonDuplicateTarget, "east"))
		Eventually(self.status(ctx)).Should(beUnready(v1alpha1.ReasonTargetIsHub))
		Eventually(t.assignments(ctx)).Should(ConsistOf(HaveField("Spec.TargetRef", east.ref())))
		Expect(append(twin.writes(), self.writes()...)).To(BeEmpty())

		By("undoing a tie that another replica made at the same moment")
		tie := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status":{"clusterID":%q}}`, east.target.Status.ClusterID))
		Expect(env.Hub.Client.Status().Patch(ctx, twin.target, tie)).To(Succeed())
		Eventually(twin.status(ctx)).Should(And(HaveField("Status.ClusterID", BeEmpty()), beUnready(v1alpha1.ReasonDuplicateTarget, "east")))
		Expect(east.status(ctx)()).To(beReady())

		t.delete(ctx, east.target)
		Eventually(twin.status(ctx)).Should(beReady())
	})
})
