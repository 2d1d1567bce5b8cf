package controllers

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// controllerOptions caps the back-off, whose default of a quarter of an hour
// would outlast most of the faults that cause it.
func controllerOptions(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, 10*time.Second),
	}
}

// everyReplica is controllerOptions for a reconciler that works with this replica's runners, whether or not it leads.
func everyReplica(workers int) controller.Options {
	options := controllerOptions(workers)
	options.NeedLeaderElection = new(false)
	return options
}

// inEveryReplica is a manager.Runnable that does not wait to lead.
type inEveryReplica func(context.Context) error

func (f inEveryReplica) Start(ctx context.Context) error { return f(ctx) }
func (inEveryReplica) NeedLeaderElection() bool          { return false }

// signal is a source through which the runners wake a reconciler.
type signal struct {
	// delay gathers a burst into one reconcile.
	delay time.Duration
	queue atomic.Pointer[requestQueue]
}

// Start implements source.Source.
func (s *signal) Start(_ context.Context, queue requestQueue) error {
	s.queue.Store(&queue)
	return nil
}

// send does nothing before Start, as the controller will then look at everything anyway.
func (s *signal) send(key client.ObjectKey) {
	if queue := s.queue.Load(); queue != nil {
		(*queue).AddAfter(reconcile.Request{NamespacedName: key}, s.delay)
	}
}

// onOriginals is a source of the requests that changes of originals map to.
func (h hub) onOriginals(requests func(context.Context, *translate.Kind, watchcache.Change) []reconcile.Request) source.Source {
	return source.Func(func(ctx context.Context, queue requestQueue) error {
		context.AfterFunc(ctx, h.Originals.Listen(metav1.NamespaceAll, func(kind *translate.Kind, c watchcache.Change) {
			for _, request := range requests(ctx, kind, c) {
				queue.Add(request)
			}
		}))
		return nil
	})
}

// awaitOriginals blocks until the hub's originals and history have been read, and returns false if the manager stops first.
func (h hub) awaitOriginals(ctx context.Context) bool {
	for _, read := range []<-chan struct{}{h.Originals.Synced(), h.History.Read()} {
		select {
		case <-read:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// every returns a request for each cached object in a list.
func (h hub) every(ctx context.Context, list client.ObjectList, opts ...client.ListOption) []reconcile.Request {
	var requests []reconcile.Request
	err := h.List(ctx, list, append(opts, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(o runtime.Object) error {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(o.(client.Object))})
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot map an event to what it bears on")
	}
	return requests
}

// wakeAll maps any event to every object of a kind.
func (h hub) wakeAll(empty client.ObjectList) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []reconcile.Request {
		return h.every(ctx, empty.DeepCopyObject().(client.ObjectList))
	})
}

func named(namespace, name string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}}
}

// ownHome maps an object to a request that is named for its namespace.
var ownHome = handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []reconcile.Request {
	return []reconcile.Request{named("", o.GetNamespace())}
})

// assignedNamespace maps an Assignment to the namespace that it places.
var assignedNamespace = handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []reconcile.Request {
	return []reconcile.Request{named("", o.(*v1alpha1.Assignment).Spec.Namespace)}
})

// atStart is a source of one request, for work that is due on a hub with no object to announce it.
func atStart(request reconcile.Request) source.Source {
	return source.Func(func(_ context.Context, queue requestQueue) error {
		queue.Add(request)
		return nil
	})
}
