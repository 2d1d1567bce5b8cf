package kubelet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"

	"github.com/spf13/pflag"
)

// defaultBindAddress is beside the webhooks', and clear of a real kubelet's.
const defaultBindAddress = "127.0.0.1:9444"

// Options say where the endpoint is served, and whom it trusts. The zero value is valid.
type Options struct {
	// BindAddress is the IP address and port to listen on.
	BindAddress string
	// AdvertiseAddress, as IP or IP:PORT, is where the hub reaches this replica.
	AdvertiseAddress string
	// ClientCAFile verifies callers. The default is the authority that the hub publishes for its own clients.
	ClientCAFile string
	// CertFile and KeyFile are the serving certificate. The default signs itself, as a kubelet's does.
	CertFile, KeyFile string
}

// AddFlags binds the options to flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.BindAddress, "kubelet-bind-address", "", "IP address and port on which to serve logs, exec and port-forward (default: "+defaultBindAddress+", or another port if that is taken)")
	flags.StringVar(&o.AdvertiseAddress, "kubelet-advertise-address", "", "IP address, with or without a port, at which the hub reaches this replica's kubelet endpoint (default: the bind address)")
	flags.StringVar(&o.ClientCAFile, "kubelet-client-ca-file", "", "Authority of the hub's --kubelet-client-certificate (default: the hub's --client-ca-file)")
	flags.StringVar(&o.CertFile, "kubelet-tls-cert-file", "", "Serving certificate of the kubelet endpoint (default: a self-signed one)")
	flags.StringVar(&o.KeyFile, "kubelet-tls-key-file", "", "Key of --kubelet-tls-cert-file")
}

// Validate checks what needs neither the network nor a file.
func (o Options) Validate() error {
	if (o.CertFile == "") != (o.KeyFile == "") {
		return errors.New("--kubelet-tls-cert-file and --kubelet-tls-key-file go together")
	}
	_, err := o.advertised()
	return err
}

// advertised returns the address for a Node. Its port is 0 where it is the listener's.
func (o Options) advertised() (netip.AddrPort, error) {
	host, port, splitErr := net.SplitHostPort(cmp.Or(o.BindAddress, defaultBindAddress))
	bound, hostErr := netip.ParseAddr(cmp.Or(host, "0.0.0.0"))
	if _, portErr := strconv.ParseUint(port, 10, 16); errors.Join(splitErr, hostErr, portErr) != nil {
		return netip.AddrPort{}, fmt.Errorf("--kubelet-bind-address %q is not IP:PORT or :PORT", o.BindAddress)
	}
	if o.AdvertiseAddress == "" {
		if bound.IsUnspecified() {
			return netip.AddrPort{}, fmt.Errorf("--kubelet-bind-address %q names no one address, so give --kubelet-advertise-address", o.BindAddress)
		}
		return netip.AddrPortFrom(bound, 0), nil
	}
	address, _ := netip.ParseAddrPort(o.AdvertiseAddress) // A failure leaves it invalid.
	if ip, err := netip.ParseAddr(o.AdvertiseAddress); err == nil {
		address = netip.AddrPortFrom(ip, 0)
	}
	if !address.IsValid() || address.Addr().IsUnspecified() {
		return netip.AddrPort{}, fmt.Errorf("--kubelet-advertise-address %q is not the IP or IP:PORT of one host", o.AdvertiseAddress)
	}
	return address, nil
}

// Listen returns a listener, which closes when ctx ends, and the address at which the hub reaches it.
func (o Options) Listen(ctx context.Context) (net.Listener, netip.AddrPort, error) {
	address, _ := o.advertised()
	if err := o.Validate(); err != nil {
		return nil, address, err
	}
	listener, err := net.Listen("tcp", cmp.Or(o.BindAddress, defaultBindAddress))
	if err != nil && o.BindAddress == "" {
		// Replicas may share a machine, and each Node carries the port.
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, address, fmt.Errorf("--kubelet-bind-address cannot be used: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	return listener, netip.AddrPortFrom(address.Addr(), cmp.Or(address.Port(), listener.Addr().(*net.TCPAddr).AddrPort().Port())), nil
}
