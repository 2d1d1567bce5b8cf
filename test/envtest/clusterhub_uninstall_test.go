package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("Uninstalling from a cluster hub", Label("clusterhub"), func() {
	It("is refused while workloads would run twice, until they are withdrawn", func(ctx SpecContext) {
		own, err := envtest.Start(ctx, envtest.Options{Hub: envtest.ClusterHub, Operator: envtest.OperatorOptions{WithdrawDelay: withdrawDelay}, Log: GinkgoWriter})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(own.Stop)
		t := newTenantOn(ctx, own.Hub)
		east := t.join(ctx, "east", env.Targets[0])
		placement := t.place(ctx)
		t.create(ctx, t.deployment("web"))
		pods := podsNamed(ctx, own.Hub.Cluster, t.app, "web")
		Eventually(pods, longTimeout).Should(HaveExactElements(runOn(east), runOn(east)))

		By("checking with the operator's rights while it runs, as the chart does")
		check := []string{"uninstall", "--check", "--as=system:serviceaccount:holdfast-system:holdfast-operator"}
		refusal := containing("2 in "+t.app, "scale those workloads to zero", "--allow-running-twice")
		Expect(complaintOf(launchCommand(own.Hub, nil, check...))).To(refusal)

		By("removing nothing")
		Expect(own.StopOperator()).To(Succeed())
		installed := func() (string, error) {
			return own.Hub.Kubectl(ctx, "get", "nodes,pods,synctargets,validatingadmissionpolicies,mutatingwebhookconfigurations", "-A",
				"-o", "jsonpath={.items[*].metadata['uid','finalizers','deletionTimestamp']}")
		}
		before := present(installed)
		Expect(complaintOf(launchCommand(own.Hub, nil, "uninstall"))).To(refusal)
		Expect(installed()).To(Equal(before))

		By("taking the way out")
		Expect(own.StartOperator(ctx)).To(Succeed())
		t.delete(ctx, placement)
		Eventually(t.assignments(ctx), longTimeout).Should(BeEmpty())
		Eventually(pods, longTimeout).ShouldNot(ContainElement(runOn(east)))
		Expect(outputOf(launchCommand(own.Hub, nil, check...))).To(ContainSubstring("No workload would run twice"))
		Expect(own.StopOperator()).To(Succeed())
		Expect(outputOf(launchCommand(own.Hub, nil, "uninstall"))).To(ContainSubstring("Deleted Node " + east.virtualNode().Name))
	})
})
