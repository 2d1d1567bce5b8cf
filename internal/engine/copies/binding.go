package copies

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/engine/teardown"
	"github.com/holdfast-dev/holdfast/internal/engine/tokens"
)

// Binding is a runner's state for one Assignment.
type Binding struct {
	namespace string
	inquiry   *teardown.Inquiry
	tokens    *tokens.Set
	// announce says that the Assignment's report may have changed.
	announce func()
	detach   func()
	resumed  bool

	// reported is true once this runner has given the Assignment a status.
	reported atomic.Bool
	// stateless is true if a live read has found no state since the caches last showed any.
	// stateDoubted is true once that read has been asked for.
	stateless, stateDoubted atomic.Bool
	// namespaceVersion is the hub namespace's resource version. Only Refresh uses it.
	namespaceVersion string
	// apiServerChoice is the hub namespace's v1alpha1.APIServerAnnotation. Only the namespace's task uses it.
	apiServerChoice string

	// mu guards the rest.
	mu  sync.Mutex
	now view
	// visited is the view for which every object was last queued, or zero.
	visited view
	entries map[objectKey]*entry
	// unauthorized indexes the entries that the target's authorizer refuses.
	unauthorized map[objectKey]bool
	tombstones   map[types.UID]v1alpha1.TombstoneState
	// namespaceOutcome is the result of the namespace's last task.
	namespaceOutcome outcome
	// withdrawn is the Assignment's generation at which nothing was left to do.
	withdrawn int64
}

func newBinding(a *v1alpha1.Assignment, inquiry *teardown.Inquiry, announce func()) *Binding {
	return &Binding{
		namespace: a.Spec.Namespace, inquiry: inquiry, announce: announce, detach: func() {},
		resumed:      a.Status.State != "" && a.Status.State != v1alpha1.AssignmentPending,
		now:          view{assignment: a},
		entries:      map[objectKey]*entry{},
		unauthorized: map[objectKey]bool{},
		tombstones:   map[types.UID]v1alpha1.TombstoneState{},
	}
}

// Assignment returns the version that the last Refresh read. The caller must not change it.
func (b *Binding) Assignment() *v1alpha1.Assignment { return b.view().assignment }

// Resumed reports whether the Assignment came with a status from an earlier runner.
func (b *Binding) Resumed() bool { return b.resumed }

// Gather reads the hub live, before something of this namespace is deleted or orphaned.
func (b *Binding) Gather(ctx context.Context) (teardown.Evidence, error) {
	return b.inquiry.Gather(ctx)
}

func (b *Binding) view() view {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.now
}

// locked runs f while holding the lock.
func (b *Binding) locked(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

func (b *Binding) assign(a *v1alpha1.Assignment) {
	b.locked(func() {
		b.now.assignment = a
		maps.DeleteFunc(b.tombstones, func(uid types.UID, _ v1alpha1.TombstoneState) bool { return tombstoneOf(a, uid) == nil })
	})
}

// invalidate makes the namespace's next task check any withdrawal again, and queue every object.
func (b *Binding) invalidate() { b.locked(func() { b.now.epoch, b.now.exit = b.now.epoch+1, nil }) }

func (b *Binding) isWithdrawn() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.withdrawn == b.now.assignment.Generation
}

// tombstoneOf returns the tombstone of an original, or nil.
func tombstoneOf(a *v1alpha1.Assignment, uid types.UID) *v1alpha1.Tombstone {
	if i := slices.IndexFunc(a.Spec.Tombstones, func(t v1alpha1.Tombstone) bool { return t.UID == uid }); i >= 0 {
		return &a.Spec.Tombstones[i]
	}
	return nil
}

// answer records how far the target has followed a tombstone.
func (b *Binding) answer(uid types.UID, state v1alpha1.TombstoneState) {
	changed := false
	b.locked(func() {
		changed = b.tombstones[uid] != state
		b.tombstones[uid] = state
	})
	if changed {
		b.announce()
	}
}

func (b *Binding) answered(uid types.UID) v1alpha1.TombstoneState {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tombstones[uid]
}
