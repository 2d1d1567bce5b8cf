package envtest_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("A namespace selector", Label("namespace"), func() {
	It("selects the copies of the hub's namespaces, and never a stranger", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2], func(s *v1alpha1.SyncTarget) { s.Spec.NamespaceLabels = []string{"mesh"} })
		front, tier := namespace(t.addNamespace(ctx)), uniqueName("tier")
		t.edit(ctx, front, func() { front.Labels["tier"], front.Labels["mesh"] = tier, "on" })
		stranger := namespace(front.Name)
		stranger.Labels = map[string]string{"tier": tier}
		east.createThere(ctx, stranger)

		policy := &networkingv1.NetworkPolicy{ObjectMeta: t.meta("from-front")}
		admit := func(labels map[string]string) {
			policy.Spec.Ingress = []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{{NamespaceSelector: &metav1.LabelSelector{MatchLabels: labels}}}}}
		}
		admitted := func() (names []string, err error) {
			for _, peer := range awaitCopy(ctx, east, policy).Spec.Ingress[0].From {
				var list corev1.NamespaceList
				selector, err := metav1.LabelSelectorAsSelector(peer.NamespaceSelector)
				Expect(err).NotTo(HaveOccurred())
				Expect(east.cluster.Client.List(ctx, &list, client.MatchingLabelsSelector{Selector: selector})).To(Succeed())
				for _, ns := range list.Items {
					names = append(names, ns.Name)
				}
			}
			return slices.Compact(names), nil
		}
		admit(map[string]string{"tier": tier})
		t.create(ctx, policy)
		t.place(ctx)
		Eventually(east.assignmentOf(ctx, front.Name)).Should(haveAvailable(0))
		copied := namespace(present(east.assignmentOf(ctx, front.Name)).(*v1alpha1.Assignment).Status.TargetNamespace)
		Eventually(admitted).Should(ConsistOf(copied.Name))
		Expect(awaitCopy(ctx, east, copied).Labels).To(And(HaveKeyWithValue("mesh", "on"), Not(HaveKey("tier"))))
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), HaveField("Status.Warnings", BeEmpty())))

		By("selecting nothing, and saying so, once the label has gone")
		t.edit(ctx, front, func() { delete(front.Labels, "tier") })
		Eventually(admitted).Should(BeEmpty())
		Eventually(east.assignment(ctx)).Should(HaveField("Status.Warnings", ConsistOf(beWarning(policy.Name, v1alpha1.WarningNamespaceSelector))))

		By("following a name to the renamed copy")
		t.edit(ctx, policy, func() { admit(map[string]string{corev1.LabelMetadataName: front.Name}) })
		Eventually(admitted).Should(ConsistOf(copied.Name))

		By("taking the target's kube-system for the hub's")
		t.edit(ctx, policy, func() { admit(nil) })
		Eventually(admitted).Should(And(ContainElements(copied.Name, t.app, metav1.NamespaceSystem), Not(ContainElement(BeElementOf(stranger.Name, metav1.NamespaceDefault)))))

		By("going by the target's own labels if it is told to")
		t.edit(ctx, policy, func() {
			admit(map[string]string{"tier": tier})
			annotated(policy, v1alpha1.NamespaceSelectorsAnnotation, string(v1alpha1.SelectTargetNamespaces))
		})
		Eventually(admitted).Should(ConsistOf(stranger.Name))

		By("refusing to pass on the Pod Security level")
		loosen := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"namespaceLabels": ["pod-security.kubernetes.io/enforce"]}}`))
		Expect(t.hub.Client.Patch(ctx, east.target, loosen)).To(MatchError(ContainSubstring("cannot be listed")))
	})
})
