// Package mirrors keeps the mirrors. Package mirror decides what they look like.
//
// A process has one Hub, which watches all mirrors and keeps their budget. Each
// runner has a Mirrors, which watches its placed namespaces on the target and
// writes what they hold. Hub.Sweep removes what no runner can be relied on to.
package mirrors

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups="",resources=pods;events;secrets,verbs=create;delete
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=create;delete
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=create;delete

// censusInterval is how soon the budget follows a change in the number of targets or replicas.
const censusInterval = 2 * time.Second

// Clients are the ways to the hub.
type Clients struct {
	Objects   dynamic.Interface
	Discovery *discovery.DiscoveryClient
	// Only Live is evidence.
	Cache, Live client.Reader
	Originals   *originals.Store
	Events      events.EventRecorder
}

// Hub holds the one watch per kind of the hub's mirrors, and their budget.
type Hub struct {
	clients Clients
	policy  mirror.Policy
	options Options
	pace    *pace
	shelves *shelves
	// sweeping is the place in the budget of what Sweep writes.
	sweeping *account
	// routed is podstatus.Pair.Routed.
	routed bool

	mu      sync.RWMutex
	watches map[v1alpha1.GroupResource]*kindWatch
}

// kindWatch is the watch of one resource, or why it has none.
type kindWatch struct {
	kind  *mirror.Kind
	cache *watchcache.Cache
	// stop returns once the cache has.
	stop func()
	err  error
}

// NewHub returns a Hub that watches nothing until it is started.
func NewHub(clients Clients, kind workspace.HubKind, options Options) (*Hub, error) {
	options = options.withDefaults()
	policy, err := options.policy(kind)
	if err != nil {
		return nil, err
	}
	h := &Hub{
		clients: clients, policy: policy, options: options, pace: newPace(options.WritesPerSecond), routed: kind == workspace.ClusterHub,
		shelves: newShelves(options.MaxObjects), watches: map[v1alpha1.GroupResource]*kindWatch{},
	}
	h.sweeping = h.pace.newAccount()
	return h, nil
}

// NeedLeaderElection is false: any replica may have runners.
func (h *Hub) NeedLeaderElection() bool { return false }

// Start watches until ctx ends.
func (h *Hub) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		h.takeCensus(ctx)
		for _, resource := range h.policy.Resources() {
			h.keepWatch(ctx, resource)
		}
	}, censusInterval)
	for _, resource := range h.policy.Resources() {
		if w := h.watch(resource); w.kind != nil {
			w.stop()
		}
	}
	return nil
}

// takeCensus counts those among whom the budget is shared. If it cannot, the last counts stay.
func (h *Hub) takeCensus(ctx context.Context) {
	var assignments v1alpha1.AssignmentList
	var targets v1alpha1.SyncTargetList
	ctx, cancel := context.WithTimeout(ctx, censusInterval)
	defer cancel()
	if h.clients.Cache.List(ctx, &assignments, client.UnsafeDisableDeepCopy) != nil || h.clients.Cache.List(ctx, &targets, client.UnsafeDisableDeepCopy) != nil {
		return
	}
	assigned, replicas := map[v1alpha1.TargetReference]bool{}, map[string]bool{}
	for i := range assignments.Items {
		assigned[assignments.Items[i].Spec.TargetRef] = true
	}
	for i := range targets.Items {
		if replica := targets.Items[i].Status.Owner.Replica; replica != "" {
			replicas[replica] = true
		}
	}
	h.shelves.shareAmong(len(assigned))
	h.pace.shareAmong(len(replicas))
}

func (h *Hub) watch(resource v1alpha1.GroupResource) kindWatch {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if w := h.watches[resource]; w != nil {
		return *w
	}
	return kindWatch{}
}

// keepWatch starts a resource's watch, and again when its CRD has come or has changed its version.
func (h *Hub) keepWatch(ctx context.Context, resource v1alpha1.GroupResource) {
	old, w := h.watch(resource), &kindWatch{kind: mirror.DefaultKind(resource)}
	if old.kind != nil && (w.kind != nil || !apierrors.IsNotFound(old.cache.LastErr())) {
		return
	}
	if old.kind != nil {
		old.stop()
		h.shelves.forget(old.kind)
	}
	if w.kind == nil {
		w.kind, w.err = h.discover(ctx, resource)
	}
	if w.kind != nil {
		w.cache = watchcache.New(h.clients.Objects.Resource(w.kind.GroupVersionResource), watchcache.Options{
			LabelSelector: v1alpha1.MirrorLabel,
			Trim:          w.kind.TrimMirror,
			OnChange:      func(c watchcache.Change) { h.shelves.change(w.kind, c) },
		})
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { w.cache.Run(ctx) })
		w.stop = func() { cancel(); running.Wait() }
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watches[resource] = w
}

// discover finds a resource of the allow list, in the version that the hub prefers.
func (h *Hub) discover(ctx context.Context, resource v1alpha1.GroupResource) (*mirror.Kind, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// Each group's versions come in order of preference.
	_, lists, err := h.clients.Discovery.ServerGroupsAndResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("the hub's discovery fails: %w", err)
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		named := func(name string) int {
			return slices.IndexFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == name })
		}
		switch i := named(resource.Resource); {
		case err != nil || version.Group != resource.Group || i < 0:
		case !list.APIResources[i].Namespaced:
			return nil, fmt.Errorf("%s are cluster-scoped, and only what is in a placed namespace is mirrored", resource)
		default:
			return &mirror.Kind{
				GroupVersionResource: version.WithResource(resource.Resource),
				Name:                 list.APIResources[i].Kind, HasStatus: named(resource.Resource+"/status") >= 0,
			}, nil
		}
	}
	return nil, fmt.Errorf("the hub does not serve %s; install their CRD there", resource)
}

// kindOf returns a resource's kind once the hub's mirrors of it have been read. Until then, the error may be nil too.
func (h *Hub) kindOf(resource v1alpha1.GroupResource) (*mirror.Kind, error) {
	switch w := h.watch(resource); {
	case w.kind == nil:
		return nil, w.err
	case !w.cache.Synced():
		return nil, w.cache.LastErr()
	default:
		return w.kind, nil
	}
}

// Usage returns how many mirrors the hub has, and may have.
func (h *Hub) Usage() (held, limit int) {
	h.shelves.mu.RLock()
	defer h.shelves.mu.RUnlock()
	return h.shelves.total, h.shelves.capacity
}

// YieldToStatus takes from the mirrors' budget a write of an original's status, which itself never waits.
func (h *Hub) YieldToStatus() { h.pace.yield() }

// OnChange has f hear of each namespace for which Sweep may have work. f must not block.
func (h *Hub) OnChange(f func(namespace string)) { h.shelves.onSweepable(f) }
