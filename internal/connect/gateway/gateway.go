// Package gateway is the operator's end of the agents' tunnels: who may connect,
// under which certificate, and for how long.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
)

const (
	// keepEvery is how soon a deleted Secret or ConfigMap is put back.
	keepEvery = 10 * time.Second
	// strayMemory is how long Stray reports an agent in the wrong cluster. It spans several of that agent's attempts.
	strayMemory = 30 * time.Second
	// startWait is how long an agent is kept waiting for a replica that is starting.
	startWait = 3 * time.Second
)

// Gateway holds the tunnels of one replica, for the life of one manager. A
// replica that has lost the hub thus sends its agents to the others.
type Gateway struct {
	// hub reads from the cache, so that a caller with no valid token causes no request to the hub.
	hub    client.Client
	ready  <-chan struct{}
	logger logr.Logger
	keeper *keeper
	server *tunnel.Server
	// listener is nil if the operator takes no agents.
	listener net.Listener
	// strays maps a SyncTarget's UID to the cluster of a stray: an agent that has
	// the right token, but runs in another cluster than the SyncTarget is tied to.
	strays *cache.Expiring

	mu        sync.Mutex
	observers []func(client.ObjectKey)
}

// Setup adds a gateway to a manager that has not been started. It runs whether
// or not the manager leads, but takes no agent until ready is closed: a replica
// that cannot run a target yet would only keep it from the others. The caller must Close it.
func Setup(ctx context.Context, mgr manager.Manager, namespace string, ready <-chan struct{}, opts Options) (*Gateway, error) {
	live, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return nil, fmt.Errorf("making the gateway's client: %w", err)
	}
	g := &Gateway{
		hub: mgr.GetClient(), ready: ready, logger: mgr.GetLogger().WithName("agents"),
		keeper: &keeper{live: live, namespace: namespace}, strays: cache.NewExpiring(),
	}
	g.server = tunnel.NewServer(tunnel.ServerOptions{Certificate: g.keeper.certificate, Admit: g.admit, OnChange: g.changed, Logger: g.logger})
	if opts == (Options{}) {
		return g, g.keeper.withdraw(ctx)
	}
	if g.keeper.endpoint, err = opts.endpoint(); err != nil {
		return nil, err
	}
	if err := errors.Join(g.keeper.sync(ctx), mgr.Add(g), g.reviewOnChange(mgr)); err != nil {
		return nil, err
	}
	if g.listener, err = net.Listen("tcp", g.keeper.endpoint.bindAddress); err != nil {
		return nil, fmt.Errorf("listening for agents (--agent-bind-address): %w", err)
	}
	return g, nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Gateway) NeedLeaderElection() bool { return false }

// Start implements manager.Runnable. When ctx ends no more agents are taken, but
// the tunnels stay until Close, so that runners can finish what they have begun.
func (g *Gateway) Start(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	defer keeping.Wait()
	defer cancel()
	keeping.Go(func() {
		_ = wait.PollUntilContextCancel(ctx, keepEvery, false, func(ctx context.Context) (bool, error) {
			if err := g.keeper.sync(ctx); err != nil && ctx.Err() == nil {
				g.logger.Error(err, "Cannot keep the agents' CA and address; trying again")
			}
			return false, nil
		})
	})
	return g.server.Serve(ctx, g.listener)
}

// Close ends every tunnel. The agents dial again at once.
func (g *Gateway) Close() {
	if g.Enabled() {
		_ = g.listener.Close() // Start has done so, if it ran.
	}
	g.server.Close()
}

// Enabled reports whether the operator takes agents.
func (g *Gateway) Enabled() bool { return g.listener != nil }

// Holds reports whether this replica has a tunnel of that SyncTarget. With two
// agents, two replicas can have one each.
func (g *Gateway) Holds(target client.ObjectKey) bool { return g.server.Holds(target) }

// Reaches is Holds for a tunnel whose agent can read its cluster.
func (g *Gateway) Reaches(target client.ObjectKey) bool { return g.server.Reaches(target) }

// Notify has observer called, with the SyncTarget, after this replica has gained
// or lost a tunnel, or refused one from another cluster. It must not block.
func (g *Gateway) Notify(observer func(client.ObjectKey)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.observers = append(g.observers, observer)
}

func (g *Gateway) changed(target client.ObjectKey) {
	g.mu.Lock()
	observers := g.observers
	g.mu.Unlock()
	for _, observer := range observers {
		observer(target)
	}
}

// Config reaches a SyncTarget's cluster through whichever tunnel it has at each dial.
func (g *Gateway) Config(target client.ObjectKey) *rest.Config { return g.server.Config(target) }

// Stray returns the cluster from which an agent with a right token has lately
// been refused, because the SyncTarget is tied to another. Without one it is empty.
func (g *Gateway) Stray(target *v1alpha1.SyncTarget) types.UID {
	cluster, found := g.strays.Get(target.UID)
	if tied := target.Status.ClusterID; !found || tied == "" || tied == cluster {
		return ""
	}
	return cluster.(types.UID)
}

func (g *Gateway) admit(ctx context.Context, hello tunnel.Hello) (client.ObjectKey, error) {
	key, err := enrol.ParseToken(hello.Token)
	if err != nil {
		return key, &tunnel.Refusal{Status: http.StatusUnauthorized, Message: err.Error()}
	}
	select {
	case <-g.ready:
	case <-time.After(startWait):
		return key, &tunnel.Refusal{Status: http.StatusServiceUnavailable, Message: "the operator is starting"}
	}
	target := &v1alpha1.SyncTarget{}
	if err := g.hub.Get(ctx, key, target); client.IgnoreNotFound(err) != nil {
		return key, fmt.Errorf("reading SyncTarget %s: %w", key, err)
	}
	refusal := judge(key, target, hello)
	if refusal == nil {
		return key, nil
	}
	if refusal.Status == http.StatusConflict {
		g.strays.Set(target.UID, hello.Cluster, strayMemory)
		g.changed(key)
	}
	return key, refusal
}
