package copies

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// objectKey names an original, and its copy, within a Binding.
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
	// applied has its latest version on the target, and current is also ready there.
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
	// failure and reason are zero unless the step failed.
	failure      target.Failure
	reason       v1alpha1.FailureReason
	statefulCopy bool
}

func (o outcome) failed() bool { return o.failure.Message != "" }

// entry is what a Binding knows of one object.
type entry struct {
	outcome
	// queued and running say that the outcome is about to be replaced.
	queued, running bool
	// changedAt is when the oldest change was seen that no step has taken up.
	changedAt time.Time
	// deleted holds originals of this name that were seen to be deleted.
	deleted []types.UID
	// taken is an original that the hub deleted by itself, so that its copy stays.
	taken  types.UID
	survey *retention.Survey
	podEnd podEnd
	// notes belong to the object's step, of which one runs at a time, and need no lock.
	notes *notes
}

// notes are what one step of an object leaves for the next. Losing them costs a request or two, and never correctness.
type notes struct {
	// wroteCopy and wroteOriginal keep a step from acting on a cache that has not seen its last write.
	wroteCopy, wroteOriginal watchcache.Written
	// accountMissed is when the original's ServiceAccount was first found missing, if it still is.
	accountMissed time.Time
	// grants are the tokens that the original's pods need. Package tokens reads them from its own goroutines.
	grants atomic.Pointer[[]translate.Grant]
	// fields is the translate.FieldsDigest of the copy after the last apply.
	fields string
	// sentStatus is the digest of the last status that was written, and storedStatus of what the hub made of it.
	sentStatus, storedStatus string
	// podStatus does the same for a Pod.
	podStatus podstatus.Memory
	// copied is the original that has had a copy, and unsent the run-once one that provably has not.
	copied, unsent types.UID
	// sentAt is when a run-once create last went out.
	sentAt time.Time
	// conflicts counts the updates in a row that found the copy changed.
	conflicts int
	// warned is the last warning that was given about fields that are not sent.
	warned string
}

// entry returns an object's entry, made if need be. The caller holds the lock.
func (b *Binding) entry(key objectKey) *entry {
	if b.entries[key] == nil {
		b.entries[key] = &entry{notes: &notes{}}
	}
	return b.entries[key]
}

// edit changes an object's entry under the lock.
func (b *Binding) edit(key objectKey, change func(*entry)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(b.entry(key))
}

// peek returns an object's entry as it is, or a blank one.
func (b *Binding) peek(key objectKey) entry {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.entries[key]; e != nil {
		return *e
	}
	return entry{}
}

func (b *Binding) keys() []objectKey {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Collect(maps.Keys(b.entries))
}

// forget drops the entries of a kind that is no longer synced.
func (b *Binding) forget(kind *translate.Kind) {
	b.locked(func() {
		maps.DeleteFunc(b.entries, func(key objectKey, _ *entry) bool { return key.kind == kind })
		maps.DeleteFunc(b.unauthorized, func(key objectKey, _ bool) bool { return key.kind == kind })
	})
	b.announce()
}

// noteDeleted records that an original was seen to be deleted. Only two are kept: if a name comes and
// goes many times while the target is away, its copy is from the first original or from the last.
func (e *entry) noteDeleted(uid types.UID) {
	e.deleted = append(slices.Clone(e.deleted[:min(len(e.deleted), 1)]), uid)
}

// noteChange starts the clock for the sync latency metric, unless it runs from an earlier change.
func (e *entry) noteChange(at time.Time) {
	if e.changedAt.IsZero() || at.Before(e.changedAt) {
		e.changedAt = at
	}
}

// begin starts a step, and returns what it works from.
func (b *Binding) begin(key objectKey) (view, entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.entry(key)
	e.queued, e.running = false, true
	before := *e
	e.changedAt = time.Time{}
	return b.now, before
}

// finish ends a step that began with the outcome before.
func (b *Binding) finish(key objectKey, before, result outcome) {
	b.edit(key, func(e *entry) {
		e.outcome, e.running = result, false
		delete(b.unauthorized, key)
		if result.failure.Unauthorized {
			b.unauthorized[key] = true
		}
		if !result.failed() && (result.progress == applied || result.progress == current || result.progress == absent) && !e.queued {
			e.deleted, e.survey = nil, nil
			if result.progress == absent {
				delete(b.entries, key)
			}
		}
	})
	if result != before {
		b.announce()
	}
}
