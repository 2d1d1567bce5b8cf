// Package trigger decides when a reconciler runs: in which replicas, after
// which start-up reads, and for which requests when something changes.
package trigger

import (
	"context"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Queue is a controller's queue of requests.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// OnLeader returns the options of a reconciler that runs only in the leading replica. They cap
// the back-off, whose default of a quarter of an hour would outlast most of the faults that cause it.
func OnLeader(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, 10*time.Second),
	}
}

// OnEveryReplica returns the options of a reconciler that works with its own replica's runners, whether or not that leads.
func OnEveryReplica(workers int) controller.Options {
	options := OnLeader(workers)
	options.NeedLeaderElection = new(false)
	return options
}

// Gate blocks until a reconciler may begin. It returns false if ctx ends first.
type Gate func(ctx context.Context) bool

// After returns a gate that opens once all the channels are closed.
func After(done ...<-chan struct{}) Gate {
	return func(ctx context.Context) bool {
		for _, closed := range done {
			select {
			case <-closed:
			case <-ctx.Done():
				return false
			}
		}
		return true
	}
}
