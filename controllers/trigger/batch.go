package trigger

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// batchDelay bounds how often a stream of events starts a reconcile that reads a whole fleet.
const batchDelay = 100 * time.Millisecond

// Batched delays a handler's requests, so that the queue merges them. While a thousand targets each change a few times, a
// reconciler that reads them all would otherwise run without a pause, and starve their runners.
func Batched(h handler.EventHandler) handler.EventHandler {
	return handler.Funcs{
		CreateFunc:  func(ctx context.Context, e event.CreateEvent, q Queue) { h.Create(ctx, e, batchingQueue{q}) },
		UpdateFunc:  func(ctx context.Context, e event.UpdateEvent, q Queue) { h.Update(ctx, e, batchingQueue{q}) },
		DeleteFunc:  func(ctx context.Context, e event.DeleteEvent, q Queue) { h.Delete(ctx, e, batchingQueue{q}) },
		GenericFunc: func(ctx context.Context, e event.GenericEvent, q Queue) { h.Generic(ctx, e, batchingQueue{q}) },
	}
}

type batchingQueue struct{ Queue }

func (q batchingQueue) Add(request reconcile.Request) { q.AddAfter(request, batchDelay) }
