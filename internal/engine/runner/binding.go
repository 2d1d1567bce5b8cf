package runner

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// objectKey names an original, and its copy, within a binding.
type objectKey struct {
	kind *translate.Kind
	name string
}

// progress is where an object stands after its last step.
type progress int

const (
	// unvisited has had no step yet.
	unvisited progress = iota
	// waiting has a change that could not be applied yet.
	waiting
	applied
	current
	// leaving has a copy that is yet to go, and terminating one that the target is deleting.
	leaving
	terminating
	// withheld has an original, or a copy, that is not synced to this target.
	withheld
	// absent has neither.
	absent
)

// outcome is the result of a step.
type outcome struct {
	progress progress
	// failure is empty unless the step failed.
	failure      string
	reason       v1alpha1.FailureReason
	unauthorized bool
	statefulCopy bool
}

// entry is what a runner remembers of one object.
type entry struct {
	outcome
	// queued and running say that the outcome is about to be replaced.
	queued, running bool
	// changedAt is when the oldest change was seen that no step has taken up.
	changedAt time.Time
	// deleted holds originals of this name that were seen to be deleted.
	deleted []types.UID
	survey  *retention.Survey
	pod     podTrail
	// memory belongs to the object's step, of which one runs at a time.
	memory *memory
}

// view is the part of a binding that one step works from.
type view struct {
	assignment *v1alpha1.Assignment
	// targetNamespace is empty while the target has no namespace that takes copies.
	targetNamespace string
	// exit is set once a committed withdrawal has been checked against live reads.
	exit *retention.Exit
	// epoch counts the invalidations, so that none is lost to a chore that is under way.
	epoch int
}

// binding is a runner's state for one Assignment.
type binding struct {
	namespace     string
	stopListening func()
	// changed announces that the binding's report may have changed.
	changed func()
	// resumed is true if the Assignment has a status from an earlier runner.
	resumed bool
	// reported is true once this runner has replaced that status.
	reported atomic.Bool
	// stateless is true if a live read has found no state since the caches last showed any, and
	// doubted is true if that read has been asked for.
	stateless, doubted atomic.Bool
	evidence           shared[evidence]
	// namespaceVersion is the hub namespace's at the last Refresh, which alone uses it.
	namespaceVersion string
	// apiServerChoice is the hub namespace's at the last namespace chore, which alone uses it.
	apiServerChoice string

	mu  sync.Mutex
	now view
	// visited is the view for which every object was last queued, or zero.
	visited view
	entries map[objectKey]*entry
	// unauthorized indexes the entries that the target's authorizer refuses.
	unauthorized map[objectKey]bool
	tombstones   map[types.UID]v1alpha1.TombstoneState
	// namespaceOutcome is the result of the last namespace chore.
	namespaceOutcome outcome
	// withdrawn is the Assignment's generation at which nothing was left to do.
	withdrawn int64
}

// endingDelay gathers the last steps of a withdrawal into one look at the namespace.
const endingDelay = 100 * time.Millisecond

func (r *Runner) newBinding(a *v1alpha1.Assignment) *binding {
	b := &binding{
		namespace:    a.Spec.Namespace,
		resumed:      a.Status.State != "" && a.Status.State != v1alpha1.AssignmentPending,
		now:          view{assignment: a},
		entries:      map[objectKey]*entry{},
		unauthorized: map[objectKey]bool{},
		tombstones:   map[types.UID]v1alpha1.TombstoneState{},
	}
	key := types.NamespacedName{Namespace: a.Namespace, Name: a.Name}
	b.changed = func() { r.observers.Assignment(key) }
	b.stopListening = r.source.Originals.Listen(b.namespace, func(kind *translate.Kind, c watchcache.Change) {
		r.originalChanged(b, kind, c)
	})
	b.changed()
	return b
}

func (b *binding) view() view {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.now
}

// locked runs f with the binding to itself.
func (b *binding) locked(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

func (b *binding) assign(a *v1alpha1.Assignment) {
	b.locked(func() {
		b.now.assignment = a
		maps.DeleteFunc(b.tombstones, func(uid types.UID, _ v1alpha1.TombstoneState) bool { return !tombstoned(a, uid) })
	})
}

func tombstoned(a *v1alpha1.Assignment, uid types.UID) bool {
	return slices.ContainsFunc(a.Spec.Tombstones, func(t v1alpha1.Tombstone) bool { return t.UID == uid })
}

// invalidate makes the next namespace chore check any withdrawal again, and queue every object.
func (b *binding) invalidate() { b.locked(func() { b.now.epoch, b.now.exit = b.now.epoch+1, nil }) }

// same reports whether two views ask the same of every object. Tombstones are queued by themselves.
func (v view) same(o view) bool {
	if v.assignment == nil || o.assignment == nil {
		return false
	}
	a, b := v.assignment, o.assignment
	return v.epoch == o.epoch && v.targetNamespace == o.targetNamespace && v.exit == o.exit &&
		a.Spec.Primary == b.Spec.Primary && a.Spec.Standby == b.Spec.Standby &&
		(a.Spec.Withdrawal == nil) == (b.Spec.Withdrawal == nil) && a.Committed() == b.Committed() &&
		(a.NamespaceTombstone() == nil) == (b.NamespaceTombstone() == nil)
}

func (b *binding) keys() []objectKey {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.entries))
}

// entry returns an object's entry, made if need be. The caller holds the lock.
func (b *binding) entry(key objectKey) *entry {
	if b.entries[key] == nil {
		b.entries[key] = &entry{memory: &memory{}}
	}
	return b.entries[key]
}

func (b *binding) expect(key objectKey) { b.locked(func() { b.entry(key).queued = true }) }

// forget drops the entries of a kind that is no longer synced.
func (b *binding) forget(kind *translate.Kind) {
	b.locked(func() {
		maps.DeleteFunc(b.entries, func(key objectKey, _ *entry) bool { return key.kind == kind })
		maps.DeleteFunc(b.unauthorized, func(key objectKey, _ bool) bool { return key.kind == kind })
	})
	b.changed()
}

// failing reports whether an object's last step failed, so that a retry is due.
func (b *binding) failing(key objectKey) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.entries[key]
	return e != nil && e.failure != ""
}

// witness records that an original was seen to be deleted. A name that comes and
// goes many times while the target is away has its copy from the first or the last.
func (b *binding) witness(key objectKey, uid types.UID) {
	b.locked(func() {
		e := b.entry(key)
		e.deleted = append(slices.Clone(e.deleted[:min(len(e.deleted), 1)]), uid)
	})
}

// begin starts a step, and returns what it works from.
func (b *binding) begin(key objectKey) (view, entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.entry(key)
	e.queued, e.running = false, true
	taken := *e
	e.changedAt = time.Time{}
	return b.now, taken
}

// finish ends a step that began with the entry before.
func (b *binding) finish(key objectKey, before entry, result outcome) {
	b.locked(func() {
		e := b.entry(key)
		e.outcome, e.running = result, false
		delete(b.unauthorized, key)
		if result.unauthorized {
			b.unauthorized[key] = true
		}
		if result.failure == "" && (result.progress == applied || result.progress == current || result.progress == absent) && !e.queued {
			e.deleted, e.survey = nil, nil
			if result.progress == absent {
				delete(b.entries, key)
			}
		}
	})
	if result != before.outcome {
		b.changed()
	}
}

func (b *binding) answer(uid types.UID, state v1alpha1.TombstoneState) {
	changed := false
	b.locked(func() {
		changed = b.tombstones[uid] != state
		b.tombstones[uid] = state
	})
	if changed {
		b.changed()
	}
}

// peek returns an object's entry as it is, or a blank one.
func (b *binding) peek(key objectKey) entry {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.entries[key]; e != nil {
		return *e
	}
	return entry{}
}

func (b *binding) answered(uid types.UID) v1alpha1.TombstoneState {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tombstones[uid]
}
