package kubeconfig

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
)

// Reach says where a kubeconfig may send the operator. Whoever writes one must not get at the operator's own
// machine, or at a cloud's metadata service, which is link-local. The zero value allows no loopback address.
type Reach struct {
	// Loopback allows every loopback address.
	Loopback bool
	// Except lists servers, as HOST:PORT, that may be on loopback all the same.
	Except []string
}

// ReachOf returns the Reach of the hub at a URL. A hub on loopback has its users on that machine, so its targets may be there too.
func ReachOf(hub string) Reach {
	server, _, err := rest.DefaultServerUrlFor(&rest.Config{Host: hub})
	if err != nil {
		return Reach{}
	}
	ip, known := fixedAddress(server.Hostname())
	return Reach{Loopback: known && isLoopback(ip)}
}

var (
	errLinkLocal = errors.New("its server has a link-local or multicast address, which the operator never dials; use another address, or an agent")
	errLoopback  = errors.New("its server has a loopback address, which the operator dials only if the hub is on loopback too; use another address, or an agent")

	// nat64 holds IPv4 addresses, in its last four bytes, for a gateway to translate.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// numeric matches hosts such as 2130706433 and 0x7f.1, which Go takes for names, and a proxy may take for addresses.
	numeric = regexp.MustCompile(`(?i)(^|\.)(\d+|0x[0-9a-f]*)\.?$`)
)

// isLoopback includes the unspecified address, since a connection to that leads to this machine.
func isLoopback(ip netip.Addr) bool { return ip.IsLoopback() || ip.IsUnspecified() }

// fixedAddress returns the address of a host that needs no lookup.
func fixedAddress(host string) (netip.Addr, bool) {
	if strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost") {
		return netip.IPv6Loopback(), true
	}
	ip, err := netip.ParseAddr(host)
	return ip, err == nil
}

func (r Reach) checkAddress(ip netip.Addr) error {
	if ip = ip.WithZone("").Unmap(); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	switch {
	case ip.IsLinkLocalUnicast() || ip.IsMulticast():
		return errLinkLocal
	case isLoopback(ip) && !r.Loopback:
		return errLoopback
	}
	return nil
}

// towards returns the Reach that holds for one server.
func (r Reach) towards(server *url.URL) Reach {
	return Reach{Loopback: r.Loopback || slices.Contains(r.Except, server.Host)}
}

// checkServer judges what can be told without a lookup.
func (r Reach) checkServer(server *url.URL) error {
	ip, known := fixedAddress(server.Hostname())
	switch {
	case server.Scheme != "https":
		return errNotHTTPS
	case known:
		return r.towards(server).checkAddress(ip)
	case numeric.MatchString(server.Hostname()):
		return errors.New("its server is neither a name nor an IP address in the usual form")
	}
	return nil
}

// checkSocket is a dialer's Control. It sees the very address that is about
// to be dialled, so a name cannot resolve one way for the check and another for the connection.
func (r Reach) checkSocket(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return r.checkAddress(to.Addr())
}

// checkAll refuses a name if any of its addresses is refused.
func (r Reach) checkAll(addresses []netip.Addr) error {
	for _, ip := range addresses {
		if err := r.checkAddress(ip); err != nil {
			return err
		}
	}
	return nil
}

// confine makes a configuration keep to the Reach at each connection, and pass on no foreign answer.
func (r Reach) confine(config *rest.Config, server *url.URL) {
	r = r.towards(server)
	// As for any client, a proxy setting that cannot be read means none.
	proxy, _ := utilnet.NewProxierWithNoProxyCIDR(http.ProxyFromEnvironment)(&http.Request{URL: server})
	config.Proxy = http.ProxyURL(proxy)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return apiOnly{next} })

	dialer := &net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}
	if proxy == nil {
		dialer.Control = r.checkSocket
		config.Dial = dialer.DialContext
		return
	}
	// The proxy is the administrator's choice, and may be anywhere. It is the server behind it that is checked.
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", server.Hostname()) // It may be a name that only the proxy knows.
		if err := r.checkAll(addresses); err != nil {
			return nil, err
		}
		return dialer.DialContext(ctx, network, address)
	}
}
