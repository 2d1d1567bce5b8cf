package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/local/install"
	"github.com/holdfast-dev/holdfast/internal/operator"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("The operator", Label("operator"), func() {
	options := operator.Options{Namespace: operator.DefaultNamespace, Webhooks: admission.Options{BindAddress: "127.0.0.1:1"}}

	It("makes the built-in workspaces and the default export by itself", func(ctx SpecContext) {
		t := &tenant{hub: env.Hub}
		root := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: "root"}}
		compute := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: "compute"}}
		export := &v1alpha1.APIExport{ObjectMeta: metav1.ObjectMeta{Namespace: "holdfast-compute", Name: "kubernetes"}}
		Eventually(t.read(ctx, root)).Should(And(beReady(), HaveField("Spec.Namespace", "default"),
			HaveField("Annotations", HaveKeyWithValue(v1alpha1.HubIDAnnotation, Not(BeEmpty())))))
		Eventually(t.read(ctx, compute)).Should(And(beReady(), HaveField("Spec.Path", "root:compute")))
		Expect(t.read(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "holdfast-compute"}})()).
			To(HaveField("Labels", HaveKeyWithValue(v1alpha1.WorkspaceLabel, "compute")))

		t.delete(ctx, export)
		Eventually(t.read(ctx, export)).Should(And(beReady(), HaveField("Spec.Resources", HaveLen(len(defaultExport)))))
	})

	It("refuses a hub without its CRDs, and a control plane that runs workload controllers", func(ctx SpecContext) {
		cluster, options := ownTarget(ctx, envtest.Workloads), options
		options.HubKind = workspace.ControlPlaneHub
		Expect(operator.Run(ctx, cluster.Config, options)).To(MatchError(ContainSubstring("does not have Holdfast's CRDs")))
		Expect(install.Apply(ctx, cluster.Config)).To(Succeed())
		// The controllers have only just started.
		witness := (&tenant{app: metav1.NamespacePublic}).deployment(uniqueName("witness"))
		Expect(cluster.Client.Create(ctx, witness)).To(Succeed())
		Eventually(func() (*appsv1.Deployment, error) { return witness, refresh(ctx, cluster.Client, witness) }).
			Should(HaveField("Status.AvailableReplicas", BeEquivalentTo(2)))
		Expect(cluster.Client.Delete(ctx, witness)).To(Succeed())
		Expect(operator.Run(ctx, cluster.Config, options)).To(MatchError(ContainSubstring("runs workload controllers")))
		Expect(cluster.Kubectl(ctx, "get", "validatingwebhookconfigurations,deployments", "-n", operator.DefaultNamespace, "-o", "name")).To(BeEmpty())
	})

	It("refuses an id that is not the hub's", func(ctx SpecContext) {
		wrong := options
		wrong.HubID = "another"
		Expect(operator.Run(ctx, env.Hub.Config, wrong)).To(MatchError(containing("this hub's id is", "not another")))
	})
})
