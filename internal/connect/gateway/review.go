package gateway

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=synctargets,verbs=get;list;watch;patch

// reviewWorkers keeps a revocation from waiting behind a slow write.
const reviewWorkers = 4

// reviewOnChange has review called for each change of a SyncTarget or of its tunnels.
func (g *Gateway) reviewOnChange(mgr manager.Manager) error {
	tunnels := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		g.Notify(func(key client.ObjectKey) { queue.Add(reconcile.Request{NamespacedName: key}) })
		return nil
	})
	return builder.ControllerManagedBy(mgr).Named("agent").For(&v1alpha1.SyncTarget{}).WatchesRawSource(tunnels).
		WithOptions(controller.Options{
			NeedLeaderElection: new(false), MaxConcurrentReconciles: reviewWorkers,
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, 10*time.Second),
		}).
		Complete(reconcile.Func(g.review))
}

// review cuts off the agents that a SyncTarget no longer takes, and ends a rotation of its token.
func (g *Gateway) review(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	connected := g.server.Review(ctx, req.NamespacedName)
	target := &v1alpha1.SyncTarget{}
	if err := g.hub.Get(ctx, req.NamespacedName, target); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	staying, over := rotated(target, connected)
	if !over {
		return reconcile.Result{}, nil
	}
	patch := client.MergeFromWithOptions(target.DeepCopy(), client.MergeFromWithOptimisticLock{})
	target.Spec.Connection.AgentTokenHashes = staying
	delete(target.Annotations, enrol.RetireAnnotation)
	// The change that causes a conflict brings another review.
	if err := g.hub.Patch(ctx, target, patch); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		return reconcile.Result{}, fmt.Errorf("removing the old tokens of %s: %w", req, err)
	}
	return reconcile.Result{}, nil
}
