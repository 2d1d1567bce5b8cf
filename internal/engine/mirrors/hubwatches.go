package mirrors

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// hubWatches runs one watch of the hub's mirrors for each resource that may be mirrored, and keeps the index up to date.
type hubWatches struct {
	policy    mirror.Policy
	objects   dynamic.Interface
	discovery *discovery.DiscoveryClient
	index     *index

	mu         sync.RWMutex
	byResource map[v1alpha1.GroupResource]*hubWatch
}

// hubWatch is the watch of one resource. If kind is nil there is none, and err may say why.
type hubWatch struct {
	kind  *mirror.Kind
	cache *watchcache.Cache
	// stop ends the watch, and waits for that.
	stop func()
	err  error
}

// ensureAll starts the watches that are missing. Only one goroutine may call it and stopAll.
func (h *hubWatches) ensureAll(ctx context.Context) {
	for _, resource := range h.policy.Resources() {
		h.ensure(ctx, resource)
	}
}

// stopAll returns once every watch has ended.
func (h *hubWatches) stopAll() {
	for _, resource := range h.policy.Resources() {
		if w := h.get(resource); w.kind != nil {
			w.stop()
		}
	}
}

// selected returns the resources that are mirrored from a target.
func (h *hubWatches) selected(target *v1alpha1.SyncTarget) []v1alpha1.GroupResource {
	selected, _ := h.policy.Select(target.Spec.Upsync)
	return selected
}

func (h *hubWatches) get(resource v1alpha1.GroupResource) hubWatch {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if w := h.byResource[resource]; w != nil {
		return *w
	}
	return hubWatch{}
}

// ensure starts a resource's watch if it has none, and starts it again if the
// hub has stopped serving the version that it watches, as after a change of a CRD.
func (h *hubWatches) ensure(ctx context.Context, resource v1alpha1.GroupResource) {
	old, w := h.get(resource), &hubWatch{kind: mirror.DefaultKind(resource)}
	if old.kind != nil && (w.kind != nil || !apierrors.IsNotFound(old.cache.LastErr())) {
		return
	}
	if old.kind != nil {
		old.stop()
		h.index.forget(old.kind)
	}
	if w.kind == nil {
		w.kind, w.err = h.discover(ctx, resource)
	}
	if w.kind != nil {
		w.cache = watchcache.New(h.objects.Resource(w.kind.GroupVersionResource), watchcache.Options{
			LabelSelector: v1alpha1.MirrorLabel,
			Trim:          w.kind.TrimMirror,
			OnChange:      func(c watchcache.Change) { h.index.change(w.kind, c) },
		})
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { w.cache.Run(ctx) })
		w.stop = func() { cancel(); running.Wait() }
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.byResource[resource] = w
}

// discover finds a resource of the allow list, in the version that the hub prefers.
func (h *hubWatches) discover(ctx context.Context, resource v1alpha1.GroupResource) (*mirror.Kind, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// Each group's versions come in order of preference.
	_, lists, err := h.discovery.ServerGroupsAndResourcesWithContext(ctx)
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

// kindOf returns a resource's kind once the hub's mirrors of it are in the index. Until then
// the kind is nil, and so is the error unless something has failed.
func (h *hubWatches) kindOf(resource v1alpha1.GroupResource) (*mirror.Kind, error) {
	switch w := h.get(resource); {
	case w.kind == nil:
		return nil, w.err
	case !w.cache.Synced():
		return nil, w.cache.LastErr()
	default:
		return w.kind, nil
	}
}
