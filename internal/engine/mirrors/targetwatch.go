package mirrors

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// targetWatch is the watch of one kind in one namespace of the target, with what is known of each name there.
// A watch of all namespaces would bring the operator the Secrets and Pods of namespaces that are not Holdfast's.
type targetWatch struct {
	scope
	targetNamespace string
	placed          atomic.Pointer[Placed]
	cache           *watchcache.Cache
	stop            context.CancelFunc
	// queued is true once every object of the first list has been queued.
	queued atomic.Bool
	// whole names the objects that are cached with their content. Only the goroutine that runs the cache uses it.
	whole map[string]bool

	// mu guards the fields below.
	mu      sync.Mutex
	entries map[string]*entry
	// syncErrors holds why a name's mirror is missing or out of date.
	syncErrors map[string]error
	// gateErrors holds why the target refused the conditions of a Pod's readiness gates.
	gateErrors map[string]error
}

// entry is what is remembered of one name. Losing it costs a request or two, and never correctness.
type entry struct {
	// deleted is the last real object of this name whose deletion the watch saw happen.
	deleted types.UID
	// mirrorVersion is the resource version in which the hub's watch last brought a mirror of this name.
	mirrorVersion string
	// shed is true if the mirror has to be removed to make room for others.
	shed bool
	// progress needs no lock: only the name's task uses it, and the queue runs one of those at a time.
	progress *progress
}

func newTargetWatch(at scope, placed Placed) *targetWatch {
	w := &targetWatch{
		scope: at, targetNamespace: placed.TargetNamespace, whole: map[string]bool{},
		entries: map[string]*entry{}, syncErrors: map[string]error{}, gateErrors: map[string]error{},
	}
	w.placed.Store(&placed)
	return w
}

// cached returns the real object of a name, or nil.
func (w *targetWatch) cached(name string) *mirror.Object { return w.cache.Get(w.targetNamespace, name) }

// update changes a name's entry, which it makes if need be.
func (w *targetWatch) update(name string, change func(*entry)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.entries[name] == nil {
		w.entries[name] = &entry{progress: &progress{}}
	}
	change(w.entries[name])
}

// sawMirror records a version that the hub's watch has brought. A name without an entry has no write to wait for.
func (w *targetWatch) sawMirror(name, version string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if e := w.entries[name]; e != nil {
		e.mirrorVersion = version
	}
}

// names returns the names that have an entry.
func (w *targetWatch) names() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.entries))
}

// forget drops the entry of a name that has neither a real object nor a mirror.
func (w *targetWatch) forget(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.entries, name)
	delete(w.gateErrors, name)
}

// recordSync records how a name's task ended, and reports whether the name has only now begun to fail.
// A transient error leaves the last failure standing, unless that was a lack of room.
func (w *targetWatch) recordSync(name string, err error) (newlyFailed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch before := w.syncErrors[name]; {
	case err != nil && !transient(err):
		w.syncErrors[name] = err
		return before == nil
	case err == nil || errors.Is(before, errNoRoom):
		delete(w.syncErrors, name)
	}
	return false
}

func (w *targetWatch) syncError(name string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.syncErrors[name]
}

// setGateError records the target's refusal of a Pod's gates, or with nil, clears it.
func (w *targetWatch) setGateError(name string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.gateErrors, name); err != nil {
		w.gateErrors[name] = err
	}
}

// failure is a name whose mirror is missing or out of date, or whose gates the target refuses.
type failure struct {
	key
	err error
}

func (w *targetWatch) failures() []failure {
	w.mu.Lock()
	defer w.mu.Unlock()
	var failures []failure
	for _, errs := range []map[string]error{w.syncErrors, w.gateErrors} {
		for name, err := range errs {
			failures = append(failures, failure{w.key(name), err})
		}
	}
	return failures
}
