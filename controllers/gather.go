package controllers

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// gatherDelay bounds how often a stream of events starts a reconcile that reads a whole fleet.
const gatherDelay = 100 * time.Millisecond

// gathered delays a handler's requests. While a thousand targets each change a few times, a
// reconciler that reads them all would otherwise run without a pause, and starve their runners.
func gathered(h handler.EventHandler) handler.EventHandler {
	return handler.Funcs{
		CreateFunc:  func(ctx context.Context, e event.CreateEvent, q requestQueue) { h.Create(ctx, e, gatheringQueue{q}) },
		UpdateFunc:  func(ctx context.Context, e event.UpdateEvent, q requestQueue) { h.Update(ctx, e, gatheringQueue{q}) },
		DeleteFunc:  func(ctx context.Context, e event.DeleteEvent, q requestQueue) { h.Delete(ctx, e, gatheringQueue{q}) },
		GenericFunc: func(ctx context.Context, e event.GenericEvent, q requestQueue) { h.Generic(ctx, e, gatheringQueue{q}) },
	}
}

type gatheringQueue struct{ requestQueue }

func (q gatheringQueue) Add(request reconcile.Request) { q.AddAfter(request, gatherDelay) }
