package envtest_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// onlySiteOn gives a cluster hub a further workspace, with one namespace placed on its one target.
func onlySiteOn(ctx context.Context, hub *envtest.Hub) *site {
	GinkgoHelper()
	t := newTenantOn(ctx, hub)
	only := t.joinBy(ctx, direct, "only", env.Targets[0])
	only.placeForPods(ctx, func() { t.place(ctx) })
	return only
}

// checkNodeOutlastsTarget needs a placed namespace that has nowhere else to go.
func (s *site) checkNodeOutlastsTarget(ctx context.Context) {
	kept, dropped := lonePod(s.app, "kept", ""), lonePod(s.app, "dropped", "")
	s.createPod(ctx, kept)
	s.runPods(ctx, dropped)
	Eventually(s.read(ctx, kept)).Should(runOn(s))
	stillThere := s.untouched(ctx, kept, dropped)
	node := s.virtualNode()
	standing := And(HaveField("UID", present(s.read(ctx, node)).GetUID()), HaveField("DeletionTimestamp", BeNil()))
	remove := func() {
		GinkgoHelper()
		s.delete(ctx, s.target)
		Eventually(exists(s.read(ctx, s.target)), longTimeout).Should(BeFalse())
	}
	spec := *s.target.Spec.DeepCopy()
	remove()
	Consistently(s.read(ctx, node)).Should(standing)
	s.delete(ctx, dropped)
	Eventually(exists(s.read(ctx, dropped))).Should(BeFalse())

	By("adding the target again")
	s.target = &v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Namespace: s.home, Name: s.name, Labels: s.target.Labels}, Spec: spec}
	s.connectBy(ctx, direct)
	s.edit(ctx, kept, func() { kept.Labels["adopted"] = "true" })
	Eventually(s.copyOf(ctx, kept), longTimeout).Should(And(beManaged(), HaveField("Labels", HaveKey("adopted"))))
	Eventually(s.read(ctx, node)).Should(And(standing, beReady()))
	Eventually(s.read(ctx, kept)).Should(runOn(s))
	stillThere()

	By("letting the Node go with its last unfinished Pod")
	remove()
	setPodStatus(ctx, s.hub.Client, kept, `{"phase":"`+string(corev1.PodFailed)+`"}`)
	Eventually(exists(s.read(ctx, node))).Should(BeFalse())
}

// checkEphemeralVolume needs a placed namespace without state, on a hub whose own default class would provision at once.
func (s *site) checkEphemeralVolume(ctx context.Context) {
	pod, claim := lonePod(s.app, "scratch", ""), s.claim("scratch-work")
	pod.Spec.Volumes = []corev1.Volume{{Name: "work", VolumeSource: corev1.VolumeSource{
		Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: claim.Spec}},
	}}}
	s.createPod(ctx, pod)
	Eventually(s.read(ctx, pod), longTimeout).Should(runOn(s))
	Eventually(s.read(ctx, claim)).Should(And(HaveField("Status.Phase", corev1.ClaimPending), HaveField("Spec.VolumeName", HavePrefix("holdfast-volume-")), Not(beHeld())))
	Expect(s.copyOf(ctx, claim)()).To(And(HaveField("Status.Phase", corev1.ClaimBound), Not(beManaged())))
	Consistently(s.assignment(ctx)).Should(HaveField("Status.HoldsState", BeFalse()))

	s.delete(ctx, pod)
	Eventually(exists(s.read(ctx, claim))).Should(BeFalse())
	Eventually(exists(s.copyOf(ctx, claim))).Should(BeFalse())
}

// checkAddressesStayDown needs running Pods of that name.
func (s *site) checkAddressesStayDown(ctx context.Context, name string) {
	Expect(podsNamed(ctx, s.cluster, s.app, name)()).To(HaveEach(HaveField("Status.PodIP", Not(BeEmpty()))))
	Eventually(podsNamed(ctx, s.hub.Cluster, s.app, name)).Should(HaveEach(And(runOn(s), HaveField("Status.PodIPs", BeEmpty()))))

	balanced := s.service("addressed")
	balanced.Spec.Type = corev1.ServiceTypeLoadBalancer
	s.create(ctx, balanced)
	there := awaitCopy(ctx, s, balanced)
	there.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.7"}}
	Expect(s.cluster.Client.Status().Update(ctx, there)).To(Succeed())
	Eventually(s.read(ctx, balanced)).Should(HaveField("Status.LoadBalancer.Ingress", ConsistOf(
		corev1.LoadBalancerIngress{IP: "192.0.2.7", IPMode: new(corev1.LoadBalancerIPModeProxy)})))
	s.delete(ctx, balanced)
}
