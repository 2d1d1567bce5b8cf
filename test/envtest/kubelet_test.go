package envtest_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// askKubelet calls a Node's kubelet endpoint with one of the hub's certificates, or
// none, and the administrator's token. It returns the answer's status and text.
func askKubelet(ctx context.Context, node *corev1.Node, certificate, path string) string {
	GinkgoHelper()
	pki := filepath.Join(filepath.Dir(env.Hub.KubeconfigPath), "pki")
	config := &rest.Config{BearerToken: env.Hub.Config.BearerToken, TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(pki, "kubelet-ca.crt")}}
	if certificate != "" {
		pair, err := os.ReadFile(filepath.Join(pki, certificate))
		Expect(err).NotTo(HaveOccurred())
		config.CertData, config.KeyData = pair, pair
	}
	caller, err := rest.HTTPClientFor(config)
	Expect(err).NotTo(HaveOccurred())
	address := net.JoinHostPort(node.Status.Addresses[0].Address, fmt.Sprint(node.Status.DaemonEndpoints.KubeletEndpoint.Port))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+path, nil)
	Expect(err).NotTo(HaveOccurred())
	answer, err := caller.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer func() { Expect(answer.Body.Close()).To(Succeed()) }()
	text, err := io.ReadAll(answer.Body)
	Expect(err).NotTo(HaveOccurred())
	return fmt.Sprintf("%d %s", answer.StatusCode, text)
}

var _ = Describe("The kubelet endpoint", Label("kubelet"), func() {
	It("serves only the hub's API server, and only for placed namespaces", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		node := east.virtualNode()
		Eventually(t.read(ctx, node)).Should(beReady())
		pod := east.strayPod(ctx)
		DeferCleanup(func(ctx SpecContext) error { return t.hub.Client.Delete(ctx, pod, client.GracePeriodSeconds(0)) })
		logs := "/containerLogs/" + t.home + "/stray/main"

		Expect(askKubelet(ctx, node, "", logs)).To(HavePrefix("401 a client certificate is needed"))
		Expect(askKubelet(ctx, node, "", "/pods")).To(HavePrefix("401 "))
		Expect(askKubelet(ctx, node, "etcd.pem", logs)).To(HavePrefix("401 the client certificate is not trusted"))
		Expect(askKubelet(ctx, node, "kubelet.pem", logs)).To(HavePrefix(`403 user "localhost" may not get nodes/proxy`))
		Expect(askKubelet(ctx, node, "kubelet.pem", "/exec/"+t.home+"/missing/main")).To(HavePrefix(`403 user "localhost" may not create nodes/proxy`))

		const apiServer = "kubelet-client.pem"
		Expect(askKubelet(ctx, node, apiServer, "/pods")).To(HavePrefix("404 a virtual Node serves only"))
		Expect(askKubelet(ctx, node, apiServer, "/containerLogs/"+t.home+"/missing/main")).To(HavePrefix("404 the hub has no Pod"))
		Expect(askKubelet(ctx, node, apiServer, "/containerLogs/"+t.home+"/No_Name/main")).To(HavePrefix("400 "))
		for _, command := range [][]string{{"logs", "stray"}, {"exec", "stray", "--", "true"}} {
			Expect(t.hub.Kubectl(ctx, append([]string{"-n", t.home}, command...)...)).Error().To(MatchError(ContainSubstring("is not placed on any target")))
		}
	})
})
