package serviceroute

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/connect/httpconnect"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/virtualnode"
)

const (
	// tlsHandshake is the first byte that a TLS client sends.
	tlsHandshake = 0x16
	// acceptPause follows a failed accept, as when the process has run out of descriptors.
	acceptPause = 100 * time.Millisecond
)

// Listener shares the port of the kubelet endpoint, so that the hub needs a way to only one port of each replica. It takes the
// connections that are for a Service: those that ask by CONNECT, and those whose TLS handshake names one. Accept returns the others.
type Listener struct {
	net.Listener
	dialer *Dialer
	// own is the Service of the operator's own aggregated API, whose connections Accept returns too.
	own route.Port
	ctx context.Context

	start  sync.Once
	others chan net.Conn
	closed chan struct{}
}

// Share returns a Listener in front of another. Its connections end with ctx.
func Share(ctx context.Context, shared net.Listener, dialer *Dialer, own route.Port) *Listener {
	return &Listener{Listener: shared, dialer: dialer, own: own, ctx: ctx, others: make(chan net.Conn), closed: make(chan struct{})}
}

// Accept implements net.Listener. No connection is taken before its first call.
func (l *Listener) Accept() (net.Conn, error) {
	l.start.Do(func() { go l.acceptAll() })
	select {
	case conn := <-l.others:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *Listener) acceptAll() {
	defer close(l.closed)
	for {
		switch conn, err := l.Listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		default:
			go l.serve(conn)
		}
	}
}

func (l *Listener) serve(conn net.Conn) {
	defer context.AfterFunc(l.ctx, func() { _ = conn.Close() })()
	_ = conn.SetReadDeadline(time.Now().Add(httpconnect.RequestTimeout)) // It fails only if the read will too.
	buffered := bufio.NewReader(conn)
	caller := &readingFrom{conn, buffered}
	find := l.byConnect
	if first, err := buffered.Peek(1); err == nil && first[0] == tlsHandshake {
		find = l.byServerName
	}
	backend, err := find(caller)
	_ = conn.SetReadDeadline(time.Time{})
	switch {
	case err != nil:
		logr.FromContextOrDiscard(l.ctx).V(1).Info("Cannot carry a call to a Service", "from", conn.RemoteAddr().String(), "cause", err.Error())
		_ = conn.Close()
	case backend != nil:
		httpconnect.Splice(caller, backend)
	default:
		select {
		case l.others <- caller:
		case <-l.closed:
			_ = conn.Close()
		}
	}
}

// byServerName serves a caller whom a cluster hub's own network has brought here. It returns nil for one that Accept is to have.
func (l *Listener) byServerName(caller *readingFrom) (io.ReadWriteCloser, error) {
	name := peekServerName(caller)
	service, namespace, _ := strings.Cut(strings.TrimSuffix(name, ".svc"), ".")
	if name == l.own.Host() || !strings.HasSuffix(name, ".svc") || service == "" {
		return nil, nil
	}
	ports := l.dialer.Catalog.PortsOf(namespace, service)
	if len(ports) == 0 {
		return nil, fmt.Errorf("the hub calls no Service %q", name)
	}
	return l.dialer.dial(l.ctx, ports[0], "")
}

// byConnect serves the proxy of a hub that has no network of its own, and other replicas. It returns nil for a caller that Accept is to have.
func (l *Listener) byConnect(caller *readingFrom) (io.ReadWriteCloser, error) {
	request, err := httpconnect.Read(caller)
	if err != nil {
		return nil, err
	}
	backend, err := l.connect(request.Host, request.Header.Get(targetHeader))
	if err != nil {
		httpconnect.Refuse(caller, err)
		return nil, err
	}
	_ = httpconnect.Accept(caller) // The next read fails too.
	return backend, nil
}

// connect takes a Service's name or its cluster IP, with a port.
func (l *Listener) connect(address, only string) (io.ReadWriteCloser, error) {
	byIP, _ := netip.ParseAddrPort(address) // A name leaves it invalid.
	asked := func(port route.Port) bool {
		if int32(byIP.Port()) != port.Number {
			return port.String() == address
		}
		service := l.dialer.Catalog.Service(port)
		return service != nil && slices.Contains(service.Spec.ClusterIPs, byIP.Addr().String())
	}
	if asked(l.own) {
		return nil, nil
	}
	ports := l.dialer.Catalog.Ports()
	if i := slices.IndexFunc(ports, asked); i >= 0 {
		return l.dialer.dial(l.ctx, ports[i], only)
	}
	// A replica's own address can lie in the hub's range of cluster IPs, which nothing routes.
	var nodes corev1.NodeList
	if err := l.dialer.Cache.List(l.ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	if byIP.IsValid() && slices.ContainsFunc(nodes.Items, func(node corev1.Node) bool { return virtualnode.Kubelet(&node) == byIP }) {
		return (&net.Dialer{Timeout: dialTimeout}).DialContext(l.ctx, "tcp", address)
	}
	return nil, errors.New("the hub reaches only the Services that a webhook configuration, a CRD or an APIService names")
}

// readingFrom is a connection of which some bytes may have been read already, and are read again.
type readingFrom struct {
	net.Conn
	reader io.Reader
}

func (c *readingFrom) Read(b []byte) (int, error) { return c.reader.Read(b) }

// peekServerName returns the name in a TLS client's first message, and leaves that message to be read again.
func peekServerName(caller *readingFrom) (name string) {
	var read bytes.Buffer
	_ = tls.Server(mute{&readingFrom{caller.Conn, io.TeeReader(caller.reader, &read)}}, &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			name = hello.ServerName
			return nil, io.EOF // This ends the handshake.
		},
	}).Handshake()
	caller.reader = io.MultiReader(&read, caller.reader)
	return name
}

// mute keeps the alert of a handshake that is broken off from reaching the client.
type mute struct{ net.Conn }

func (mute) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }
