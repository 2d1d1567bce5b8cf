package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
)

// defaultPort is listened on if the URL has no port. Port 443 is then taken
// to be a load balancer's, since listening on it needs privileges.
const defaultPort = "8443"

// Options say where agents are taken.
type Options struct {
	// URL is the https address at which agents reach the operator. Empty means that none can.
	URL string
	// BindAddress is the host and port to listen on. Empty follows URL.
	BindAddress string
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.URL, "agent-url", "", "Address, as https://HOST:PORT, at which agents reach the operator (default: no agents)")
	flags.StringVar(&o.BindAddress, "agent-bind-address", "",
		"Host and port on which to listen for agents (default: the port of --agent-url or 8443, on every interface unless its host is loopback)")
}

// Validate reports an option that is malformed.
func (o Options) Validate() error {
	if o.URL != "" {
		if _, err := tunnel.ParseURL(o.URL); err != nil {
			return fmt.Errorf("--agent-url: %w", err)
		}
	}
	if o.BindAddress == "" {
		return nil
	}
	_, portText, err := net.SplitHostPort(o.BindAddress)
	if port, portErr := strconv.ParseUint(portText, 10, 16); err != nil || portErr != nil || port == 0 {
		return fmt.Errorf("--agent-bind-address %q is not HOST:PORT with a port from 1 to 65535", o.BindAddress)
	}
	return nil
}

// endpoint is Options with its defaults filled in, and the host taken from its URL.
type endpoint struct{ url, host, bindAddress string }

func (o Options) endpoint() (endpoint, error) {
	if o.URL == "" {
		return endpoint{}, errors.New("--agent-bind-address needs --agent-url, the address at which agents reach it")
	}
	address, err := tunnel.ParseURL(o.URL)
	if err = cmp.Or(o.Validate(), err); err != nil {
		return endpoint{}, err
	}
	host, bindHost := address.Hostname(), ""
	switch {
	case host == "localhost":
		bindHost = loopback.String()
	case net.ParseIP(host).IsLoopback():
		bindHost = host
	case net.ParseIP(host).IsUnspecified():
		return endpoint{}, fmt.Errorf("--agent-url %q names no host that an agent could dial", o.URL)
	}
	return endpoint{
		url: address.String(), host: host,
		bindAddress: cmp.Or(o.BindAddress, net.JoinHostPort(bindHost, cmp.Or(address.Port(), defaultPort))),
	}, nil
}
