// Package callers follows the objects that make the hub's API server call a Service: webhook configurations, CRDs with a
// conversion webhook, and APIServices. It also keeps the webhooks that run on targets from standing in Holdfast's way.
package callers

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Catalog knows which Services the hub calls, outside the operator's own namespace.
type Catalog struct {
	operatorNamespace string
	originals         *originals.Store
	caches            map[route.CallerKind]*watchcache.Cache
	// usedBy names, for each port, its callers. It is replaced as a whole, and never changed.
	usedBy atomic.Pointer[map[route.Port][]string]

	mu        sync.Mutex
	listeners []func()
}

// NewCatalog returns a catalog that is empty until it is started.
func NewCatalog(objects dynamic.Interface, store *originals.Store, operatorNamespace string) *Catalog {
	c := &Catalog{operatorNamespace: operatorNamespace, originals: store, caches: map[route.CallerKind]*watchcache.Cache{}}
	c.usedBy.Store(&map[route.Port][]string{})
	for _, kind := range route.CallerKinds {
		options := watchcache.Options{Trim: route.Trim, OnChange: func(watchcache.Change) { c.changed() }}
		if kind == route.Definitions {
			options.Ignore = func(o *translate.Object) bool { return len(route.PortsOf(o)) == 0 }
		}
		c.caches[kind] = watchcache.New(objects.Resource(kind.GroupVersionResource()), options)
	}
	return c
}

// NeedLeaderElection is false, since every replica takes calls.
func (*Catalog) NeedLeaderElection() bool { return false }

// Start watches the hub until ctx ends.
func (c *Catalog) Start(ctx context.Context) error {
	defer c.originals.Listen("", func(kind *translate.Kind, change watchcache.Change) {
		if o := change.Object(); kind == translate.Services && len(c.PortsOf(o.GetNamespace(), o.GetName())) > 0 {
			c.changed()
		}
	})()
	var watches sync.WaitGroup
	for _, cache := range c.caches {
		watches.Go(func() { cache.Run(ctx) })
	}
	watches.Wait()
	return nil
}

// Filled has a channel for each kind of caller, which is closed once that has been read.
func (c *Catalog) Filled() (filled []<-chan struct{}) {
	for _, cache := range c.caches {
		filled = append(filled, cache.Filled())
	}
	return filled
}

// Listen reports each change of a caller, or of a Service that is called. The function must not block.
func (c *Catalog) Listen(changed func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners = append(c.listeners, changed)
}

func (c *Catalog) changed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	usedBy := map[route.Port][]string{}
	for kind, cache := range c.caches {
		for _, caller := range cache.List("") {
			for _, port := range route.PortsOf(caller) {
				if port.Namespace != c.operatorNamespace {
					usedBy[port] = append(usedBy[port], kind.Kind+" "+caller.GetName())
				}
			}
		}
	}
	c.usedBy.Store(&usedBy)
	for _, changed := range c.listeners {
		changed()
	}
}

// Callers returns all that are known of a kind. The caller must not change them.
func (c *Catalog) Callers(kind route.CallerKind) []*translate.Object { return c.caches[kind].List("") }

// Caller returns one by its name, or nil.
func (c *Catalog) Caller(kind route.CallerKind, name string) *translate.Object {
	return c.caches[kind].Get("", name)
}

// Ports returns, in order, all that the hub calls.
func (c *Catalog) Ports() []route.Port {
	return slices.SortedFunc(maps.Keys(*c.usedBy.Load()), route.Port.Compare)
}

// PortsOf returns, in order, those of one Service, or with an empty name, of all in a namespace.
func (c *Catalog) PortsOf(namespace, service string) []route.Port {
	return slices.DeleteFunc(c.Ports(), func(p route.Port) bool { return p.Namespace != namespace || (service != "" && p.Service != service) })
}

// UsedBy returns the kinds and names of a port's callers. The caller must not change the slice.
func (c *Catalog) UsedBy(port route.Port) []string { return (*c.usedBy.Load())[port] }

// Service returns the hub's Service of a port, or nil.
func (c *Catalog) Service(port route.Port) *corev1.Service {
	o, service := c.originals.Get(translate.Services, port.Namespace, port.Service), &corev1.Service{}
	if o == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, service) != nil {
		return nil
	}
	return service
}
