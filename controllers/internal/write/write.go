// Package write changes an object's status or finalizers on the hub. It sends
// nothing if nothing would change, and an object that has gone is no error.
package write

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Status writes after's status if it differs from before's.
func Status(ctx context.Context, hub client.StatusClient, before, after client.Object) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	if err := hub.Status().Update(ctx, after); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the status of %s: %w", after.GetName(), err)
	}
	return nil
}

// AddFinalizer adds Holdfast's finalizer. It returns a conflict if the object has changed since it was read.
func AddFinalizer(ctx context.Context, hub client.Writer, o client.Object) error {
	return changeFinalizer(ctx, hub, o, controllerutil.AddFinalizer)
}

// RemoveFinalizer removes Holdfast's finalizer. It returns a conflict if the object has changed since it was read.
func RemoveFinalizer(ctx context.Context, hub client.Writer, o client.Object) error {
	return changeFinalizer(ctx, hub, o, controllerutil.RemoveFinalizer)
}

func changeFinalizer(ctx context.Context, hub client.Writer, o client.Object, change func(client.Object, string) bool) error {
	patch := client.MergeFromWithOptions(o.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	if !change(o, v1alpha1.SyncFinalizer) {
		return nil
	}
	if err := hub.Patch(ctx, o, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the finalizers of %s: %w", o.GetName(), err)
	}
	return nil
}
