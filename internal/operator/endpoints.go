package operator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/holdfast-dev/holdfast/internal/hub/metrics"
)

const probeHeaderTimeout = 30 * time.Second

// readiness serves the checks of the running manager. Between managers it reports that the hub is away.
type readiness struct {
	atomic.Pointer[healthz.Handler]
}

func (r *readiness) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	checks := r.Load()
	if checks == nil {
		checks = &healthz.Handler{Checks: map[string]healthz.Checker{"hub": func(*http.Request) error { return errHubAway }}}
	}
	checks.ServeHTTP(w, request)
}

// probedManager collects the checks that are added to a manager which serves no probes itself.
type probedManager struct {
	manager.Manager
	ready *healthz.Handler
}

func (m probedManager) AddReadyzCheck(name string, check healthz.Checker) error {
	m.ready.Checks[name] = check
	return nil
}

// serveEndpoints serves the probes and the metrics, which outlast each manager: a kubelet that
// restarted the operator while the hub is away would keep it down for minutes after the hub's return.
func (o *operator) serveEndpoints(ctx context.Context, group *errgroup.Group) {
	if o.Metrics.Enabled() {
		group.Go(func() error { return metrics.Serve(ctx, o.Metrics, o.config) })
	}
	if o.ProbeAddress == "" || o.ProbeAddress == "0" {
		return
	}
	mux := http.NewServeMux()
	for path, handler := range map[string]http.Handler{"/healthz": &healthz.Handler{}, "/readyz": &o.readiness} {
		mux.Handle(path, http.StripPrefix(path, handler))
		mux.Handle(path+"/", http.StripPrefix(path, handler))
	}
	server := &http.Server{Addr: o.ProbeAddress, Handler: mux, ReadHeaderTimeout: probeHeaderTimeout}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // It can only fail to close a listener twice.
	group.Go(func() error {
		if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("--health-probe-bind-address cannot be used: %w", err)
		}
		return nil
	})
}
