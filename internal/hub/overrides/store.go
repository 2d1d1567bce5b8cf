// Package overrides follows the hub's Overrides, with one watch that all the runners of a process share.
package overrides

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=overrides,verbs=get;list;watch

// Resource is that of Overrides.
var Resource = v1alpha1.GroupVersion.WithResource("overrides")

// Store knows the Overrides that are in force. These are the hub's, and those that have gone without a user having deleted them.
type Store struct {
	objects  dynamic.Interface
	detector removal.Detector
	cache    *watchcache.Cache
	filled   chan struct{}
	// wake tells judgeDepartures of a new one.
	wake chan struct{}
	log  logr.Logger

	mu        sync.RWMutex
	snapshots map[string]*Snapshot
	// departed has the UIDs of the Overrides that the hub no longer has, and that are still in force.
	departed map[types.NamespacedName]types.UID
	// The slices in listeners are replaced, never changed, so a reader can keep one after it unlocks.
	listeners map[string][]*func()
	// loggedErr is the text of the watch's last error, so that each is logged once.
	loggedErr string
}

// NewStore returns a store that is empty until it is started.
func NewStore(objects dynamic.Interface, detector removal.Detector) *Store {
	s := &Store{
		objects: objects, detector: detector, filled: make(chan struct{}), wake: make(chan struct{}, 1),
		snapshots: map[string]*Snapshot{}, departed: map[types.NamespacedName]types.UID{}, listeners: map[string][]*func(){},
	}
	s.cache = watchcache.New(objects.Resource(Resource), watchcache.Options{Trim: trim, OnChange: s.changed, OnHealth: s.logHealth})
	return s
}

func trim(o *unstructured.Unstructured) {
	delete(o.Object, "status")
	unstructured.RemoveNestedField(o.Object, "metadata", "managedFields")
	unstructured.RemoveNestedField(o.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

// NeedLeaderElection is false, since every replica has runners.
func (*Store) NeedLeaderElection() bool { return false }

// Start watches the hub until ctx ends.
func (s *Store) Start(ctx context.Context) error {
	s.log = log.FromContext(ctx).WithName("overrides")
	var background sync.WaitGroup
	background.Go(func() { s.awaitWholeList(ctx) })
	background.Go(func() { s.judgeDepartures(ctx) })
	s.cache.Run(ctx)
	background.Wait()
	return nil
}

// Filled is closed once In is right for all namespaces. It stays open while the hub lacks the CRD, or is deleting it.
func (s *Store) Filled() <-chan struct{} { return s.filled }

// In returns a namespace's Overrides, or nil if it has none. The pointer stays the same until one of them changes.
func (s *Store) In(namespace string) *Snapshot {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.snapshots[namespace]
}

// Listen calls changed, which must not block, after each change of what In returns for a namespace, until stop is called.
func (s *Store) Listen(namespace string, changed func()) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[namespace] = append(slices.Clone(s.listeners[namespace]), &changed)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listeners[namespace] = slices.DeleteFunc(slices.Clone(s.listeners[namespace]), func(other *func()) bool { return other == &changed })
		if len(s.listeners[namespace]) == 0 {
			delete(s.listeners, namespace)
		}
	}
}

func (s *Store) changed(c watchcache.Change) {
	key := types.NamespacedName{Namespace: c.Object().GetNamespace(), Name: c.Object().GetName()}
	if c.New == nil {
		s.noteDeparture(key, c.Old.GetUID())
		return
	}
	var o v1alpha1.Override
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(c.New.Object, &o); err != nil {
		s.log.Error(err, "Cannot read an Override, so its CRD is not this release's", "override", key)
		return
	}
	s.update(key.Namespace, func(old *Snapshot) *Snapshot {
		delete(s.departed, key)
		return old.with(o)
	})
}

// update replaces a namespace's snapshot, and tells its listeners. change runs under the lock.
func (s *Store) update(namespace string, change func(*Snapshot) *Snapshot) {
	s.mu.Lock()
	old, listeners := s.snapshots[namespace], s.listeners[namespace]
	next := change(old)
	if s.snapshots[namespace] = next; next == nil {
		delete(s.snapshots, namespace)
	}
	s.mu.Unlock()
	if next != old {
		for _, changed := range listeners {
			(*changed)()
		}
	}
}

func (s *Store) logHealth() {
	err := s.cache.LastErr()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loggedErr != fmt.Sprint(err) {
		if s.loggedErr = fmt.Sprint(err); err != nil && !errors.Is(err, context.Canceled) {
			s.log.Error(err, "Cannot watch the hub's Overrides")
		}
	}
}
