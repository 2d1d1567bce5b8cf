package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// volumeProtection holds a volume for as long as a claim is bound to it. An inert one has no data to protect.
const volumeProtection = "kubernetes.io/pv-protection"

var (
	volumeKind = corev1.SchemeGroupVersion.WithKind("PersistentVolume")
	classKind  = storagev1.SchemeGroupVersion.WithKind("StorageClass")
)

// removeMirrorsAndInert deletes the mirrors, and the inert volumes and StorageClasses.
// They only represent objects on a target, and nothing would update them any more.
func (u *uninstaller) removeMirrorsAndInert(ctx context.Context, namespaced []schema.GroupVersionKind) error {
	var errs []error
	sweep := func(kind schema.GroupVersionKind, label, what string, is func(*metav1.PartialObjectMetadata) bool) {
		deleted, err := u.each(ctx, kind, func(o *metav1.PartialObjectMetadata) (bool, error) {
			if !is(o) {
				return false, nil
			}
			return true, u.removeAtOnce(ctx, kind, o)
		}, client.HasLabels{label})
		if errs = append(errs, err); deleted > 0 {
			u.changed = true
			u.out.Say("Deleted %d %s of kind %s.", deleted, what, kind.GroupKind())
		}
	}
	for _, kind := range namespaced {
		sweep(kind, v1alpha1.MirrorLabel, "mirror(s)", func(o *metav1.PartialObjectMetadata) bool {
			_, isMirror := translate.MirrorOf(o)
			// To a later operator, deleting a claim's mirror that still has the finalizer would be a request to delete the claim.
			return isMirror && !slices.Contains(o.Finalizers, v1alpha1.SyncFinalizer)
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	read := func(o *metav1.PartialObjectMetadata, whole client.Object) bool {
		err := u.hub.Get(ctx, client.ObjectKeyFromObject(o), whole)
		errs = append(errs, client.IgnoreNotFound(err))
		return err == nil
	}
	const inert = "inert object(s)"
	sweep(volumeKind, v1alpha1.InertLabel, inert, func(o *metav1.PartialObjectMetadata) bool {
		var volume corev1.PersistentVolume
		return read(o, &volume) && translate.IsInertVolume(&volume)
	})
	sweep(classKind, v1alpha1.InertLabel, inert, func(o *metav1.PartialObjectMetadata) bool {
		var class storagev1.StorageClass
		return read(o, &class) && class.Provisioner == v1alpha1.InertDriver
	})
	return errors.Join(errs...)
}

func (u *uninstaller) removeAtOnce(ctx context.Context, kind schema.GroupVersionKind, o *metav1.PartialObjectMetadata) error {
	o.SetGroupVersionKind(kind)
	// By default a Job would wait for the garbage collector to release its Pods.
	err := u.hub.Delete(ctx, o, client.Preconditions{UID: &o.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if err == nil && kind == volumeKind {
		// This comes after the delete, because the hub puts the finalizer back on any other volume.
		err = u.release(ctx, kind, client.ObjectKeyFromObject(o), volumeProtection)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s %s: %w", kind.Kind, client.ObjectKeyFromObject(o), err)
	}
	return nil
}
