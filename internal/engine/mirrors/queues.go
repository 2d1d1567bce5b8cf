package mirrors

import (
	"time"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// maxBackOff is the longest wait before a name that has failed is tried again.
const maxBackOff = 30 * time.Second

// queues are the work queues of one target. Each holds a name once, however
// often its object changes, so many changes can cost one write of the mirror.
type queues struct {
	// Events have their own queue, with fewer workers, so that they get the smaller part of the write budget.
	objects, events *queue.Queue[key]
	// requests holds the Pods and claims for which there may be something to send to the target.
	// It is separate so that a user's request does not wait behind writes of mirrors.
	requests *queue.Queue[key]
}

func newQueues() queues {
	// They are fair between kinds and namespaces. They have no timeout, since a write may wait long for the budget.
	fair := func(workers int) *queue.Queue[key] {
		return queue.NewFair(queue.Options{Workers: workers, MaxBackOff: maxBackOff}, key.scope)
	}
	return queues{objects: fair(8), events: fair(2), requests: fair(8)}
}

// sync queues names to have their mirrors brought up to date.
func (q queues) sync(keys ...key) {
	for _, k := range keys {
		if k.kind == mirror.Events {
			q.events.Add(k)
		} else {
			q.objects.Add(k)
		}
	}
}

// synced reports whether every name that was passed to sync has been tried.
func (q queues) synced() bool { return q.objects.Idle() && q.events.Idle() }
