package mirrors

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
)

var errNoRoom = errors.New("the budget has no room for it")

// quota keeps one target's mirrors within its share of the hub's. When not all objects can have one, events give way first.
type quota struct {
	ref v1alpha1.TargetReference
	// limit returns the target's own spec.upsync.maxObjects.
	limit   func() int
	index   *index
	watches *targetWatches
	queues  queues

	// starved is true while something other than an event waits for room.
	starved atomic.Bool
}

func (q *quota) share() mirror.Share { return q.index.share(q.ref, q.limit()) }

// hasRoom reports whether another mirror of a kind would fit. An event gets only room that nothing else waits for.
func (q *quota) hasRoom(kind *mirror.Kind) bool {
	return (kind != mirror.Events || !q.starved.Load()) && q.share().Room() > 0
}

// reserve takes room for a mirror that is about to be made, if there is any. If it returns true, settle must follow.
func (q *quota) reserve(k key) bool {
	return q.hasRoom(k.kind) && q.index.reserve(targetKey{q.ref, k}, q.limit())
}

// settle says whether the mirror for which room was reserved has been made.
func (q *quota) settle(k key, made bool) { q.index.settle(targetKey{q.ref, k}, made) }

// denied records that something other than an event has found no room, so
// that events take none from now on, and not only after the next distribute.
func (q *quota) denied() { q.starved.Store(true) }

// rank orders kinds by their claim to room, the strongest first. Owners come before Pods, whose mirrors need theirs.
func rank(kind *mirror.Kind) int {
	switch kind {
	case mirror.Events:
		return 2
	case mirror.Pods:
		return 1
	}
	return 0
}

// distribute gives the free room to the objects that wait for some, in the order of the failures.
// It sheds mirrors if the target has too many, and events if other objects are still left waiting.
func (q *quota) distribute(failures []failure) {
	room, waiting := q.share().Room(), 0
	for _, f := range failures {
		if !errors.Is(f.err, errNoRoom) {
			continue
		}
		if f.kind != mirror.Events {
			waiting++
		}
		if room > 0 {
			q.queues.sync(f.key)
			room--
			waiting = max(waiting-1, 0)
		}
	}
	q.starved.Store(waiting > 0)
	if room < 0 || waiting > 0 {
		q.shed(max(-room, 0), waiting)
	}
}

// shed marks mirrors for removal: as many as excess of any kind, and then up to that many more events. It takes
// the weakest rank and the oldest first. That order is fixed, so a call that comes before the marked ones
// have gone picks the same again, and not as many others.
func (q *quota) shed(excess, events int) {
	var records []*record
	for _, w := range q.watches.all() {
		if w.kind == mirror.Events || excess > 0 {
			records = append(records, q.index.inScope(q.ref, w.scope)...)
		}
	}
	records = slices.DeleteFunc(records, func(r *record) bool { return !r.sheddable() })
	slices.SortFunc(records, func(a, b *record) int {
		return cmp.Or(rank(b.kind)-rank(a.kind), a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetUID(), b.GetUID()))
	})
	for i, r := range records {
		if i >= excess+events || (i >= excess && r.kind != mirror.Events) {
			return
		}
		k := r.key()
		if w := q.watches.get(k.scope()); w != nil {
			w.update(k.name, func(e *entry) { e.shed = true })
		}
		q.queues.sync(k)
	}
}
