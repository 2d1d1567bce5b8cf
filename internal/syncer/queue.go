package syncer

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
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

// queue runs a function for each key, never twice at once for the same one. Its
// workers exist only while there is work, as most lanes are idle most of the time.
type queue[K comparable] struct {
	keys workqueue.TypedRateLimitingInterface[K]
}

func newQueue[K comparable]() *queue[K] {
	return &queue[K]{workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[K](firstRetry, lastRetry))}
}

func (q *queue[K]) add(key K)                           { q.keys.Add(key) }
func (q *queue[K]) addAfter(key K, delay time.Duration) { q.keys.AddAfter(key, delay) }
func (q *queue[K]) shutDown()                           { q.keys.ShutDown() }

// work returns when ctx has ended and so has every call of do. Keys wait in the
// queue for as long as ready blocks, and come back with back-off if do fails.
func (q *queue[K]) work(ctx context.Context, ready func(context.Context) bool, do func(context.Context, K) error) {
	defer context.AfterFunc(ctx, q.shutDown)()
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, workers)
	for {
		slots <- struct{}{}
		key, shutDown := q.keys.Get()
		if shutDown || !ready(ctx) || ctx.Err() != nil {
			return
		}
		running.Go(func() {
			defer func() { <-slots }()
			defer q.keys.Done(key)
			ctx, cancel := context.WithTimeout(ctx, stepTimeout)
			defer cancel()
			if do(ctx, key) != nil {
				q.keys.AddRateLimited(key)
			} else {
				q.keys.Forget(key)
			}
		})
	}
}
