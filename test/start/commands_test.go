package start_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("holdfast", func() {
	It("prints its version", func() {
		Expect(output(binary, "--version")).To(Equal("holdfast version v1.2.3\n"))
	})

	It("calls itself a kubectl plugin when it is run as one", func() {
		plugin := filepath.Join(GinkgoT().TempDir(), "kubectl-holdfast")
		Expect(os.Symlink(binary, plugin)).To(Succeed())
		Expect(output(plugin, "bind", "compute", "--help")).To(ContainSubstring("kubectl holdfast bind compute PATH"))
	})

	DescribeTable("says in one line what is wrong with a command", func(args []string, want string) {
		Expect(refusal(args...)).To(ContainSubstring(want))
	},
		Entry(nil, []string{"operator"}, "give --kubeconfig"),
		Entry(nil, []string{"operator", "--hub-kind=edge"}, "must be control-plane"),
		Entry(nil, []string{"bind", "comptue"}, `unknown command "comptue"`),
		Entry(nil, []string{"bind", "compute", "root", "--targets=0"}, "a number from 1, or all"),
		Entry(nil, []string{"bind", "compute", "root", "--namespace-selector=a in"}, "--namespace-selector"),
		Entry(nil, []string{"bind", "compute", "root", "--location-selectors=cores>4"}, "cannot compare cores"),
		Entry(nil, []string{"bind", "compute", "root", "--apiexports=root:"}, "NAME or PATH:NAME"),
	)

	Describe("with the operator as a process of its own", Ordered, func() {
		var env *envtest.Environment
		bind := func(args ...string) []string {
			return append([]string{"bind", "compute", "--kubeconfig=" + env.Hub.KubeconfigPath}, args...)
		}

		BeforeAll(func(ctx SpecContext) {
			var err error
			env, err = envtest.Start(ctx, envtest.Options{Operator: envtest.OperatorOptions{Binary: binary}, Log: GinkgoWriter})
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(env.Stop)
		})

		It("starts the operator again after it was killed", func(ctx SpecContext) {
			Expect(env.KillOperator()).To(Succeed())
			Expect(env.StartOperator(ctx)).To(Succeed())
		})

		It("binds once, however often it is run, and changes only what is asked", func(ctx SpecContext) {
			args := bind("root", "--location-selectors=region!=east,tier", "--location-selectors=edge", "--apiexports=root:compute:kubernetes", "--timeout=0")
			Expect(output(binary, append(args, "--targets=2")...)).To(ContainSubstring("created in workspace root"))
			Expect(output(binary, args...)).To(ContainSubstring("unchanged"))
			Expect(output(binary, append(args, "--targets=all")...)).To(ContainSubstring("updated"))

			var placements v1alpha1.PlacementList
			Expect(env.Hub.Client.List(ctx, &placements, client.InNamespace(v1alpha1.RootNamespace))).To(Succeed())
			Expect(placements.Items).To(ConsistOf(HaveField("Spec", And(
				HaveField("Scheduling", v1alpha1.Scheduling{Type: v1alpha1.SchedulingAll}),
				HaveField("LocationSelectors", HaveExactElements(HaveField("MatchExpressions", HaveLen(2)), HaveField("MatchExpressions", HaveLen(1)))),
				HaveField("APIExports", ConsistOf(v1alpha1.APIExportReference{Path: "root:compute", Export: "kubernetes"})),
			))))
		})

		It("binds the workspace of the context's namespace", func(ctx SpecContext) {
			output(binary, bind("root:compute", "--namespace="+v1alpha1.ComputeNamespace, "--name=mine", "--timeout=0")...)
			Expect(env.Hub.Client.Get(ctx, client.ObjectKey{Namespace: v1alpha1.ComputeNamespace, Name: "mine"}, &v1alpha1.Placement{})).To(Succeed())
			Expect(refusal(bind("root", "--namespace=kube-system")...)).To(ContainSubstring("belongs to no workspace"))
		})

		It("passes on the hub's refusal of a path", func() {
			Expect(refusal(bind("root:comptue")...)).To(ContainSubstring(`"root:compute"`))
		})

		It("says why a Placement is not ready in time", func() {
			Eventually(func() string { return refusal(bind("root", "--name=waits", "--timeout=3s")...) }).
				Should(And(ContainSubstring("not ready after 3s: "), ContainSubstring("targets are chosen")))
		})
	})
})
