package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/syncer"
	"github.com/holdfast-dev/holdfast/internal/workspace"
)

// hub is how every reconciler reads and writes. Its Client reads from the cache.
type hub struct {
	client.Client
	*syncer.Source
}

// targetOf reads the SyncTarget of an Assignment. It returns nil if there is none.
func targetOf(ctx context.Context, from client.Reader, tree workspace.Tree, a *v1alpha1.Assignment) (*v1alpha1.SyncTarget, error) {
	w := tree.ByPath(a.Spec.TargetRef.Workspace)
	if w == nil {
		return nil, nil
	}
	var target v1alpha1.SyncTarget
	if err := from.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: a.Spec.TargetRef.Name}, &target); err != nil {
		return nil, ignoreGone(err)
	}
	return &target, nil
}

// ignoreGone passes over the error for an object, or a whole kind, that does not exist.
func ignoreGone(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

// updateStatus writes after's status if it differs from before's.
func (h hub) updateStatus(ctx context.Context, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	if err := h.Status().Update(ctx, after); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the status of %s: %w", after.GetName(), err)
	}
	return nil
}

// setFinalizer makes o have Holdfast's finalizer, or not.
func (h hub) setFinalizer(ctx context.Context, o client.Object, held bool) error {
	patch := client.MergeFromWithOptions(o.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	change := controllerutil.RemoveFinalizer
	if held {
		change = controllerutil.AddFinalizer
	}
	if !change(o, v1alpha1.SyncFinalizer) {
		return nil
	}
	if err := h.Patch(ctx, o, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the finalizers of %s: %w", o.GetName(), err)
	}
	return nil
}

// errStale means that a live read has shown the cache to be behind.
var errStale = errors.New("the cache is behind")

// staleRetry is the wait after a write that was based on a stale cache.
const staleRetry = 100 * time.Millisecond

// result ends a Reconcile that wants to run again at wake, if that is not zero.
// A conflict is routine, and is retried without being logged.
func result(wake time.Time, err error) (reconcile.Result, error) {
	switch {
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || errors.Is(err, errStale):
		return reconcile.Result{RequeueAfter: staleRetry}, nil
	case err != nil || wake.IsZero():
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: max(time.Until(wake), time.Millisecond)}, nil
}

// earlier returns the earlier of two wake-up times, of which zero means never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// pointers returns the address of each item of a list.
func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}
