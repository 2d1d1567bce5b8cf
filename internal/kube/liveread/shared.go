// Package liveread lets concurrent callers share a request to an API server.
package liveread

import (
	"sync"
	"time"
)

// Shared gives each caller the result of a read that began after it asked, so the result is as
// fresh as its own read would be. Sixteen callers at once cost two reads. The zero value is ready for use.
type Shared[T any] struct {
	mu    sync.Mutex
	began time.Time
	value T
}

// Get returns the result of another caller's read if that is fresh enough, and calls read if not. An error is never shared.
func (s *Shared[T]) Get(read func() (T, error)) (T, error) {
	asked := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.began.After(asked) {
		return s.value, nil
	}
	began := time.Now()
	value, err := read()
	if err == nil {
		s.began, s.value = began, value
	}
	return value, err
}
