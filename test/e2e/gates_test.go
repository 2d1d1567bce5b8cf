//go:build e2e

package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("holds a gated pod back until the hub says so, and changes an image in place", Label("gates"), func() {
	t := newTenant(byKubeconfig)
	gated := podSpec(shell("main", "sleep 3600"), "readinessGates: [{conditionType: example.com/warm}]")
	t.app.Apply(deployment("managed", gated))
	t.app.Apply(pod("written", gated))
	ready := func(name string) func() []string {
		const status = `--output=jsonpath={.status.conditions[?(@.type=="Ready")].status}`
		return func() []string {
			return []string{t.app.Kubectl("get", "pod", name, status), t.copies.Kubectl("get", "pod", name, status)}
		}
	}
	setGate := func(name, status string) {
		GinkgoHelper()
		t.app.Kubectl("patch", "pod", name, "--subresource=status", `--patch={"status":{"conditions":[{"type":"example.com/warm","status":"`+status+`"}]}}`)
		Eventually(ready(name)).Should(HaveEach(status))
	}

	for _, app := range []string{"managed", "written"} {
		name := t.app.AwaitPod(app, "ContainersReady")
		By("waiting for the gate of " + name)
		Consistently(ready(name)).Should(HaveEach("False"))
		setGate(name, "True")
	}
	t.app.Kubectl("rollout", "status", "deployment/managed", "--timeout="+timeout.String())

	By("closing the gate, changing the image, and opening it again")
	field := func(c cluster, path string) func() string {
		return c.Poll("get", "pod/written", "--output=jsonpath={"+path+"}")
	}
	const imageID = ".status.containerStatuses[0].imageID"
	uid, before := field(t.copies, ".metadata.uid")(), field(t.copies, imageID)()
	setGate("written", "False")
	t.app.Kubectl("set", "image", "pod/written", "main="+secondImage)
	Eventually(field(t.app, ".status.containerStatuses[0].image")).Should(HaveSuffix(secondImage))
	Eventually(field(t.app, imageID)).Should(And(ContainSubstring("sha256:"), Not(Equal(before))))
	setGate("written", "True")
	Expect(field(t.app, ".status.containerStatuses[0].restartCount")()).To(Equal("1"))
	Expect(field(t.copies, ".metadata.uid")()).To(Equal(uid))
})
