package mirrors

import (
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
)

// reservationLife bounds the wait for a new mirror to show in the hub's watch.
// It never shows if it was deleted again while the watch was down.
const reservationLife = time.Minute

// shareAmong sets the number of targets that share the capacity. It is called regularly, and so also ends stale reservations.
func (x *index) shareAmong(targets int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.targets = targets
	for k, madeAt := range x.reserved {
		if !madeAt.IsZero() && time.Since(madeAt) > reservationLife {
			x.release(k)
		}
	}
}

func (x *index) share(target v1alpha1.TargetReference, limit int) mirror.Share {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.shareLocked(target, limit)
}

// usage returns the number of mirrors and reservations of all targets.
func (x *index) usage() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.total
}

func (x *index) shareLocked(target v1alpha1.TargetReference, limit int) mirror.Share {
	return mirror.Share{Held: x.held[target], Limit: limit, Total: x.total, Cap: x.capacity, Targets: x.targets}
}

// reserve counts a mirror that is about to be made, if there is room for it. settle must follow.
func (x *index) reserve(k targetKey, limit int) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if _, counted := x.reserved[k]; !counted {
		if x.shareLocked(k.target, limit).Room() <= 0 {
			return false
		}
		x.count(k.target, 1)
	}
	x.reserved[k] = time.Time{}
	return true
}

// settle ends the write for which a reservation was made. If the mirror was made, the reservation lasts until the watch brings it.
func (x *index) settle(k targetKey, made bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if _, counted := x.reserved[k]; counted && made {
		x.reserved[k] = time.Now()
	} else {
		x.release(k)
	}
}

// release ends a reservation, if there is one. The caller holds the lock.
func (x *index) release(k targetKey) {
	if _, counted := x.reserved[k]; counted {
		delete(x.reserved, k)
		x.count(k.target, -1)
	}
}
