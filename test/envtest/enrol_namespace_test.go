package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Agents in one namespace", Label("enrol"), func() {
	It("outlast the deletion of each other's manifest", func(ctx SpecContext) {
		t, shared := newTenant(ctx), uniqueName("agents")
		first, second := t.newSite("first", env.Targets[2]).newEnrolDesk(), t.newSite("second", env.Targets[2]).newEnrolDesk()
		outputOf(first.sh("kubectl --context edge create namespace " + shared))
		for _, desk := range []*enrolDesk{first, second} {
			Expect(outputOf(desk.sync("-o agent.yaml --agent-namespace=" + shared))).To(ContainSubstring("kubectl create namespace " + shared))
			outputOf(desk.sh("kubectl --context edge apply -f agent.yaml"))
		}
		name := second.removeLater("agent.yaml")

		outputOf(first.sh("kubectl --context edge delete -f agent.yaml --wait=false"))
		Expect(second.cluster.Kubectl(ctx, "get", "namespace", shared, "-o", "jsonpath={.status.phase}")).To(Equal("Active"))
		Expect(second.cluster.Kubectl(ctx, "get", "deployments", "-n", shared, "-o", "jsonpath={.items[*].metadata.name}")).To(Equal(name))

		Expect(complaintOf(first.sync("-o agent.yaml --agent-namespace=" + name))).To(ContainSubstring("is another agent's own"))
	})
})
