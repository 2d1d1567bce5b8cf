package envtest_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

func readFrom(template *corev1.PodTemplateSpec, configMaps ...string) {
	for _, name := range configMaps {
		source := corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}
		template.Spec.Containers[0].EnvFrom = append(template.Spec.Containers[0].EnvFrom, source)
	}
}

func (t *tenant) podQuota(pods string) *corev1.ResourceQuota {
	return &corev1.ResourceQuota{ObjectMeta: t.meta("pods"), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse(pods)}}}
}

var _ = Describe("A workload", Label("sync"), func() {
	It("is written only after what it depends on, and one bad object delays no other", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		settings, web, other := t.configMap("settings"), t.deployment("web"), t.deployment("other")
		readFrom(&web.Spec.Template, "settings", "absent")
		policy := &networkingv1.NetworkPolicy{ObjectMeta: t.meta("deny")}

		By("waiting for its namespace's policies")
		held := inject(east.link, envtest.Writes("networkpolicies"), envtest.Delay(time.Hour))
		t.create(ctx, web, other, settings, policy)
		t.place(ctx)
		awaitCopy(ctx, east, settings)
		Consistently(exists(east.copyOf(ctx, other))).Should(BeFalse())
		held.Remove()
		awaitCopy(ctx, east, web)
		awaitCopy(ctx, east, other)

		By("waiting for a change that the hub's watch has yet to bring")
		frozen := inject(env.OperatorLink, envtest.Watches("configmaps"), envtest.Freeze())
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:2" })
		Consistently(east.copyOf(ctx, web)).Should(haveImage("image:1"))
		frozen.Remove()
		Eventually(east.copyOf(ctx, web)).Should(haveImage("image:2"))
		Expect(east.copyOf(ctx, settings)()).To(haveData("second"))

		By("saying what it waits for, if that fails")
		refused := inject(east.link, envtest.Writes("configmaps"), envtest.FailWith(422))
		t.edit(ctx, settings, func() { settings.Data["key"] = "third" })
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "image:3" })
		t.edit(ctx, other, func() { other.Spec.Template.Spec.Containers[0].Image = "image:3" })
		Eventually(east.copyOf(ctx, other)).Should(haveImage("image:3"))
		t.awaitWhy([]string{"deployment/web"}, whyBlocked, "configmaps/settings")
		Expect(east.copyOf(ctx, web)()).To(haveImage("image:2"))
		refused.Remove()
		Eventually(east.copyOf(ctx, web)).Should(haveImage("image:3"))
	})

	It("runs under an export and a role from before the optional kinds, whose objects alone fail", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.newSite("east", env.Targets[2])
		export := t.export()
		rules := []rbacv1.PolicyRule{
			{Verbs: []string{"list"}, APIGroups: []string{"*"}, Resources: []string{"*"}},
			{Verbs: []string{"*"}, APIGroups: []string{"", "apiextensions.k8s.io"}, Resources: []string{"namespaces", "configmaps", "secrets", "events", "customresourcedefinitions"}},
		}
		for _, r := range slices.DeleteFunc(translate.DefaultExport(), func(r v1alpha1.ExportedResource) bool { return translate.IsOptional(r.GroupResource) }) {
			export.Spec.Resources = append(export.Spec.Resources, r)
			rules = append(rules, rbacv1.PolicyRule{Verbs: []string{"*"}, APIGroups: []string{r.Group}, Resources: []string{r.Resource}})
		}
		t.create(ctx, export)
		id := east.newIdentity(ctx, rules)
		Expect(env.Hub.JoinAs(ctx, east.link, east.target, id.token)).To(Succeed())
		Eventually(t.read(ctx, export)).Should(HaveField("Spec.Resources", ConsistOf(translate.DefaultExport())))

		quota, web := t.podQuota("5"), t.deployment("web")
		t.create(ctx, quota, web)
		t.place(ctx)
		awaitCopy(ctx, east, web)
		Eventually(east.assignment(ctx)).Should(And(haveFailure("pods", "lacks a right", "resourcequotas"), HaveField("Status.Failed", BeEquivalentTo(1))))
		Eventually(east.status(ctx)).Should(beReady())

		By("sending them once the role has the rights")
		editOn(ctx, east.cluster.Client, id.role, func() { id.role.Rules = allowAll })
		awaitCopy(ctx, east, quota)
		Eventually(east.assignment(ctx)).Should(HaveField("Status.Failures", BeEmpty()))

		By("leaving out one that a user removes from the export")
		t.edit(ctx, export, func() { export.Spec.Resources = export.Spec.Resources[:len(export.Spec.Resources)-1] })
		Consistently(t.read(ctx, export)).Should(HaveField("Spec.Resources", HaveLen(len(translate.DefaultExport())-1)))
	})

	It("is bound by its namespace's quota and limits on the target, and a Pod that those refuse says so", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		memory := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("128Mi")}
		web := t.deployment("web")
		web.Spec.Replicas = new(int32(5))
		t.create(ctx, t.podQuota("2"), web, &corev1.LimitRange{
			ObjectMeta: t.meta("defaults"), Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, Default: memory}}},
		})
		t.place(ctx)
		Eventually(t.read(ctx, web)).Should(haveCondition("ReplicaFailure", "FailedCreate", "exceeded quota"))
		limited := And(HaveLen(2), HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Resources.Limits", HaveKey(corev1.ResourceMemory))))))
		Eventually(podsNamed(ctx, east.cluster, t.app, "web")).Should(limited)
		Eventually(podsNamed(ctx, t.hub.Cluster, t.app, "web")).Should(limited)

		t.delete(ctx, t.podQuota("2"))
		pod := t.barePod("privileged")
		pod.Spec.HostNetwork = true
		Eventually(t.hub.Client.Create).WithArguments(ctx, client.Object(pod)).Should(Succeed())
		Eventually(t.read(ctx, pod)).Should(haveCondition(string(corev1.PodScheduled), "SyncFailed", "Target east", "violates PodSecurity"))
	})

	It("gets its ServiceAccount's pull secrets, without a rollout, and is told of a class or a name that the target lacks", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0], func(s *v1alpha1.SyncTarget) { s.Spec.NamespaceNames = v1alpha1.NamespaceNamesHashed })
		account := &corev1.ServiceAccount{ObjectMeta: t.meta("puller"), ImagePullSecrets: []corev1.LocalObjectReference{{Name: "first"}, {Name: "puller-dockercfg-x"}}}
		web, urgent := t.deployment("web"), t.deployment("urgent")
		web.Spec.Template.Spec.ServiceAccountName, urgent.Spec.Template.Spec.PriorityClassName = "puller", "absent"
		urgent.Spec.Template.Spec.Containers[0].Args = []string{"http://web." + t.app + ".svc.cluster.local"}
		t.create(ctx, account, t.service("web"), web, urgent)
		t.place(ctx)
		Eventually(t.read(ctx, web)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(2)))
		there := present(east.assignment(ctx)).(*v1alpha1.Assignment)
		Eventually(t.read(ctx, there)).Should(HaveField("Status.TargetNamespace", Not(BeEmpty())))
		pulling := func(name string) OmegaMatcher {
			return And(HaveLen(2), HaveEach(HaveField("Spec.ImagePullSecrets", ConsistOf(HaveField("Name", name)))))
		}
		pods := podsNamed(ctx, east.cluster, there.Status.TargetNamespace, "web")
		Expect(pods()).To(pulling("first"))

		t.edit(ctx, account, func() { account.ImagePullSecrets[0].Name = "second" })
		Eventually(t.read(ctx, there)).Should(HaveField("Status.Warnings", ConsistOf(
			beWarning("web", v1alpha1.WarningAwaitsRollout), beWarning("urgent", v1alpha1.WarningMissingClass), beWarning("urgent", v1alpha1.WarningRenamedNamespace))))
		Expect(pods()).To(pulling("first"))
		Expect(outputOf(launchCommand(t.hub, nil, "status"))).To(containing("MissingClass", "RenamedNamespace", "AwaitsRollout"))
		t.awaitWhy([]string{"deployment/web"}, whyBlocked, "AwaitsRollout")

		Expect(env.Hub.Kubectl(ctx, "rollout", "restart", "deployment/web", "-n", t.app)).Error().NotTo(HaveOccurred())
		Eventually(pods).Should(pulling("second"))
		Eventually(t.read(ctx, web)).Should(HaveField("ObjectMeta", Satisfy(func(m metav1.ObjectMeta) bool { return m.Annotations["deployment.kubernetes.io/revision"] == "2" })))
	})
})

func beWarning(name string, reason v1alpha1.WarningReason) OmegaMatcher {
	return And(HaveField("Name", name), HaveField("Reason", reason))
}
