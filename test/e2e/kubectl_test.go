//go:build e2e

package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("lets kubectl see, scale, roll and delete a Deployment as on a cluster", Label("kubectl"), func() {
	t := newTenant(byKubeconfig)
	shown, running := t.app.Pods("web"), t.copies.Pods("web")
	onCluster := hub.Kubectl("get", "workspace/root", `--output=jsonpath={.metadata.annotations.workload\.kcp\.io/hub-kind}`) == "cluster"
	rolledOut := func(replicas int) []string {
		GinkgoHelper()
		t.app.Kubectl("rollout", "status", "deployment/web", "--timeout="+timeout.String())
		var names []string
		Eventually(func(g Gomega) {
			names = running()
			g.Expect(names).To(HaveLen(replicas))
			g.Expect(shown()).To(ConsistOf(names))
		}).Should(Succeed())
		return names
	}
	version := func() string { return t.app.Kubectl("exec", "deployment/web", "--", "sh", "-c", "echo -n $VERSION") }

	By("get pods")
	t.app.Apply(deployment("web", podSpec(shell("main", "sleep 3600", "env: [{name: VERSION, value: one}]"))))
	first := rolledOut(1)[0]
	address := t.copies.Kubectl("get", "pod", first, "--output=jsonpath={.status.podIP}")
	if onCluster {
		address = "<none>"
	}
	Eventually(t.app.Poll("get", "pods", "--output=wide")).Should(MatchRegexp(`%s +1/1 +Running +0 +\S+ +%s +holdfast-`, first, address))

	node := t.app.Kubectl("get", "pod", first, "--output=jsonpath={.spec.nodeName}")
	heartbeat := hub.Poll("get", "node", node, `--output=jsonpath={.status.conditions[?(@.type=="Ready")]}`)
	lease := hub.In("kube-node-lease").Poll("get", "lease", node, "--ignore-not-found", "--output=jsonpath={.spec.renewTime}")
	Eventually(heartbeat).Should(ContainSubstring(`"status":"True"`))
	firstHeartbeat, firstLease := heartbeat(), lease()

	By("describe")
	Eventually(t.app.Poll("describe", "pod", first)).Should(And(MatchRegexp(`Controlled By: +ReplicaSet/web-`), MatchRegexp(`Normal +Started`)))
	Eventually(t.app.Poll("describe", "deployment", "web")).Should(And(MatchRegexp(`NewReplicaSet: +web-\w+ \(1/1`), ContainSubstring("ScalingReplicaSet")))

	By("scale")
	t.app.Kubectl("scale", "deployment/web", "--replicas=2")
	Expect(rolledOut(2)).To(ContainElement(first))

	By("delete pod")
	t.app.Kubectl("delete", "pod", first)
	Expect(running()).NotTo(ContainElement(first))
	before := rolledOut(2)

	By("rollout restart")
	t.app.Kubectl("rollout", "restart", "deployment/web")
	Expect(rolledOut(2)).NotTo(ContainElement(BeElementOf(before)))

	By("rollout undo")
	t.app.Kubectl("set", "env", "deployment/web", "VERSION=two")
	rolledOut(2)
	Expect(version()).To(Equal("two"))
	Eventually(t.app.Poll("rollout", "history", "deployment/web")).Should(MatchRegexp(`(?m)^1 .*\n2 .*\n3 `))
	t.app.Kubectl("rollout", "undo", "deployment/web")
	rolledOut(2)
	Expect(version()).To(Equal("one"))
	// A template that came back changed would have made a fourth ReplicaSet.
	Eventually(t.app.Poll("rollout", "history", "deployment/web")).Should(MatchRegexp(`(?m)^1 .*\n3 .*\n4 `))

	By("delete --cascade=foreground")
	t.app.Kubectl("delete", "deployment/web", "--cascade=foreground")
	Expect(running()).To(BeEmpty())
	Expect(t.app.Kubectl("get", "deployments,replicasets,pods", "--output=name")).To(BeEmpty())

	By("leaving the virtual Node alone all the while, with a Lease only where a controller reads it")
	Expect(heartbeat()).To(Equal(firstHeartbeat))
	if onCluster {
		Eventually(lease).Should(And(MatchRegexp(`^\d{4}-`), Not(Equal(firstLease))))
	} else {
		Expect(lease()).To(BeEmpty())
	}
})
