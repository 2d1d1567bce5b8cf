package tunnel

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// maxAgents is how many tunnels one target may have to one server. It leaves
	// room for two replicas in the middle of an update.
	maxAgents = 4
	// reconnectWait is how long a dial waits for an agent whose tunnel has just
	// broken, so that one dropped connection is no outage.
	reconnectWait = 2 * time.Second
)

// notConnected is the error of a dial without a tunnel. As a refused connection,
// it makes client-go resume its watches later, and not list everything again.
type notConnected struct{}

func (notConnected) Error() string { return "not connected. Check that it runs, and read its log" }
func (notConnected) Unwrap() error { return syscall.ECONNREFUSED }

// tunnel is an admitted agent.
type tunnel struct {
	*Session
	hello Hello
}

// registry holds the tunnels of one server, by SyncTarget.
type registry struct {
	mu sync.Mutex
	// tunnels are in the order of their arrival.
	tunnels map[types.NamespacedName][]*tunnel
	// lost is when a target's last tunnel broke. An entry is kept for reconnectWait.
	lost map[types.NamespacedName]time.Time
	// arrival is closed, and replaced, when a tunnel is added.
	arrival chan struct{}
	closed  bool
}

func newRegistry() *registry {
	return &registry{tunnels: map[types.NamespacedName][]*tunnel{}, lost: map[types.NamespacedName]time.Time{}, arrival: make(chan struct{})}
}

// checkRoom returns a refusal if an agent does not fit beside those that are connected.
func (r *registry) checkRoom(target types.NamespacedName, hello Hello) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.checkRoomLocked(target, hello)
}

// checkRoomLocked never makes room by closing another agent's tunnel: that agent
// would dial again, and the two would push each other out for ever.
func (r *registry) checkRoomLocked(target types.NamespacedName, hello Hello) error {
	if r.closed {
		return &Refusal{http.StatusServiceUnavailable, "the operator is stopping"}
	}
	others := 0
	for _, t := range r.tunnels[target] {
		if t.hello.Instance == hello.Instance {
			continue
		}
		if others++; t.hello.Cluster != hello.Cluster && t.hello.Cluster != "" && hello.Cluster != "" {
			return &Refusal{http.StatusConflict, fmt.Sprintf(
				"an agent of another cluster, %s, is connected for SyncTarget %s: give each cluster a SyncTarget of its own", t.hello.Cluster, target)}
		}
	}
	if others >= maxAgents {
		return &Refusal{http.StatusTooManyRequests, fmt.Sprintf("%d agents are connected for SyncTarget %s already: run fewer replicas", others, target)}
	}
	return nil
}

// add registers a tunnel, and closes any that the same agent has left behind.
func (r *registry) add(target types.NamespacedName, added *tunnel) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.checkRoomLocked(target, added.hello); err != nil {
		return err
	}
	r.tunnels[target] = append(slices.DeleteFunc(r.tunnels[target], func(t *tunnel) bool {
		stale := t.hello.Instance == added.hello.Instance
		if stale {
			go func() { _ = t.Close() }()
		}
		return stale
	}), added)
	close(r.arrival)
	r.arrival = make(chan struct{})
	return nil
}

func (r *registry) remove(target types.NamespacedName, removed *tunnel) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tunnels[target] = slices.DeleteFunc(r.tunnels[target], func(t *tunnel) bool { return t == removed })
	if len(r.tunnels[target]) > 0 {
		return
	}
	delete(r.tunnels, target)
	r.lost[target] = time.Now()
	time.AfterFunc(reconnectWait, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if time.Since(r.lost[target]) >= reconnectWait {
			delete(r.lost, target)
		}
	})
}

func (r *registry) of(target types.NamespacedName) []*tunnel {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.tunnels[target])
}

// close takes no more tunnels, and returns those that there are.
func (r *registry) close() []*tunnel {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	var all []*tunnel
	for _, tunnels := range r.tunnels {
		all = append(all, tunnels...)
	}
	return all
}

// best returns the newest tunnel, which is the least likely to have died in
// silence. An agent that could not read its own cluster comes last.
func best(tunnels []*tunnel) *tunnel {
	var found *tunnel
	for _, t := range tunnels {
		if !t.mux.IsClosed() && (found == nil || found.hello.Cluster == "" || t.hello.Cluster != "") {
			found = t
		}
	}
	return found
}

// dial opens a connection to a target's agent. If none is connected, it waits for one: until
// the time expected, or until reconnectWait after the last tunnel broke, whichever is later.
func (r *registry) dial(ctx context.Context, target types.NamespacedName, expected time.Time) (net.Conn, error) {
	for {
		r.mu.Lock()
		t, arrival, lost := best(r.tunnels[target]), r.arrival, r.lost[target]
		if len(r.tunnels[target]) > 0 {
			lost = time.Now() // If they are all closed, they are about to be removed.
		}
		r.mu.Unlock()

		if t != nil {
			conn, err := t.open(ctx)
			if err == nil || ctx.Err() != nil {
				return conn, err
			}
			_ = t.Close() // A session that opens no streams is of no more use.
			continue
		}
		select {
		case <-arrival:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(max(time.Until(expected), time.Until(lost.Add(reconnectWait)))):
			return nil, notConnected{}
		}
	}
}
