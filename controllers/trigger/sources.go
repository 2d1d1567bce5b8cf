package trigger

import (
	"context"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Signal is a source through which other parts of the operator, such as the runners, wake one reconciler.
type Signal struct {
	// Delay merges a burst of sends for one key into one reconcile.
	Delay time.Duration
	queue atomic.Pointer[Queue]
}

// Start implements source.Source.
func (s *Signal) Start(_ context.Context, queue Queue) error {
	s.queue.Store(&queue)
	return nil
}

// Send asks for a reconcile, and never blocks. It does nothing before
// Start, since a controller that starts looks at every object anyway.
func (s *Signal) Send(key client.ObjectKey) {
	if queue := s.queue.Load(); queue != nil {
		(*queue).AddAfter(reconcile.Request{NamespacedName: key}, s.Delay)
	}
}

// Originals is a source of the requests that changes of originals map to.
func Originals(store *originals.Store, requests func(context.Context, *translate.Kind, watchcache.Change) []reconcile.Request) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		context.AfterFunc(ctx, store.Listen(metav1.NamespaceAll, func(kind *translate.Kind, c watchcache.Change) {
			for _, request := range requests(ctx, kind, c) {
				queue.Add(request)
			}
		}))
		return nil
	})
}

// AtStart is a source of one request, for work that is due even if the hub has no object to cause an event.
func AtStart(request reconcile.Request) source.Source {
	return source.Func(func(_ context.Context, queue Queue) error {
		queue.Add(request)
		return nil
	})
}
