// Package backends finds the pods on one target that serve the Services which the hub calls, and connects to them.
//
// It goes by a watch of the target's own pods. Mirrors would not do: a webhook that is down can keep its own from being written.
package backends

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/hub/callers"
)

var (
	errUnread     = errors.New("its pods have not been read yet")
	errNoReadyPod = errors.New("no pod of the Service is ready")
)

// Backends follows the namespaces that a target is trusted with, and in which the hub calls a Service.
type Backends struct {
	target    *target.Target
	inventory *inventory.Inventory
	bindings  *binding.Set
	catalog   *callers.Catalog
	woken     chan struct{}

	mu sync.Mutex
	// namespaces is by the hub's names.
	namespaces map[string]*namespace
}

// New returns Backends that connect to nothing until they run.
func New(t *target.Target, inv *inventory.Inventory, bindings *binding.Set, catalog *callers.Catalog) *Backends {
	return &Backends{target: t, inventory: inv, bindings: bindings, catalog: catalog, woken: make(chan struct{}, 1), namespaces: map[string]*namespace{}}
}

// Wake says that the SyncTarget, its Assignments, its namespaces or what the hub calls may have changed. It does not block.
func (b *Backends) Wake() {
	select {
	case b.woken <- struct{}{}:
	default:
	}
}

// Run follows the target until ctx ends, and then ends all connections.
func (b *Backends) Run(ctx context.Context) {
	var watches sync.WaitGroup
	defer watches.Wait()
	for ctx.Err() == nil {
		b.review(ctx, &watches)
		select {
		case <-ctx.Done():
		case <-b.woken:
		}
	}
}

// nameThere returns the name on the target of a hub namespace that the hub may reach, and "" for any other.
func (b *Backends) nameThere(name string) string {
	a := b.bindings.Assignment(name)
	if a == nil || a.Ending() || !b.target.SyncTarget().Trusts(name) || len(b.catalog.PortsOf(name, "")) == 0 {
		return ""
	}
	if ns := b.inventory.Locate(a); ns != nil {
		return ns.GetName()
	}
	return ""
}

// review starts and stops the watches, and ends the connections that are no longer allowed.
func (b *Backends) review(ctx context.Context, watches *sync.WaitGroup) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for name, ns := range b.namespaces {
		if b.nameThere(name) != ns.there {
			ns.stop()
			delete(b.namespaces, name)
		}
		called := b.catalog.PortsOf(name, "")
		ns.disconnect(func(c *connection) bool { return !slices.Contains(called, c.port) || b.catalog.Service(c.port) == nil })
		b.announce(name)
	}
	for _, exception := range b.target.SyncTarget().Spec.Exceptions {
		if name, there := exception.Namespace, b.nameThere(exception.Namespace); there != "" && b.namespaces[name] == nil {
			ns := newNamespace(ctx, b.target, there, func() { b.announce(name) })
			b.namespaces[name] = ns
			watches.Go(func() { b.target.Watch(ns.ctx, ns.pods) })
		}
	}
}

func (b *Backends) announce(name string) {
	if bound := b.bindings.Get(name); bound != nil {
		bound.Announce()
	}
}

func (b *Backends) namespace(name string) *namespace {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.namespaces[name]
}

// serving returns the pods for a port, or why there is none.
func (b *Backends) serving(ns *namespace, port route.Port) ([]route.PodPort, error) {
	if err := ns.pods.LastErr(); apierrors.IsForbidden(err) {
		return nil, errors.New(target.Describe(err))
	}
	if !ns.pods.Synced() {
		return nil, errUnread
	}
	if pods := route.Serving(b.catalog.Service(port), port.Number, ns.list()); len(pods) > 0 {
		return pods, nil
	}
	return nil, errNoReadyPod
}

// Dial connects to a pod that serves a port. ctx bounds only the connecting.
func (b *Backends) Dial(ctx context.Context, port route.Port) (io.ReadWriteCloser, error) {
	ns := b.namespace(port.Namespace)
	switch {
	case !b.target.State().Up():
		return nil, errors.New("it does not answer")
	case ns == nil || b.nameThere(port.Namespace) != ns.there || len(b.catalog.UsedBy(port)) == 0:
		return nil, errUnread
	}
	pods, err := b.serving(ns, port)
	for _, i := range rand.Perm(len(pods)) {
		var stream io.ReadWriteCloser
		stream, err = b.target.Forward(ctx, ns.there, pods[i].Name, pods[i].Number, func(complaint string) { ns.noteCall(port, complaint) })
		// A broken link is left to the heartbeat, and a pod that has gone to the watch.
		if _, answered := errors.AsType[*apierrors.StatusError](err); answered && !apierrors.IsNotFound(err) {
			ns.noteCall(port, target.Describe(err))
		} else if err == nil {
			return ns.track(&connection{ReadWriteCloser: stream, port: port, pod: pods[i].UID}), nil
		}
		err = fmt.Errorf("pod %s: %s", pods[i].Name, target.Describe(err))
	}
	return nil, err
}

// Report returns what a hub namespace's Assignment is to list. It returns false while that is not known.
func (b *Backends) Report(name string) (backends []v1alpha1.Backend, known bool) {
	ns := b.namespace(name)
	if ns == nil {
		return nil, b.inventory.Namespaces.Synced() && b.nameThere(name) == ""
	}
	for _, port := range b.catalog.PortsOf(name, "") {
		backend := v1alpha1.Backend{Service: port.Service, Port: port.Number, Problem: ns.refusal(port)}
		switch _, err := b.serving(ns, port); {
		case errors.Is(err, errUnread):
			return nil, false
		case err != nil:
			backend.Problem = err.Error()
		}
		backends = append(backends, backend)
	}
	return backends[:min(len(backends), v1alpha1.MaxRoutes)], true
}
