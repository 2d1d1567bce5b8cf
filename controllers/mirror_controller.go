package controllers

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
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
)

// sweepDelay gathers a namespace's new mirrors into one look.
const sweepDelay = 500 * time.Millisecond

// mirrorReconciler removes the mirrors that have lost their place, whether or
// not their target has a runner. A request is a namespace.
type mirrorReconciler struct{ hub }

func (r *mirrorReconciler) setup(mgr manager.Manager) error {
	changes := &signal{delay: sweepDelay}
	r.Mirrors.OnChange(func(namespace string) { changes.send(client.ObjectKey{Name: namespace}) })
	specs := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).Named("mirror").For(&corev1.Namespace{}).WithOptions(controllerOptions(8)).
		Watches(&v1alpha1.Assignment{}, assignedNamespace, specs).
		Watches(&v1alpha1.SyncTarget{}, r.wakeAll(&corev1.NamespaceList{}), specs).
		WatchesRawSource(changes).
		Complete(r)
}

func (r *mirrorReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.Mirrors.HasMirrors(req.Name) {
		return reconcile.Result{}, nil
	}
	cached, err := r.tenancy(ctx, r.Client, req.Name)
	if err != nil {
		return result(time.Time{}, err)
	}
	wake, err := r.Mirrors.Sweep(ctx, req.Name, cached, func() (mirrors.Tenancy, error) {
		return r.tenancy(ctx, r.Live, req.Name)
	})
	if errors.Is(err, mirrors.ErrStale) {
		return result(earlier(wake, time.Now().Add(waitPoll)), nil)
	}
	return result(wake, err)
}

// tenancy reads who may have mirrors in a namespace.
func (r *mirrorReconciler) tenancy(ctx context.Context, from client.Reader, namespace string) (mirrors.Tenancy, error) {
	ns := &corev1.Namespace{}
	if err := from.Get(ctx, client.ObjectKey{Name: namespace}, ns); apierrors.IsNotFound(err) || ns.DeletionTimestamp != nil {
		return mirrors.Tenancy{Going: true}, nil
	} else if err != nil {
		return mirrors.Tenancy{}, err
	}
	var assignments v1alpha1.AssignmentList
	if err := from.List(ctx, &assignments, r.placing(from, namespace)); ignoreGone(err) != nil {
		return mirrors.Tenancy{}, err
	}
	tree, err := r.Workspaces.Tree(ctx, from)
	if ignoreGone(err) != nil {
		return mirrors.Tenancy{}, err
	}
	tenancy := mirrors.Tenancy{Targets: map[v1alpha1.TargetReference]*v1alpha1.SyncTarget{}}
	for _, a := range ofIncarnation(ns, assignments.Items) {
		if tenancy.Targets[a.Spec.TargetRef], err = targetOf(ctx, from, tree, &a); err != nil {
			return mirrors.Tenancy{}, err
		}
	}
	return tenancy, nil
}
