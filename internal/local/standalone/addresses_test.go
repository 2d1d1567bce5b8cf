package standalone

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/internal/connect/gateway"
)

func TestTheAgentsURLFollowsTheHub(t *testing.T) {
	for _, test := range []struct {
		hostname string
		given    gateway.Options
		want     string
	}{
		{"", gateway.Options{BindAddress: ":7000"}, "https://127.0.0.1:7000"},
		{"", gateway.Options{BindAddress: "192.0.2.1:7000"}, "https://192.0.2.1:7000"},
		{"hub.example.com", gateway.Options{BindAddress: "0.0.0.0:7000"}, "https://hub.example.com:7000"},
		{"hub.example.com", gateway.Options{URL: "https://balancer.example.com"}, "https://balancer.example.com"},
	} {
		g, s := NewWithT(t), &stack{}
		s.ExternalHostname, s.Operator.Agents = test.hostname, test.given
		g.Expect(s.addressAgents()).To(Succeed())
		g.Expect(s.Operator.Agents).To(Equal(gateway.Options{URL: test.want, BindAddress: test.given.BindAddress}))
	}
}
