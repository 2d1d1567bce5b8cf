// Package agent runs in a target cluster. It keeps a tunnel open to the operator,
// and passes what comes through it to its own API server. It decides nothing.
package agent

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/net/http/httpproxy"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
)

const (
	// rereadEvery is how often a connected agent looks for a change in its files.
	rereadEvery = time.Second
	// recheckEvery is how often it makes sure that it can still read its cluster.
	recheckEvery = 10 * time.Second
)

// Options configure an agent.
type Options struct {
	// Cluster reaches the agent's own API server.
	Cluster *rest.Config
	Enrolment
	// ProbeAddress is where to serve /healthz and /readyz; empty means nowhere.
	ProbeAddress string
}

type agent struct {
	Options
	instance string
	proxyFor func(*url.URL) (*url.URL, error)
	upstream *upstream
	health   *health
	logger   logr.Logger
	serving  sync.WaitGroup
}

// connection is a tunnel, and what it was opened with.
type connection struct {
	*tunnel.Session
	credentials credentials
	opened      time.Time
	// cluster is the UID that the operator was told. If it could not be read, it is empty and readErr says why.
	cluster types.UID
	readErr error
	// checked is when the cluster was last read, and failedLast is true if that failed.
	checked    time.Time
	failedLast bool
}

// Run runs an agent until ctx ends. It logs to ctx's logger, and fails only if
// it is set up wrongly: the hub and the API server may be away for any time.
func Run(ctx context.Context, options Options) error {
	first, err := options.read()
	if err != nil {
		return err
	}
	if _, err := first.endpoint(); err != nil {
		return err
	}
	a := &agent{
		Options: options, instance: rand.Text(), proxyFor: httpproxy.FromEnvironment().ProxyFunc(),
		health: &health{}, logger: logr.FromContextOrDiscard(ctx),
	}
	if a.upstream, err = newUpstream(options.Cluster); err != nil {
		return err
	}
	defer a.upstream.close()
	stopProbes, err := a.health.serve(options.ProbeAddress)
	if err != nil {
		return err
	}
	defer stopProbes()
	a.stayConnected(ctx)
	a.serving.Wait()
	return nil
}

// stayConnected opens a new tunnel when it has none, or its files have changed.
// The old one serves until the new one stands, so a wrong new token cuts nothing off.
func (a *agent) stayConnected(ctx context.Context) {
	var (
		current *connection
		retries backoff
		reports repeats
	)
	for ctx.Err() == nil {
		pause := rereadEvery
		next, err := a.connect(ctx, current)
		switch {
		case err != nil:
			if pause = retries.next(err); ctx.Err() == nil && reports.due(err, time.Now()) {
				a.logger.Error(err, "Cannot connect to the hub; trying again")
			}
			if current == nil {
				a.health.set(err)
			}
		case next != current:
			current.close()
			current, reports = next, repeats{}
			a.health.set(current.readErr)
			a.logger.Info("Connected to the hub", "server", current.credentials.server)
		}
		if !current.outlasts(ctx, pause) {
			a.health.set(current.Err())
			a.logger.Info("Lost the tunnel to the hub", "cause", current.Err().Error())
			pause, current = retries.afterLoss(time.Since(current.opened)), nil
			current.outlasts(ctx, pause)
		}
	}
	current.close()
}

// outlasts waits for d or the end of ctx, and returns false if the tunnel, if any, breaks first.
func (c *connection) outlasts(ctx context.Context, d time.Duration) bool {
	var broken <-chan struct{}
	if c != nil {
		broken = c.Done()
	}
	select {
	case <-broken:
		return false
	case <-ctx.Done():
	case <-time.After(d):
	}
	return true
}

func (c *connection) close() {
	if c != nil {
		_ = c.Close() // It never fails.
	}
}

// clusterUnchanged reports whether the agent still reaches the cluster that it named in its
// handshake, and lets a single failed read pass. If not, it has to connect again and say so:
// the operator would otherwise go on using this tunnel, and not that of another agent that works.
func (a *agent) clusterUnchanged(ctx context.Context, c *connection) bool {
	if time.Since(c.checked) < recheckEvery && c.readErr == nil {
		return true
	}
	cluster, err := a.upstream.identify(ctx)
	firstFailure := err != nil && !c.failedLast
	c.checked, c.failedLast = time.Now(), err != nil
	return cluster == c.cluster || firstFailure
}

// connect opens a tunnel, or returns current if neither the credentials nor the cluster have changed.
func (a *agent) connect(ctx context.Context, current *connection) (*connection, error) {
	credentials, err := a.read()
	if err != nil {
		return nil, err
	}
	if current != nil && current.credentials == credentials && a.clusterUnchanged(ctx, current) {
		return current, nil
	}
	endpoint, err := credentials.endpoint()
	if err != nil {
		return nil, err
	}
	if endpoint.Proxy, err = a.proxyFor(endpoint.URL); err != nil {
		return nil, fmt.Errorf("reading HTTPS_PROXY: %w", err)
	}
	// An agent that cannot read its cluster connects all the same: the operator
	// then meets the same fault, and puts it in the SyncTarget's status.
	cluster, readErr := a.upstream.identify(ctx)
	session, err := tunnel.Dial(ctx, endpoint, tunnel.Hello{Token: credentials.token, Cluster: cluster, Instance: a.instance})
	if err != nil {
		return nil, explain(err, endpoint)
	}
	if readErr != nil {
		a.logger.Error(readErr, "Cannot read this cluster's kube-system namespace")
		readErr = fmt.Errorf("this cluster's API server cannot be read: %w", readErr)
	}
	a.serving.Go(func() { a.upstream.serve(session) })
	return &connection{Session: session, credentials: credentials, opened: time.Now(), cluster: cluster, readErr: readErr, checked: time.Now()}, nil
}

// explain names the cause of a failed handshake, and what to do about it.
func explain(err error, to tunnel.Endpoint) error {
	if refusal, ok := errors.AsType[*tunnel.Refusal](err); ok {
		if refusal.Status == http.StatusUnauthorized {
			return fmt.Errorf("%s refuses the token: %w", to.URL, err)
		}
		return fmt.Errorf("%s refuses this agent: %w", to.URL, err)
	}
	via := ""
	if to.Proxy != nil {
		via = " through proxy " + to.Proxy.Host
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("the certificate of %s%s is not from the CA that this agent trusts; use the ca.crt of that hub, and let nothing in between end TLS: %w", to.URL, via, err)
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Errorf("the certificate of %s%s is for another name; use the address that the operator has as --agent-url: %w", to.URL, via, err)
	}
	return fmt.Errorf("cannot reach %s%s: %w", to.URL, via, err)
}
