package originals

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// kindWatch is the watch of one kind. The store's lock guards its counts.
type kindWatch struct {
	cache *watchcache.Cache
	stop  context.CancelFunc
	// stateful counts by namespace, and held names the originals that have the finalizer.
	stateful map[string]int
	held     map[string]sets.Set[string]
	reported string
}

// IsState reports whether an original, which may be nil, makes its namespace hold state. An
// extra kind may be watched for another workspace's sake, and counts only where it has been sent.
func IsState(kind *translate.Kind, o *translate.Object) bool {
	return o != nil && kind.Stateful(o) && (Held(o) || slices.Contains(translate.Kinds, kind))
}

func (w *kindWatch) count(kind *translate.Kind, o *translate.Object, by int) {
	if o == nil {
		return
	}
	if Held(o) {
		w.hold(o, by > 0)
	}
	if IsState(kind, o) {
		if w.stateful[o.GetNamespace()] += by; w.stateful[o.GetNamespace()] == 0 {
			delete(w.stateful, o.GetNamespace())
		}
	}
}

func (w *kindWatch) hold(o *translate.Object, held bool) {
	namespace := o.GetNamespace()
	switch names := w.held[namespace]; {
	case held && names == nil:
		w.held[namespace] = sets.New(o.GetName())
	case held:
		names.Insert(o.GetName())
	case names.Delete(o.GetName()).Len() == 0:
		delete(w.held, namespace)
	}
}

// SetKinds watches translate.Kinds and the extra ones, and no others. It reports
// whether that is a change. A kind that is already watched keeps its identity.
func (s *Store) SetKinds(extra []*translate.Kind) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	var kinds []*translate.Kind
	for _, kind := range slices.Concat(translate.Kinds, extra) {
		if i := slices.IndexFunc(s.kinds, kind.Same); i >= 0 {
			kind = s.kinds[i]
		} else {
			s.startWatch(kind)
		}
		kinds = append(kinds, kind)
	}
	for kind, w := range s.watches {
		if !slices.Contains(kinds, kind) {
			w.stop()
			delete(s.watches, kind)
		}
	}
	changed := !slices.Equal(s.kinds, kinds)
	s.kinds = kinds
	return changed
}

func (s *Store) startWatch(kind *translate.Kind) {
	ctx, stop := context.WithCancel(s.ctx)
	w := &kindWatch{stop: stop, stateful: map[string]int{}, held: map[string]sets.Set[string]{}}
	options := watchcache.Options{
		LabelSelector: "!" + v1alpha1.MirrorLabel,
		Trim:          kind.TrimOriginal,
		// These are the most and the largest, and are read when they change. Controllers list the workloads.
		Pack:     kind == translate.ConfigMaps || kind == translate.Secrets,
		OnChange: func(c watchcache.Change) { s.changed(kind, w, c) },
		OnHealth: func() { s.checkHealth(ctx, kind, w) },
	}
	if kind == translate.Pods && s.hub == workspace.ClusterHub {
		options.Trim, options.Ignore = trimPod, hubsOwn
	}
	w.cache = watchcache.New(s.client.Resource(kind.GroupVersionResource), options)
	s.watches[kind] = w
	s.running.Go(func() { w.cache.Run(ctx) })
}

func (s *Store) checkHealth(ctx context.Context, kind *translate.Kind, w *kindWatch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := w.cache.LastErr(); w.reported != fmt.Sprint(err) {
		if w.reported = fmt.Sprint(err); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot watch the hub", "resource", kind.Ref())
		}
	}
	// An extra kind that cannot be read, as when its conversion webhook is down, must not stop the rest.
	unread := func(k *translate.Kind) bool {
		cache := s.watches[k].cache
		return !cache.Synced() && (slices.Contains(translate.Kinds, k) || cache.LastErr() == nil)
	}
	select {
	case <-s.synced:
	default:
		if !slices.ContainsFunc(s.kinds, unread) {
			close(s.synced)
		}
	}
}

// Synced is closed once the first set of kinds has been read.
func (s *Store) Synced() <-chan struct{} { return s.synced }

// Filled is closed once a kind has been read. It is never closed for one that is not watched.
func (s *Store) Filled(kind *translate.Kind) <-chan struct{} {
	if w := s.watch(kind); w != nil {
		return w.cache.Filled()
	}
	return nil
}

func (s *Store) watch(kind *translate.Kind) *kindWatch {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.watches[kind]
}

// Kinds returns the kinds that are watched. The caller must not change the slice.
func (s *Store) Kinds() []*translate.Kind {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.kinds
}

// Lookup returns the watched kind of a resource, or nil.
func (s *Store) Lookup(resource schema.GroupVersionResource) *translate.Kind {
	kinds := s.Kinds()
	if i := slices.IndexFunc(kinds, func(k *translate.Kind) bool { return k.GroupVersionResource == resource }); i >= 0 {
		return kinds[i]
	}
	return nil
}

// HoldsNone reports whether a kind has been read, and none of its originals has Holdfast's finalizer.
func (s *Store) HoldsNone(kind *translate.Kind) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	w := s.watches[kind]
	return w != nil && w.cache.Synced() && len(w.held) == 0
}

// ListHeld returns the cached originals of a namespace that have Holdfast's finalizer.
// It may lack one of which the listeners have yet to hear.
func (s *Store) ListHeld(kind *translate.Kind, namespace string) []*translate.Object {
	var names []string
	s.mu.RLock()
	if w := s.watches[kind]; w != nil {
		names = w.held[namespace].UnsortedList()
	}
	s.mu.RUnlock()
	var held []*translate.Object
	for _, name := range names {
		if o := s.Get(kind, namespace, name); o != nil && Held(o) {
			held = append(held, o)
		}
	}
	return held
}
