package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("A Service's node ports", Label("sync"), func() {
	It("are the hub's where the target has those free, are shown where it has not, and outlast edits", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		web := t.service("web")
		web.Spec.Type, web.Spec.ExternalTrafficPolicy = corev1.ServiceTypeLoadBalancer, corev1.ServiceExternalTrafficPolicyLocal
		web.Spec.Ports = append(web.Spec.Ports, corev1.ServicePort{Name: "https", Port: 443})
		t.create(ctx, web)
		taken, free := web.Spec.Ports[0].NodePort, web.Spec.Ports[1].NodePort
		squatter := &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: uniqueName("squatter")},
			Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeNodePort, Ports: []corev1.ServicePort{
				{Name: "a", Port: 1, NodePort: taken}, {Name: "b", Port: 2, NodePort: web.Spec.HealthCheckNodePort},
			}},
		}
		east.createThere(ctx, squatter)
		t.place(ctx)
		there := awaitCopy(ctx, east, web)
		other := there.Spec.Ports[0].NodePort
		Expect(there.Spec.Ports[1].NodePort).To(Equal(free))
		Eventually(t.read(ctx, web)).Should(HaveField("Annotations", HaveKeyWithValue(v1alpha1.NodePortsAnnotation,
			fmt.Sprintf("80/TCP=%d,healthCheck=%d", other, there.Spec.HealthCheckNodePort))))

		By("keeping a port that serves, although the hub's number is now free")
		Expect(east.cluster.Client.Delete(ctx, squatter)).To(Succeed())
		t.edit(ctx, web, func() { web.Spec.Ports[0].Port = 8080 })
		Eventually(east.copyOf(ctx, web)).Should(HaveField("Spec.Ports", ConsistOf(
			And(HaveField("Port", BeEquivalentTo(8080)), HaveField("NodePort", other)), HaveField("NodePort", free))))
		// An API server loses a node port that it has allocated for an update which then meets another write.
		Eventually(t.read(ctx, web)).Should(HaveField("Annotations", HaveKeyWithValue(v1alpha1.NodePortsAnnotation, HavePrefix("8080/"))))

		By("following a number that the user changes")
		const chosen = int32(30017) // Clusters allocate from above the lowest 86 while they can.
		t.edit(ctx, web, func() {
			web.Spec.Ports[0].NodePort, web.Spec.ExternalTrafficPolicy = chosen, corev1.ServiceExternalTrafficPolicyCluster
		})
		Eventually(east.copyOf(ctx, web)).Should(HaveField("Spec.Ports", ConsistOf(HaveField("NodePort", chosen), HaveField("NodePort", free))))
		Eventually(t.read(ctx, web)).ShouldNot(HaveField("Annotations", HaveKey(v1alpha1.NodePortsAnnotation)))
		t.delete(ctx, web)
		Eventually(exists(east.copyOf(ctx, web))).Should(BeFalse())
	})
})
