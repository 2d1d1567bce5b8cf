package controllers

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
)

// hub is how every reconciler reads and writes. Its Client reads from the cache.
type hub struct {
	client.Client
	*runner.Source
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

func (h hub) addFinalizer(ctx context.Context, o client.Object) error {
	return h.changeFinalizer(ctx, o, controllerutil.AddFinalizer)
}

func (h hub) removeFinalizer(ctx context.Context, o client.Object) error {
	return h.changeFinalizer(ctx, o, controllerutil.RemoveFinalizer)
}

func (h hub) changeFinalizer(ctx context.Context, o client.Object, change func(client.Object, string) bool) error {
	patch := client.MergeFromWithOptions(o.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
	if !change(o, v1alpha1.SyncFinalizer) {
		return nil
	}
	if err := h.Patch(ctx, o, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the finalizers of %s: %w", o.GetName(), err)
	}
	return nil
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
