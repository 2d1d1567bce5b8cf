package localhub

import (
	"context"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/holdfast-dev/holdfast/internal/connect/httpconnect"
)

// serviceRanges are a cluster's cluster IPs, which nothing routes. With both families, the choice is left to the cluster that runs a Service.
var serviceRanges = []netip.Prefix{netip.MustParsePrefix("10.96.0.0/16"), netip.MustParsePrefix("fd00:10:96::/112")}

// A hub's files for calling aggregated APIs. The second holds a certificate and its key.
const (
	proxyCA     = "pki/front-proxy-ca"
	proxyClient = "pki/front-proxy-client.pem"
	proxyName   = "front-proxy-client"
)

const (
	egressTimeout = 30 * time.Second
	// maxSocketPath is the longest path of a Unix socket on any system.
	maxSocketPath = 103
)

// egressConfig sends all that the API server dials in a cluster, Services and kubelets alike, through a proxy.
const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}
`

// egress is that proxy. It hands a connection for a cluster IP to the operator, and makes any other itself.
type egress struct {
	listener net.Listener
	// operator is the address of the operator's kubelet endpoint.
	operator string
	// tempDir holds the socket if the cluster's own folder lies too deep.
	tempDir string
}

func (c *Cluster) loadProxyCredentials() error {
	if c.config.Role != RoleHub {
		return nil
	}
	ca, err := loadAuthority(c.path(proxyCA), "holdfast-front-proxy")
	if err == nil {
		_, err = ca.issueTo(pkix.Name{CommonName: proxyName}, c.path(proxyClient), proxyName)
	}
	return err
}

// startEgress starts a hub's proxy, and returns the API server's flags for it and for the aggregation layer.
func (c *Cluster) startEgress() (args []string, err error) {
	if c.config.Role != RoleHub {
		return nil, nil
	}
	c.stopEgress()
	e, socket := &egress{operator: c.KubeletAddress()}, c.path("egress.sock")
	if len(socket) > maxSocketPath {
		if e.tempDir, err = os.MkdirTemp("", "holdfast-"); err != nil {
			return nil, fmt.Errorf("%s is too long for a socket, and there is no temporary folder: %w", socket, err)
		}
		socket = filepath.Join(e.tempDir, "egress.sock")
	}
	_ = os.Remove(socket) // A process that was killed leaves one behind.
	if e.listener, err = net.Listen("unix", socket); err != nil {
		return nil, fmt.Errorf("listening for the API server of %s: %w", c.config.Name, err)
	}
	c.egress = e
	go e.run()
	return []string{
		"--egress-selector-config-file=" + c.path("egress.yaml"),
		"--proxy-client-cert-file=" + c.path(proxyClient),
		"--proxy-client-key-file=" + c.path(proxyClient),
		"--requestheader-client-ca-file=" + c.path(proxyCA+".crt"),
		"--requestheader-allowed-names=" + proxyName,
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
	}, errors.Join(os.Chmod(socket, 0o600), WriteFile(c.path("egress.yaml"), fmt.Appendf(nil, egressConfig, socket)))
}

// stopEgress takes no more connections. Those that are open have ended with the API server.
func (c *Cluster) stopEgress() {
	if e := c.egress; e != nil {
		_, _, c.egress = e.listener.Close(), os.RemoveAll(e.tempDir), nil
	}
}

func (e *egress) run() {
	for {
		switch conn, err := e.listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(time.Second) // The process has run out of descriptors.
		default:
			go e.serve(conn)
		}
	}
}

func (e *egress) serve(conn net.Conn) {
	defer conn.Close() //nolint:errcheck // Nothing is buffered.
	request, err := httpconnect.Read(conn)
	if err != nil {
		return
	}
	backend, err := e.dial(request.Host)
	if err != nil {
		httpconnect.Refuse(conn, err)
		return
	}
	_ = httpconnect.Accept(conn) // The next read fails too.
	httpconnect.Splice(conn, backend)
}

func (e *egress) dial(address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), egressTimeout)
	defer cancel()
	byIP, _ := netip.ParseAddrPort(address) // A name leaves it invalid, and in no range.
	if !slices.ContainsFunc(serviceRanges, func(r netip.Prefix) bool { return r.Contains(byIP.Addr()) }) {
		return (&net.Dialer{}).DialContext(ctx, "tcp", address)
	}
	conn, err := httpconnect.Dial(ctx, e.operator, address, nil)
	if _, refused := errors.AsType[httpconnect.Refusal](err); err != nil && !refused {
		err = fmt.Errorf("the way to Services leads through Holdfast's operator, which does not answer: %w", err)
	}
	return conn, err
}
