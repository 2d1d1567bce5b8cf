package kubeconfig

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
)

// Nothing in this file opens a connection or looks a name up.

func TestAddresses(t *testing.T) {
	for want, addresses := range map[error][]string{
		nil:          {"192.0.2.1", "10.0.0.1", "2001:db8::1", "fd00::1", "64:ff9b::192.0.2.1"},
		errLinkLocal: {"169.254.0.1", "::ffff:169.254.0.1", "64:ff9b::169.254.0.1", "fe80::1", "fe80::1%eth0", "224.0.0.1", "ff02::1"},
		errLoopback:  {"127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1", "0.0.0.0", "::", "::%lo"},
	} {
		for _, address := range addresses {
			ip := netip.MustParseAddr(address)
			socket := netip.AddrPortFrom(ip, 443).String()
			for _, reach := range []Reach{{}, {Loopback: true}} {
				verdict := MatchError(want)
				if want == nil || (reach.Loopback && errors.Is(want, errLoopback)) {
					verdict = Succeed()
				}
				g := NewWithT(t)
				g.Expect(reach.checkServer(&url.URL{Scheme: "https", Host: socket})).To(verdict, "%s written out, %+v", address, reach)
				g.Expect(reach.checkSocket("tcp", socket, nil)).To(verdict, "%s behind a name, %+v", address, reach)
				g.Expect(reach.checkAll([]netip.Addr{netip.MustParseAddr("192.0.2.2"), ip})).To(verdict, "%s behind a proxy, %+v", address, reach)
			}
		}
	}
}

func TestServers(t *testing.T) {
	reach := Reach{Except: []string{"127.0.0.1:7000", "169.254.0.1:7000"}}
	for server, want := range map[string]string{
		"https://api.example.com":       "",
		"https://1.example.com:6443/a":  "",
		"https://localhost.example.com": "",
		"https://127.0.0.1:7000":        "",
		"https://127.0.0.1:7001":        "loopback",
		"https://169.254.0.1:7000":      "link-local",
		"https://LocalHost.:6443":       "loopback",
		"https://api.localhost":         "loopback",
		"http://api.example.com":        "not an https://",
		"api.example.com:6443":          "not an https://",
		"https://2130706433":            "usual form",
		"https://0x7f000001":            "usual form",
		"https://127.1":                 "usual form",
		"https://0177.0.0.1.":           "usual form",
	} {
		verdict := MatchError(ContainSubstring(want))
		if want == "" {
			verdict = Succeed()
		}
		_, _, err := reach.clientConfig(kubeconfigFor(server))
		NewWithT(t).Expect(err).To(verdict, server)
	}
}

func TestReachOf(t *testing.T) {
	for hub, want := range map[string]bool{
		"https://127.0.0.1:6443": true, "https://localhost": true, "[::1]:6443": true,
		"https://10.96.0.1:443": false, "https://holdfast-hub.hub.svc:6443": false,
	} {
		NewWithT(t).Expect(ReachOf(hub).Loopback).To(Equal(want), hub)
	}
}

func kubeconfigFor(server string) []byte {
	return fmt.Appendf(nil, "{contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server)
}
