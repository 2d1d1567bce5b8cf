// Package mirrorsweep removes mirrors from the hub that their target may no longer have there.
package mirrorsweep

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

const (
	// sweepDelay merges a burst of new mirrors in a namespace into one reconcile.
	sweepDelay = 500 * time.Millisecond
	// stalePoll is how often a sweep is tried again while the cache and the hub disagree.
	stalePoll = 2 * time.Second
)

// Reconciler removes the mirrors that their target may no longer have in a namespace, whether
// or not that target has a runner. A request is a namespace.
type Reconciler struct {
	Cache      client.Reader
	Live       client.Reader
	Workspaces lookup.Workspaces
	Mirrors    *mirrors.Hub
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	changes := &trigger.Signal{Delay: sweepDelay}
	r.Mirrors.OnChange(func(namespace string) { changes.Send(client.ObjectKey{Name: namespace}) })
	specs := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).Named("mirror").For(&corev1.Namespace{}).WithOptions(trigger.OnLeader(8)).
		Watches(&v1alpha1.Assignment{}, trigger.AssignedNamespace, specs).
		Watches(&v1alpha1.SyncTarget{}, trigger.All(r.Cache, &corev1.NamespaceList{}), specs).
		WatchesRawSource(changes).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.Mirrors.HasMirrors(req.Name) {
		return reconcile.Result{}, nil
	}
	cached, err := r.tenancy(ctx, r.Cache, req.Name)
	if err != nil {
		return requeue.OnError(err)
	}
	wake, err := r.Mirrors.Sweep(ctx, req.Name, cached, func() (mirrors.Tenancy, error) {
		return r.tenancy(ctx, r.Live, req.Name)
	})
	if errors.Is(err, mirrors.ErrStale) {
		return requeue.At(requeue.Earlier(wake, time.Now().Add(stalePoll)), nil)
	}
	return requeue.At(wake, err)
}

// tenancy reads who may have mirrors in a namespace.
func (r *Reconciler) tenancy(ctx context.Context, from client.Reader, namespace string) (mirrors.Tenancy, error) {
	ns := &corev1.Namespace{}
	if err := from.Get(ctx, client.ObjectKey{Name: namespace}, ns); apierrors.IsNotFound(err) || ns.DeletionTimestamp != nil {
		return mirrors.Tenancy{Going: true}, nil
	} else if err != nil {
		return mirrors.Tenancy{}, err
	}
	var assignments v1alpha1.AssignmentList
	if err := from.List(ctx, &assignments, client.MatchingFields{lookup.ByNamespace: namespace}); lookup.IgnoreGone(err) != nil {
		return mirrors.Tenancy{}, err
	}
	tree, err := r.Workspaces.Tree(ctx, from)
	if lookup.IgnoreGone(err) != nil {
		return mirrors.Tenancy{}, err
	}
	tenancy := mirrors.Tenancy{Targets: map[v1alpha1.TargetReference]*v1alpha1.SyncTarget{}}
	for _, a := range lookup.WithoutPredecessors(ns, assignments.Items) {
		if tenancy.Targets[a.Spec.TargetRef], err = lookup.TargetOf(ctx, from, tree, &a); err != nil {
			return mirrors.Tenancy{}, err
		}
	}
	return tenancy, nil
}
