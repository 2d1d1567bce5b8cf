package envtest_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("An emptied namespace on a target", Label("namespace"), func() {
	It("goes with a withdrawal although the ephemeral claim of a terminating Pod is still there", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		placement := t.place(ctx)
		awaitCopy(ctx, east, namespace(t.app))

		pod, claim := lonePod(t.app, "scratch", ""), t.claim("scratch-work")
		pod.Finalizers = []string{"example.com/slow"}
		Eventually(func() error { return east.cluster.Client.Create(ctx, pod) }).Should(Succeed())
		DeferCleanup(func(ctx context.Context) error {
			return east.cluster.Client.Patch(ctx, pod, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
		})
		claim.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(pod, corev1.SchemeGroupVersion.WithKind("Pod"))}
		east.createThere(ctx, claim)
		Expect(east.cluster.Client.Delete(ctx, pod)).To(Succeed())

		t.delete(ctx, placement)
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		Expect(east.deletes()).To(ConsistOf(HaveField("Name", t.app)))
	})
})
