package standalone

import (
	"cmp"
	"net"
)

// addressAgents fills in what the user has left open of where agents connect:
// on the hub's own interfaces and name, at a port that the folder keeps.
func (s *stack) addressAgents() (err error) {
	agents := &s.Operator.Agents
	if agents.URL != "" {
		return nil
	}
	if agents.BindAddress == "" {
		if agents.BindAddress, err = s.hub.ClaimServingAddress("agents"); err != nil {
			return err
		}
	}
	host, port, err := net.SplitHostPort(agents.BindAddress)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	agents.URL = "https://" + net.JoinHostPort(cmp.Or(s.ExternalHostname, host), port)
	return err
}
