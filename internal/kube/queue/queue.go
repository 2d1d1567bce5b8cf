// Package queue is the one work queue of the engine.
package queue

import (
	"context"
	"errors"
	"sync"
	"time"
)

// firstBackOff is the wait after a key's first failure. It doubles with each further one.
const firstBackOff = 50 * time.Millisecond

// Options configure a Queue.
type Options struct {
	// Workers bounds the keys that are worked on at once.
	Workers int
	// MaxBackOff is the longest wait before a failed key comes back.
	MaxBackOff time.Duration
	// Timeout bounds the work on one key.
	Timeout time.Duration
}

// ErrAgain asks for another attempt, with back-off, where nothing has failed:
// a cache is behind, or something has yet to happen.
var ErrAgain = errors.New("not yet")

// urgency says which of a queue's two lines a key waits in.
type urgency uint8

const (
	notWaiting urgency = iota
	// routine is work that comes in bulk, and urgent is a change that has just been made.
	routine
	urgent
)

// Queue runs a function for each key, never twice at once for the same one. Its
// two lines take turns, so that a fresh edit passes a backlog and neither starves.
//
// A workqueue has one line, and controller-runtime's priority queue keeps several
// goroutines. There is a queue for each kind on each target, and most are idle
// most of the time: this one has workers and timers only while it has keys.
type Queue[K comparable] struct {
	options Options

	mu   sync.Mutex
	keys map[K]*queued
	// A key that has become urgent leaves its place in the routine line behind, to be passed over.
	lines [urgent + 1][]K
	last  urgency

	// worker is nil until Work is called.
	worker  func()
	active  int
	running sync.WaitGroup
	closed  bool
}

// queued is a key that waits, runs or has a timer.
type queued struct {
	waiting urgency
	running bool
	// backOff is the wait after the last failure, or zero.
	backOff time.Duration
	timer   *time.Timer
	due     time.Time
}

// New returns a queue that keeps its keys until Work is called.
func New[K comparable](options Options) *Queue[K] { return &Queue[K]{options: options} }

// Add puts a key in the routine line.
func (q *Queue[K]) Add(key K) { q.with(key, func(k *queued) { q.push(key, k, routine) }) }

// Hurry puts a key in the urgent line.
func (q *Queue[K]) Hurry(key K) { q.with(key, func(k *queued) { q.push(key, k, urgent) }) }

// AddAfter adds a key when the delay is over, or when an earlier one that is still running is.
func (q *Queue[K]) AddAfter(key K, delay time.Duration) {
	q.with(key, func(k *queued) { q.pushAfter(key, k, routine, delay) })
}

// with changes a key's state under the lock, unless the queue has been shut down.
func (q *Queue[K]) with(key K, change func(*queued)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return
	}
	k := q.keys[key]
	if k == nil {
		if k = (&queued{}); q.keys == nil {
			q.keys = map[K]*queued{}
		}
		q.keys[key] = k
	}
	if change(k); k.waiting == notWaiting && !k.running && k.timer == nil {
		if delete(q.keys, key); len(q.keys) == 0 {
			q.keys = nil // A map never shrinks.
		}
	}
}

func (q *Queue[K]) push(key K, k *queued, u urgency) {
	if u <= k.waiting {
		return
	}
	if k.waiting = u; !k.running {
		q.lines[u] = append(q.lines[u], key)
		q.hire()
	}
}

func (q *Queue[K]) pushAfter(key K, k *queued, u urgency, delay time.Duration) {
	due := time.Now().Add(delay)
	if k.timer != nil {
		if k.due.Before(due) {
			return
		}
		k.timer.Stop()
	}
	k.due, k.timer = due, time.AfterFunc(delay, func() {
		q.with(key, func(k *queued) {
			if k.due.Equal(due) {
				k.timer = nil
				q.push(key, k, u)
			}
		})
	})
}

func (q *Queue[K]) hire() {
	if q.worker != nil && q.active < q.options.Workers {
		q.active++
		q.running.Go(q.worker)
	}
}

// take returns the next key and the line that it came from. With notWaiting there is none, and the worker must end.
func (q *Queue[K]) take() (key K, from urgency) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.lines[routine])+len(q.lines[urgent]) > 0 {
		if from = urgent; len(q.lines[urgent]) == 0 || (q.last == urgent && len(q.lines[routine]) > 0) {
			from = routine
		}
		if key, q.lines[from] = q.lines[from][0], q.lines[from][1:]; len(q.lines[from]) == 0 {
			q.lines[from] = nil
		}
		if k := q.keys[key]; k != nil && k.waiting == from && !k.running {
			k.waiting, k.running, q.last = notWaiting, true, from
			return key, from
		}
	}
	q.active--
	return key, notWaiting
}

// finish ends a key's turn. One that failed comes back to the line that it was in.
func (q *Queue[K]) finish(key K, from urgency, err error) {
	q.with(key, func(k *queued) {
		if k.running = false; k.waiting != notWaiting {
			q.lines[k.waiting] = append(q.lines[k.waiting], key)
		}
		if err == nil {
			k.backOff = 0
			return
		}
		k.backOff = min(max(2*k.backOff, firstBackOff), q.options.MaxBackOff)
		q.pushAfter(key, k, from, k.backOff)
	})
}

// ShutDown drops every key and timer, and makes the queue ignore new ones.
func (q *Queue[K]) ShutDown() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, k := range q.keys {
		if k.timer != nil {
			k.timer.Stop()
		}
	}
	q.closed, q.keys, q.lines = true, nil, [urgent + 1][]K{}
}

// Work returns when ctx has ended and so has every call of do. Keys wait in the
// queue for as long as ready blocks, and come back with back-off if do fails.
func (q *Queue[K]) Work(ctx context.Context, ready func(context.Context) bool, do func(context.Context, K) error) {
	q.mu.Lock()
	q.worker = func() {
		for ready(ctx) && ctx.Err() == nil {
			key, from := q.take()
			if from == notWaiting {
				return
			}
			limited, cancel := context.WithTimeout(ctx, q.options.Timeout)
			err := do(limited, key)
			cancel()
			q.finish(key, from, err)
		}
	}
	for range min(len(q.keys), q.options.Workers) {
		q.hire()
	}
	q.mu.Unlock()

	<-ctx.Done()
	q.ShutDown()
	q.running.Wait()
}
