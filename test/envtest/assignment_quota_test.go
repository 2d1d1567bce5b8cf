package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("An Assignment that the hub refuses", Label("refusal"), func() {
	It("shows in its Placement, and holds up no other namespace", func(ctx SpecContext) {
		const counted = corev1.ResourceName("count/assignments." + v1alpha1.GroupName)
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		one := corev1.ResourceList{counted: resource.MustParse("1")}
		quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: "assignments"}, Spec: corev1.ResourceQuotaSpec{Hard: one}}
		t.create(ctx, quota)
		Eventually(t.read(ctx, quota), longTimeout).Should(HaveField("Status.Used", HaveKey(counted)))
		placement := t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))

		second := t.addNamespace(ctx)
		Eventually(t.read(ctx, placement)).Should(beUnready(v1alpha1.ReasonAssignmentRefused, second, "exceeded quota"))

		By("withdrawing the first namespace, which makes room")
		first := namespace(t.app)
		t.edit(ctx, first, func() { delete(first.Labels, appLabel) })
		Eventually(exists(east.assignment(ctx))).Should(BeFalse())
		Eventually(east.assignmentOf(ctx, second), longTimeout).Should(haveAvailable(0))
		Eventually(t.read(ctx, placement)).Should(beReady())
	})
})
