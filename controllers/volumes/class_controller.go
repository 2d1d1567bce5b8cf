package volumes

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
)

// ClassReconciler deletes an inert StorageClass once no inert volume's claim has it.
type ClassReconciler struct {
	Client client.Client
	Live   client.Reader
}

// SetupWithManager adds the reconciler to a manager.
func (r *ClassReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).For(&storagev1.StorageClass{}).WithOptions(trigger.OnLeader(1)).
		Watches(&corev1.PersistentVolume{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, volume client.Object) []reconcile.Request {
			if class := volume.GetAnnotations()[v1alpha1.ClaimClassAnnotation]; class != "" {
				return []reconcile.Request{trigger.Request("", class)}
			}
			return nil
		})).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *ClassReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	class := &storagev1.StorageClass{}
	if err := r.Client.Get(ctx, req.NamespacedName, class); err != nil || !inert(class) || class.Provisioner != v1alpha1.InertDriver {
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	for _, from := range []client.Reader{r.Client, r.Live} {
		var volumes corev1.PersistentVolumeList
		if err := from.List(ctx, &volumes, client.HasLabels{v1alpha1.InertLabel}, client.UnsafeDisableDeepCopy); err != nil {
			return requeue.OnError(fmt.Errorf("listing the inert volumes: %w", err))
		}
		if slices.ContainsFunc(volumes.Items, func(v corev1.PersistentVolume) bool {
			return v.Annotations[v1alpha1.ClaimClassAnnotation] == class.Name
		}) {
			return reconcile.Result{}, nil
		}
	}
	if err := r.Client.Delete(ctx, class, client.Preconditions{UID: &class.UID}); client.IgnoreNotFound(err) != nil {
		return requeue.OnError(fmt.Errorf("deleting StorageClass %s: %w", class.Name, err))
	}
	return reconcile.Result{}, nil
}

func inert(o client.Object) bool { return o.GetLabels()[v1alpha1.InertLabel] != "" }
