package start_test

import (
	"net"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("holdfast start", func() {
	// Any name but localhost would have the hub listen beyond loopback.
	It("keeps its addresses until they are given again", func() {
		data, agents := newFolder(), freeAddress()
		_, agentPort, _ := strings.Cut(agents, ":")
		expectAddresses := func(host, agentURL string) {
			GinkgoHelper()
			Expect(data.read("admin.kubeconfig")).To(ContainSubstring("server: https://" + host + ":"))
			Eventually(data.kubectl).WithArguments("admin", "get", "configmap/holdfast-agent-endpoint", "--namespace=holdfast-system", "-o=jsonpath={.data.server}").
				Should(Equal(agentURL))
			data.kubectl("admin", "get", "workspace/root", "--tls-server-name=hub.example.com")
		}
		hub := data.start("--external-hostname=localhost", "--hub-url=https://hub.example.com", "--agent-bind-address="+agents)
		Eventually(hub.Terminate()).Should(gexec.Exit(0))

		By("keeping nothing of a start that fails")
		squatter, err := net.Listen("tcp", data.hubAddress("apiserver"))
		Expect(err).NotTo(HaveOccurred())
		Expect(refusal("start", data.flag(), "--hub-url=https://typo.example.com")).To(ContainSubstring("is not free"))
		Expect(squatter.Close()).To(Succeed())

		By("restarting without them")
		// A new certificate has only the names that this start knows.
		Expect(os.Remove(data.path("hub/pki/apiserver.pem"))).To(Succeed())
		hub = data.start()
		Expect(string(hub.Out.Contents())).To(ContainSubstring("--external-hostname=localhost --hub-url=https://hub.example.com\n"))
		expectAddresses("localhost", "https://localhost:"+agentPort)
		Eventually(hub.Terminate()).Should(gexec.Exit(0))

		By("going back to the default of one that is given empty")
		hub = data.start("--external-hostname=")
		expectAddresses("127.0.0.1", "https://"+agents)
		Expect(data.read("flags.json")).To(MatchJSON(`{"hub-url": "https://hub.example.com", "agent-bind-address": "` + agents + `"}`))
		Eventually(hub.Terminate()).Should(gexec.Exit(0))
	})
})
