// Package originals holds the one watch per kind on the hub, which all the
// runners and controllers of a process share.
package originals

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/translate"
	"github.com/holdfast-dev/holdfast/internal/watchcache"
)

// +kubebuilder:rbac:groups="",resources=configmaps;secrets;services;persistentvolumeclaims,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets;daemonsets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=batch,resources=jobs;cronjobs,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses;networkpolicies,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=autoscaling,resources=horizontalpodautoscalers,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;patch

// Listener hears of changes. It must not block.
type Listener func(*translate.Kind, watchcache.Change)

// Store caches the hub's objects of every kind that can be sent.
type Store struct {
	client dynamic.Interface
	caches map[*translate.Kind]*watchcache.Cache

	synced     chan struct{}
	closeOnce  sync.Once
	reportedMu sync.Mutex
	reported   map[*translate.Kind]string

	mu sync.RWMutex
	// listeners is by namespace. Its slices are replaced, never changed, so that
	// they can be called without the lock.
	listeners map[string][]*Listener
	stateful  map[string]int
}

// New returns a store that is empty until it is started.
func New(ctx context.Context, client dynamic.Interface) *Store {
	s := &Store{
		client:    client,
		caches:    map[*translate.Kind]*watchcache.Cache{},
		synced:    make(chan struct{}),
		reported:  map[*translate.Kind]string{},
		listeners: map[string][]*Listener{},
		stateful:  map[string]int{},
	}
	for _, kind := range translate.Kinds {
		s.caches[kind] = watchcache.New(client.Resource(kind.GroupVersionResource), watchcache.Options{
			Trim:     kind.TrimOriginal,
			OnChange: func(c watchcache.Change) { s.changed(kind, c) },
			OnHealth: func() { s.checkHealth(ctx, kind) },
		})
	}
	return s
}

// Start watches until ctx ends.
func (s *Store) Start(ctx context.Context) error {
	var running sync.WaitGroup
	for _, cache := range s.caches {
		running.Go(func() { cache.Run(ctx) })
	}
	running.Wait()
	return nil
}

// Synced is closed once every kind has been read.
func (s *Store) Synced() <-chan struct{} { return s.synced }

func (s *Store) checkHealth(ctx context.Context, kind *translate.Kind) {
	err := s.caches[kind].Err(time.Minute)
	s.reportedMu.Lock()
	defer s.reportedMu.Unlock()
	if message := fmt.Sprint(err); s.reported[kind] != message {
		s.reported[kind] = message
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot watch the hub", "resource", kind.Ref())
		}
	}
	if !slices.ContainsFunc(translate.Kinds, func(k *translate.Kind) bool { return !s.caches[k].Synced() }) {
		s.closeOnce.Do(func() { close(s.synced) })
	}
}

func (s *Store) changed(kind *translate.Kind, c watchcache.Change) {
	namespace := c.Object().GetNamespace()
	s.mu.Lock()
	if c.Old != nil && kind.Stateful(c.Old) {
		s.stateful[namespace]--
	}
	if c.New != nil && kind.Stateful(c.New) {
		s.stateful[namespace]++
	}
	if s.stateful[namespace] == 0 {
		delete(s.stateful, namespace)
	}
	own, everywhere := s.listeners[namespace], s.listeners[metav1.NamespaceAll]
	s.mu.Unlock()

	for _, listeners := range [][]*Listener{own, everywhere} {
		for _, listen := range listeners {
			(*listen)(kind, c)
		}
	}
}

// Listen reports the changes in a namespace, or in metav1.NamespaceAll, until stop is called.
func (s *Store) Listen(namespace string, l Listener) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[namespace] = append(slices.Clone(s.listeners[namespace]), &l)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listeners[namespace] = slices.DeleteFunc(slices.Clone(s.listeners[namespace]), func(other *Listener) bool { return other == &l })
		if len(s.listeners[namespace]) == 0 {
			delete(s.listeners, namespace)
		}
	}
}

// Get returns a cached original, or nil. The caller must not change it.
func (s *Store) Get(kind *translate.Kind, namespace, name string) *translate.Object {
	return s.caches[kind].Get(namespace, name)
}

// List returns a namespace's cached originals. The caller must not change them.
func (s *Store) List(kind *translate.Kind, namespace string) []*translate.Object {
	return s.caches[kind].List(namespace)
}

// HasStateful reports whether a namespace has a stateful original in the cache.
func (s *Store) HasStateful(namespace string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.stateful[namespace] > 0
}
