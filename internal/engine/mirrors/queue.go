package mirrors

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/util/workqueue"
)

const firstRetry, lastRetry = 50 * time.Millisecond, 30 * time.Second

// errAgain asks for another attempt, with back-off, where nothing has failed.
var errAgain = errors.New("not yet")

// queue holds each key once, however often its object changes, which is what coalesces a mirror's updates.
type queue struct {
	workqueue.TypedRateLimitingInterface[key]
	running atomic.Int32
}

func newQueue() *queue {
	ordered := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[key]{Queue: &rota{lines: map[feedKey][]key{}}})
	return &queue{TypedRateLimitingInterface: workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.NewTypedItemExponentialFailureRateLimiter[key](firstRetry, lastRetry),
		workqueue.TypedRateLimitingQueueConfig[key]{
			DelayingQueue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[key]{Queue: ordered}),
		})}
}

// rota is the order of a queue. It serves each kind of each namespace in turn, so that one's backlog delays no other.
type rota struct {
	lines  map[feedKey][]key
	turns  []feedKey
	length int
}

func (r *rota) Touch(key) {}

func (r *rota) Len() int { return r.length }

func (r *rota) Push(k key) {
	line := feedKey{k.kind, k.namespace}
	if len(r.lines[line]) == 0 {
		r.turns = append(r.turns, line)
	}
	r.lines[line] = append(r.lines[line], k)
	r.length++
}

func (r *rota) Pop() key {
	line := r.turns[0]
	k := r.lines[line][0]
	r.turns, r.lines[line] = r.turns[1:], r.lines[line][1:]
	if len(r.lines[line]) == 0 {
		delete(r.lines, line)
	} else {
		r.turns = append(r.turns, line)
	}
	r.length--
	return k
}

// work returns when ctx has ended and so has every call of do. Its workers exist only while there is work.
func (q *queue) work(ctx context.Context, workers int, do func(context.Context, key) error) {
	context.AfterFunc(ctx, q.ShutDown)
	var running errgroup.Group
	running.SetLimit(workers)
	for k, shutDown := q.Get(); !shutDown && ctx.Err() == nil; k, shutDown = q.Get() {
		q.running.Add(1)
		running.Go(func() error {
			defer q.running.Add(-1)
			defer q.Done(k)
			if do(ctx, k) != nil {
				q.AddRateLimited(k)
			} else {
				q.Forget(k)
			}
			return nil
		})
	}
	_ = running.Wait() // No worker returns an error.
}

func (q *queue) idle() bool { return q.Len() == 0 && q.running.Load() == 0 }
