package agent

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const probeTimeout = 10 * time.Second

// health answers the kubelet. Liveness ignores the tunnel, since a restart would not bring
// the hub back. Readiness follows it, so that a rolling update with a wrong token stops.
type health struct {
	// problem is nil before the first attempt, and points at nil while connected.
	problem atomic.Pointer[error]
}

func (h *health) set(problem error) { h.problem.Store(&problem) }

func (h *health) ready(w http.ResponseWriter, _ *http.Request) {
	problem := errors.New("connecting")
	if known := h.problem.Load(); known != nil {
		problem = *known
	}
	if problem != nil {
		http.Error(w, "the hub has no way to this cluster: "+problem.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// serve listens on address, unless that is empty, until stop is called.
func (h *health) serve(address string) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("serving the health probes (--health-probe-bind-address): %w", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", h.ready)
	server := &http.Server{Handler: mux, ReadTimeout: probeTimeout}
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	return func() { _, _ = server.Close(), listener.Close() }, nil
}
