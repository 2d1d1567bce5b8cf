// Package link is a reverse proxy for an API server that fails on request. It
// passes the caller's token through, so the server still decides who may do what.
package link

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
)

// Backend is the API server behind a link.
type Backend struct {
	URL string
	// CA is the server's authority, in PEM.
	CA []byte
}

// Options describe a link.
type Options struct {
	// Address is where to listen. It needs a port, which is bound again after a cut.
	Address     string
	Certificate tls.Certificate
	Backend     Backend
	// Record keeps every request for Requests, without bound.
	Record bool
}

// Link is a running proxy. It is safe for concurrent use.
type Link struct {
	options Options
	backend atomic.Pointer[backend]
	hung    atomic.Bool

	// wireMu guards the listening side.
	wireMu sync.Mutex
	server *http.Server // nil while cut
	wire   *wire

	// mu guards what requests consult.
	mu       sync.Mutex
	rules    []*Rule
	watches  map[*exchange]struct{}
	recorded []*Request
}

type backend struct {
	proxy     *httputil.ReverseProxy
	transport *http.Transport
}

// quiet takes net/http's complaints about connections that were broken on purpose.
var quiet = log.New(io.Discard, "", 0)

// Start starts a link. Cut ends it, and frees all that it holds.
func Start(options Options) (*Link, error) {
	l := &Link{options: options, watches: map[*exchange]struct{}{}}
	if err := l.SetBackend(options.Backend); err != nil {
		return nil, err
	}
	if err := l.Restore(); err != nil {
		return nil, err
	}
	return l, nil
}

// URL is where clients reach the link.
func (l *Link) URL() string { return "https://" + l.options.Address }

// SetBackend points the link at another server, and drops its connections.
func (l *Link) SetBackend(to Backend) error {
	target, err := url.Parse(to.URL)
	if err != nil {
		return fmt.Errorf("reading the link's backend: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(to.CA) {
		return errors.New("the link's backend has no certificate authority")
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 64, DisableCompression: true}
	old := l.backend.Swap(&backend{transport: transport, proxy: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: transport,
		ErrorLog:  quiet,
		// A network has no status code for a server that is gone.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { abort() },
	}})
	if old != nil {
		l.DropConnections()
		old.transport.CloseIdleConnections()
	}
	return nil
}

// Cut drops every connection and refuses new ones, until Restore.
func (l *Link) Cut() {
	l.wireMu.Lock()
	defer l.wireMu.Unlock()
	if l.server == nil {
		return
	}
	// The server may not have taken the listener over yet, so both are closed.
	_ = l.wire.Close()
	l.wire.drop()
	_ = l.server.Close()
	l.server = nil
	l.backend.Load().transport.CloseIdleConnections()
}

// IsCut reports whether the link refuses connections.
func (l *Link) IsCut() bool {
	l.wireMu.Lock()
	defer l.wireMu.Unlock()
	return l.server == nil
}

// Hang makes open and new connections lose every byte, until Restore. What is
// lost does not arrive, and so is not recorded.
func (l *Link) Hang() { l.hung.Store(true) }

// Restore undoes Cut and Hang. Rules stay.
func (l *Link) Restore() error {
	l.wireMu.Lock()
	defer l.wireMu.Unlock()
	wasHung := l.hung.Swap(false)
	if l.server != nil {
		if wasHung {
			l.wire.drop() // TLS cannot go on after a gap.
		}
		return nil
	}
	listener, err := net.Listen("tcp", l.options.Address)
	if err != nil {
		return fmt.Errorf("opening the link: %w", err)
	}
	l.wire = &wire{Listener: listener, hung: &l.hung}
	l.server = &http.Server{
		Handler:     http.HandlerFunc(l.serve),
		TLSConfig:   &tls.Config{Certificates: []tls.Certificate{l.options.Certificate}},
		ErrorLog:    quiet,
		ConnContext: withConn,
	}
	go func(server *http.Server, wire *wire) {
		_ = server.ServeTLS(wire, "", "") // Returns when the link is cut.
	}(l.server, l.wire)
	return nil
}

// DropConnections breaks the open connections. Clients can connect again at once.
func (l *Link) DropConnections() {
	l.wireMu.Lock()
	defer l.wireMu.Unlock()
	l.wire.drop()
}

// Requests returns the recorded requests that match, in the order of arrival,
// whether or not a rule kept them from the server.
func (l *Link) Requests(match Match) []Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	var requests []Request
	for _, request := range l.recorded {
		if match.Matches(*request) {
			requests = append(requests, *request)
		}
	}
	return requests
}

// ForgetRequests empties the record.
func (l *Link) ForgetRequests() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recorded = nil
}
