package standalone

import (
	"cmp"
	"context"
	"net"
	"net/url"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
)

const loopback = "127.0.0.1"

// agentsPort is the key of the port for agents in the hub's ports.json.
const agentsPort = "agents"

// aliases returns the host of --hub-url. Pods reach the hub by that name, so its certificate must have it.
func (s *stack) aliases() []string {
	if given, err := url.Parse(s.Operator.InCluster.HubURL); err == nil && given.Hostname() != "" {
		return []string{given.Hostname()}
	}
	return nil
}

// addressOperator fills in where pods reach the hub, and where the hub reaches the operator.
func (s *stack) addressOperator() (err error) {
	if pods := &s.Operator.InCluster; pods.HubURL == "" {
		pods.HubURL = s.hub.URL()
		pods.Audience.Limited = translate.HubAddress{Host: cmp.Or(s.ExternalHostname, loopback)}.Loopback()
	}
	switch webhooks := &s.Operator.Webhooks; {
	case webhooks.BindAddress != "":
	case s.Secrets.Credentials != "":
		// Replicas share one registration, by which each API server calls the operator in its own pod.
		webhooks.BindAddress = admission.DefaultBindAddress
	default:
		if webhooks.BindAddress, err = s.hub.ClaimAddress("webhooks"); err != nil {
			return err
		}
	}
	s.Operator.Kubelet = s.hub.KubeletOptions(s.hub.KubeletAddress())
	return nil
}

// clusterIDs identifies the demo targets, which must be running. Their pods are simulated, so a loopback address does them no harm.
func clusterIDs(ctx context.Context, targets []*demoTarget) ([]types.UID, error) {
	ids := make([]types.UID, len(targets))
	for i, target := range targets {
		var err error
		if ids[i], err = target.cluster.ID(ctx); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// addressAgents fills in what the user has left open of where agents connect:
// on the hub's own interfaces and name, at a port that the folder keeps.
func (s *stack) addressAgents() (err error) {
	agents := &s.Operator.Agents
	if agents.URL != "" {
		return nil
	}
	if agents.BindAddress == "" {
		if agents.BindAddress, err = s.hub.ClaimServingAddress(agentsPort); err != nil {
			return err
		}
	}
	host, port, err := net.SplitHostPort(agents.BindAddress)
	agents.URL = defaultAgentURL(s.ExternalHostname, host, port)
	return err
}

// defaultAgentURL is where agents reach a hub that listens for them on host and port.
func defaultAgentURL(externalHostname, host, port string) string {
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = loopback
	}
	return "https://" + net.JoinHostPort(cmp.Or(externalHostname, host), port)
}
