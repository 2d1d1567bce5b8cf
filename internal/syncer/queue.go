package syncer

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// workers bounds the requests that one queue has in flight.
	workers = 16
	// stepTimeout outlasts the 30s that an admission webhook may take.
	stepTimeout = 45 * time.Second

	firstRetry, lastRetry = 50 * time.Millisecond, 20 * time.Second
)

// errAgain asks for another attempt, with back-off, where nothing has failed:
// a cache is behind, or something has yet to happen.
var errAgain = errors.New("not yet")

// urgency says which of a queue's two lines a key waits in.
type urgency uint8

const (
	notWaiting urgency = iota
	// routine is work that comes in bulk, and urgent is a change that has just been made.
	routine
	urgent
)

// queue runs a function for each key, never twice at once for the same one. Its
// two lines take turns, so that a fresh edit passes a backlog and neither starves.
//
// A workqueue has one line, and controller-runtime's priority queue keeps several
// goroutines. There is a queue for each kind on each target, and most are idle
// most of the time: this one has workers and timers only while it has keys.
type queue[K comparable] struct {
	mu   sync.Mutex
	keys map[K]*queued
	// A key that has become urgent leaves its place in the routine line behind, to be passed over.
	lines [urgent + 1][]K
	last  urgency

	// worker is nil until work is called.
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

func newQueue[K comparable]() *queue[K] { return &queue[K]{} }

func (q *queue[K]) add(key K)   { q.with(key, func(k *queued) { q.push(key, k, routine) }) }
func (q *queue[K]) hurry(key K) { q.with(key, func(k *queued) { q.push(key, k, urgent) }) }

// addAfter adds a key when the delay is over, or when an earlier one that is still running is.
func (q *queue[K]) addAfter(key K, delay time.Duration) {
	q.with(key, func(k *queued) { q.pushAfter(key, k, routine, delay) })
}

// with changes a key's state under the lock, unless the queue has been shut down.
func (q *queue[K]) with(key K, change func(*queued)) {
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

func (q *queue[K]) push(key K, k *queued, u urgency) {
	if u <= k.waiting {
		return
	}
	if k.waiting = u; !k.running {
		q.lines[u] = append(q.lines[u], key)
		q.hire()
	}
}

func (q *queue[K]) pushAfter(key K, k *queued, u urgency, delay time.Duration) {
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

func (q *queue[K]) hire() {
	if q.worker != nil && q.active < workers {
		q.active++
		q.running.Go(q.worker)
	}
}

// take returns the next key and the line that it came from. With notWaiting there is none, and the worker must end.
func (q *queue[K]) take() (key K, from urgency) {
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
func (q *queue[K]) finish(key K, from urgency, err error) {
	q.with(key, func(k *queued) {
		if k.running = false; k.waiting != notWaiting {
			q.lines[k.waiting] = append(q.lines[k.waiting], key)
		}
		if err == nil {
			k.backOff = 0
			return
		}
		k.backOff = min(max(2*k.backOff, firstRetry), lastRetry)
		q.pushAfter(key, k, from, k.backOff)
	})
}

func (q *queue[K]) shutDown() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, k := range q.keys {
		if k.timer != nil {
			k.timer.Stop()
		}
	}
	q.closed, q.keys, q.lines = true, nil, [urgent + 1][]K{}
}

// work returns when ctx has ended and so has every call of do. Keys wait in the
// queue for as long as ready blocks, and come back with back-off if do fails.
func (q *queue[K]) work(ctx context.Context, ready func(context.Context) bool, do func(context.Context, K) error) {
	q.mu.Lock()
	q.worker = func() {
		for ready(ctx) && ctx.Err() == nil {
			key, from := q.take()
			if from == notWaiting {
				return
			}
			limited, cancel := context.WithTimeout(ctx, stepTimeout)
			err := do(limited, key)
			cancel()
			q.finish(key, from, err)
		}
	}
	for range min(len(q.keys), workers) {
		q.hire()
	}
	q.mu.Unlock()

	<-ctx.Done()
	q.shutDown()
	q.running.Wait()
}
