package start_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
)

var _ = Describe("holdfast agent", Label("agent"), func() {
	It("reaches holdfast start with what that publishes, and again after a restart", func() {
		data, files := newFolder(), GinkgoT().TempDir()
		hub, kubeconfig := data.start(), "--kubeconfig="+data.path("admin.kubeconfig")
		published := func(key string) string {
			return data.kubectl("admin", "get", "configmap/holdfast-agent-endpoint", "--namespace=holdfast-system", "-o=jsonpath={.data."+key+"}")
		}
		Expect(published("server")).To(Equal("https://" + data.hubAddress("agents")))
		tokens := enrol.Tokens([]byte(output(binary, "workload", "sync", "edge", "-o=-", kubeconfig)))
		Expect(tokens).To(HaveLen(1))
		for name, content := range map[string]string{"server": published("server"), "ca.crt": published(`ca\.crt`), "token": tokens[0]} {
			Expect(os.WriteFile(filepath.Join(files, name), []byte(content), 0o600)).To(Succeed())
		}

		// The hub stands in for a target. To find that out, the operator must read it through the agent.
		agent := launch(binary, "agent", kubeconfig, "--ca-file="+filepath.Join(files, "ca.crt"), "--token-file="+filepath.Join(files, "token"))
		Eventually(agent.Err).Should(gbytes.Say("Connected to the hub"))
		data.kubectl("admin", "wait", "synctarget/edge", `--for=jsonpath={.status.conditions[?(@.type=="Ready")].reason}=TargetIsHub`, "--timeout="+timeout.String())

		Eventually(hub.Terminate()).Should(gexec.Exit(0))
		Eventually(agent.Err).Should(gbytes.Say("Lost the tunnel"))
		hub = data.start()
		Eventually(agent.Err).Should(gbytes.Say("Connected to the hub"))
		Eventually(agent.Terminate()).Should(gexec.Exit(0))
		Eventually(hub.Terminate()).Should(gexec.Exit(0))
	})

	DescribeTable("and the operator's flags for it say in one line what is wrong", func(want string, args ...string) {
		Expect(refusal(args...)).To(ContainSubstring(want))
	},
		Entry(nil, "give --kubeconfig", "agent"),
		Entry(nil, "--kubeconfig", "agent", "--kubeconfig="+os.DevNull),
		Entry(nil, "is not https://HOST", "operator", "--agent-url=hub:8443"),
		Entry(nil, "is not HOST:PORT", "operator", "--agent-bind-address=8443"),
	)
})
