package mirrors

import (
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
)

// reservationLife bounds the wait for a new mirror to show in the watch. It never does if it was deleted while that was down.
const reservationLife = time.Minute

func (s *shelves) shareAmong(targets int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.targets = targets
	for p, madeAt := range s.reserved {
		if !madeAt.IsZero() && time.Since(madeAt) > reservationLife {
			s.release(p)
		}
	}
}

func (s *shelves) share(target v1alpha1.TargetReference, limit int) mirror.Share {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.shareLocked(target, limit)
}

func (s *shelves) shareLocked(target v1alpha1.TargetReference, limit int) mirror.Share {
	return mirror.Share{Held: s.held[target], Limit: limit, Total: s.total, Cap: s.capacity, Targets: s.targets}
}

// reserve counts a mirror that is about to be made, if there is room for it. settle must follow.
func (s *shelves) reserve(p place, limit int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, counted := s.reserved[p]; !counted {
		if s.shareLocked(p.target, limit).Room() <= 0 {
			return false
		}
		s.count(p.target, 1)
	}
	s.reserved[p] = time.Time{}
	return true
}

// settle says whether the mirror for which there is a reservation was made.
func (s *shelves) settle(p place, made bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, counted := s.reserved[p]; counted && made {
		s.reserved[p] = time.Now()
	} else {
		s.release(p)
	}
}

func (s *shelves) release(p place) {
	if _, counted := s.reserved[p]; counted {
		delete(s.reserved, p)
		s.count(p.target, -1)
	}
}
