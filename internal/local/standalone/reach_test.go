package standalone

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/internal/kube/kubeconfig"
)

func TestAnExposedHubTakesOnlyItsDemoTargetsOnLoopback(t *testing.T) {
	g, demo := NewWithT(t), []*demoTarget{{linkAddress: "127.0.0.1:7000"}}
	load := func(hub, server string) error {
		data := fmt.Appendf(nil, "{contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server)
		_, err := kubeconfig.FromSecret(&corev1.Secret{Data: map[string][]byte{"kubeconfig": data}}, "", *reachOf(hub, demo))
		return err
	}
	g.Expect(load("https://hub.example.com:6443", "https://127.0.0.1:7000")).To(Succeed())
	g.Expect(load("https://hub.example.com:6443", "https://127.0.0.1:7001")).To(MatchError(ContainSubstring("loopback")))
	g.Expect(load("https://127.0.0.1:6443", "https://127.0.0.1:7001")).To(Succeed())
}
