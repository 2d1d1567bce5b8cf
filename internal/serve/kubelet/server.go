// Package kubelet is the endpoint that the hub's API server takes for the kubelet of
// every virtual Node. It passes logs, exec, attach and port-forward on to the targets.
package kubelet

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/kube/pki"
)

// A caller that has yet to be authenticated can hold a connection only this long.
const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 90 * time.Second
)

// Port is what Options.Listen returned, and what else is served on it.
type Port struct {
	Listener net.Listener
	Address  netip.AddrPort
	// Handlers are by their patterns, and authenticate their own callers.
	Handlers map[string]http.Handler
}

// Setup adds the endpoint to a manager that has not been started. It is served whether or not the manager leads.
func Setup(ctx context.Context, mgr manager.Manager, runners *runner.Pool, opts Options, port Port) error {
	callers := &callerAuth{live: mgr.GetAPIReader(), reviews: mgr.GetClient(), caFile: opts.ClientCAFile}
	if opts.ClientCAFile != "" {
		if _, err := callers.readAuthority(ctx); err != nil {
			return err
		}
	}

	// Streams take their connection over, which HTTP/2 does not allow.
	config := &tls.Config{ClientAuth: tls.RequestClientCert, NextProtos: []string{"http/1.1"}, MinVersion: tls.VersionTLS12}
	if err := opts.setCertificate(mgr, config, port.Address.Addr()); err != nil {
		return errors.Join(err, port.Listener.Close())
	}
	logger := mgr.GetLogger().WithName("kubelet")
	routes := (&endpoint{callers: callers, cache: mgr.GetClient(), live: mgr.GetAPIReader(), runners: runners, log: logger}).routes()
	for pattern, handler := range port.Handlers {
		routes.Handle(pattern, handler)
	}
	return mgr.Add(&server{listener: tls.NewListener(port.Listener, config), http: &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		// Whoever can reach the port can cause these.
		ErrorLog: slog.NewLogLogger(logr.ToSlogHandler(logger.V(1)), slog.LevelInfo),
	}})
}

func (o Options) setCertificate(mgr manager.Manager, config *tls.Config, host netip.Addr) error {
	if o.CertFile != "" {
		watcher, err := certwatcher.New(o.CertFile, o.KeyFile)
		if err != nil {
			return fmt.Errorf("reading --kubelet-tls-cert-file and --kubelet-tls-key-file: %w", err)
		}
		config.GetCertificate = watcher.GetCertificate
		return mgr.Add(watcher)
	}
	// A hub that accepts this certificate checks none, so its expiry does no harm.
	pair, err := pki.SelfSigned(host.String())
	if err != nil {
		return fmt.Errorf("making the kubelet endpoint's certificate: %w", err)
	}
	config.Certificates = []tls.Certificate{pair}
	return nil
}

type server struct {
	listener net.Listener
	http     *http.Server
}

// Start serves until ctx ends. It does not wait for requests, since a stream need never end.
func (s *server) Start(ctx context.Context) error {
	s.http.BaseContext = func(net.Listener) context.Context { return ctx }
	context.AfterFunc(ctx, func() { _ = s.http.Close() })
	if err := s.http.Serve(s.listener); ctx.Err() == nil && !errors.Is(err, net.ErrClosed) {
		return fmt.Errorf("serving the kubelet endpoint: %w", err)
	}
	return nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*server) NeedLeaderElection() bool { return false }
