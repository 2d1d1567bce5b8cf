package envtest_test

import (
	"bytes"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// injectSidecar is a mesh's webhook.
func injectSidecar(r admission.Request) admission.Response {
	if r.Operation != admissionv1.Create || bytes.Contains(r.Object.Raw, []byte("proxy:1")) {
		return admission.Allowed("")
	}
	return admission.Patched("",
		webhook.JSONPatchOp{Operation: "add", Path: "/spec/containers/-", Value: corev1.Container{Name: "sidecar", Image: "proxy:1"}},
		webhook.JSONPatchOp{Operation: "add", Path: "/metadata/labels/meshed", Value: "true"})
}

// spreadByName gives a pod matchLabelKeys and mismatchLabelKeys wherever they can stand, none of which keeps it from a node.
func spreadByName(spec *corev1.PodSpec) {
	keys, all := []string{"name"}, &metav1.LabelSelector{}
	spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: all, MatchLabelKeys: keys,
	}}
	spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
		{Weight: 1, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: all, MatchLabelKeys: keys}},
		{Weight: 1, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: all, MismatchLabelKeys: keys}},
	}}}
}

var _ = Describe("The hub's admission", Label("mirror"), func() {
	It("neither hides nor alters a mirror, and still holds for a user's own objects", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0]) // An agent's role is made for what is mirrored now.
		t.edit(ctx, east.target, func() { mirroring()(east.target) })
		Eventually(east.status(ctx)).Should(HaveField("Status.ObservedGeneration", east.target.Generation))
		east.placeForPods(ctx, func() { t.place(ctx) })
		sameScheduling := func(onHub, onTarget *corev1.Pod) {
			GinkgoHelper()
			Expect(onHub.Spec).To(And(HaveField("Affinity", onTarget.Spec.Affinity), HaveField("TopologySpreadConstraints", onTarget.Spec.TopologySpreadConstraints)))
		}

		By("creating a second time a Pod whose label keys the hub has merged")
		written := t.barePod("written")
		spreadByName(&written.Spec)
		t.runPods(ctx, written)
		merged := written.DeepCopy() // The copy has the expressions without the keys, which an old target would not merge.
		merged.Spec.TopologySpreadConstraints[0].MatchLabelKeys = nil
		for i := range merged.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			term := &merged.Spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm
			term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
		}
		sameScheduling(merged, awaitCopy(ctx, east, written))

		By("setting rules that the running pods break")
		web := t.deployment("web")
		web.Spec.Replicas = new(int32(5))
		spreadByName(&web.Spec.Template.Spec)
		db := t.statefulSet("db")
		t.create(ctx, web, db)
		Eventually(t.read(ctx, web)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(5)))
		Eventually(t.read(ctx, db)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(1)))
		onHubAlone := func(name string) metav1.ObjectMeta {
			return metav1.ObjectMeta{Namespace: t.app, Name: name, Annotations: map[string]string{v1alpha1.SendAnnotation: "false"}}
		}
		quotas := []*corev1.ResourceQuota{
			{ObjectMeta: onHubAlone("count"), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{
				corev1.ResourcePods: resource.MustParse("2"), corev1.ResourcePersistentVolumeClaims: resource.MustParse("0"),
			}}},
			{ObjectMeta: onHubAlone("memory"), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourceLimitsMemory: resource.MustParse("1Ti")}}},
		}
		t.create(ctx, quotas[0], quotas[1], &corev1.LimitRange{ObjectMeta: onHubAlone("defaults"), Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{
			Type: corev1.LimitTypeContainer, Default: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("128Mi")},
		}}}})
		inForce := func() {
			GinkgoHelper()
			for _, quota := range quotas {
				Eventually(t.read(ctx, quota), longTimeout).Should(HaveField("Status", And(HaveField("Hard", quota.Spec.Hard), HaveField("Used", Not(BeEmpty())))))
			}
		}
		inForce()
		(&site{tenant: t, cluster: t.hub.Cluster}).admit(ctx, "pods", t.barePod("sample"), injectSidecar)
		app := namespace(t.app)
		t.edit(ctx, app, func() { app.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
		tryPod := func() error { return env.Hub.Client.Create(ctx, t.barePod("own"), client.DryRunAll) }
		Eventually(tryPod).Should(MatchError(containing("violates PodSecurity")))

		By("mirroring what breaks them all")
		t.edit(ctx, east.target, func() { east.target.Spec.Upsync.Resources = nil })
		for _, shown := range t.awaitRunningMirrors(ctx, 7) {
			if shown.Name == written.Name {
				continue
			}
			born := awaitCopy(ctx, east, &shown)
			sameScheduling(&shown, born)
			Expect(shown.Spec).To(And(HaveField("Containers", born.Spec.Containers), HaveField("Volumes", born.Spec.Volumes)))
			Expect(shown).To(And(HaveField("Status.QOSClass", born.Status.QOSClass),
				HaveField("Labels", Not(HaveKey("meshed"))), HaveField("Annotations", Not(HaveKey("kubernetes.io/limit-ranger")))))
			Expect(shown.Status.Conditions).To(HaveLen(len(born.Status.Conditions)))
		}
		awaitMirror(ctx, t, t.claim("data-db-0"))
		Eventually(east.status(ctx)).Should(haveTrue(v1alpha1.ConditionMirrorsCurrent))

		By("refusing a user")
		inForce()
		t.edit(ctx, app, func() { delete(app.Labels, "pod-security.kubernetes.io/enforce") })
		Eventually(tryPod).Should(MatchError(containing("exceeded quota: count")))
		Expect(env.Hub.Client.Create(ctx, t.claim("own"))).To(MatchError(containing("exceeded quota: count")))
	})
})
