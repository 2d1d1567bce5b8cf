package backends

import (
	"context"
	"io"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// refusalLife is how long a failed call counts against a target. While another serves, no call would show that this one has recovered.
const refusalLife = 5 * time.Minute

type refusal struct {
	message string
	expiry  *time.Timer
}

// namespace is the pods of one namespace on the target, and the connections to them.
type namespace struct {
	// there is its name on the target.
	there string
	pods  *watchcache.Cache
	// ctx ends, and with it each connection, when stop is called.
	ctx      context.Context
	stop     context.CancelFunc
	announce func()

	mu          sync.Mutex
	connections map[*connection]bool
	// refusals holds what the target said to the last port-forward of each port, if that was no.
	refusals map[route.Port]refusal
}

func newNamespace(ctx context.Context, t *target.Target, there string, announce func()) *namespace {
	ns := &namespace{there: there, announce: announce, connections: map[*connection]bool{}, refusals: map[route.Port]refusal{}}
	ns.ctx, ns.stop = context.WithCancel(ctx)
	context.AfterFunc(ns.ctx, func() { ns.disconnect(func(*connection) bool { return true }) })
	ns.pods = watchcache.New(t.Objects().Resource(translate.Pods.GroupVersionResource).Namespace(there), watchcache.Options{
		Trim: route.TrimPod, Limit: inventory.FixedLimit, OnChange: ns.podChanged, OnHealth: announce,
	})
	return ns
}

// podChanged ends the connections to a pod that has gone. If its node went with it, nothing else would.
func (ns *namespace) podChanged(c watchcache.Change) {
	if c.Old != nil && (c.New == nil || c.New.GetUID() != c.Old.GetUID()) {
		ns.disconnect(func(open *connection) bool { return open.pod == c.Old.GetUID() })
	}
	if c.Old == nil || c.New == nil {
		ns.mu.Lock()
		for _, r := range ns.refusals {
			r.expiry.Reset(0) // Other pods may do better.
		}
		ns.mu.Unlock()
	}
	ns.announce()
}

func (ns *namespace) list() []*corev1.Pod {
	var pods []*corev1.Pod
	for _, o := range ns.pods.List(ns.there) {
		if pod := new(corev1.Pod); runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, pod) == nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

// noteCall records why the last call to a port failed, or with "" that it got through.
func (ns *namespace) noteCall(port route.Port, complaint string) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	last, failed := ns.refusals[port]
	switch {
	case complaint == "" && failed:
		last.expiry.Stop()
		delete(ns.refusals, port)
		ns.announce()
	case complaint == "":
	case failed:
		last.expiry.Reset(refusalLife) // The first words stay: each call's have its own port numbers.
	default:
		ns.refusals[port] = refusal{"the last call failed: " + complaint, time.AfterFunc(refusalLife, func() { ns.noteCall(port, "") })}
		ns.announce()
	}
}

func (ns *namespace) refusal(port route.Port) string {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	return ns.refusals[port].message
}

// connection leads to one pod.
type connection struct {
	io.ReadWriteCloser
	port   route.Port
	pod    types.UID
	forget func()
}

func (c *connection) Close() error {
	c.forget()
	return c.ReadWriteCloser.Close()
}

func (ns *namespace) track(c *connection) *connection {
	c.forget = func() {
		ns.mu.Lock()
		defer ns.mu.Unlock()
		delete(ns.connections, c)
	}
	ns.mu.Lock()
	ns.connections[c] = true
	ns.mu.Unlock()
	if ns.ctx.Err() != nil {
		_ = c.Close() // Trust ended while it was being made.
	}
	return c
}

// disconnect does not wait: closing a connection on a link that hangs takes seconds.
func (ns *namespace) disconnect(matches func(*connection) bool) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	for c := range ns.connections {
		if matches(c) {
			go c.Close() //nolint:errcheck // The hub's end sees it close.
		}
	}
}
