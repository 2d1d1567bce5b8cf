package runner

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// +kubebuilder:rbac:groups="",resources=persistentvolumes,verbs=create
// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=create

// showVolume gives a claim whose copy is bound an inert volume, and reports whether the copy's status may follow.
//
// A cluster hub works a claim's phase out for itself, from its volume. There the
// status follows only where the two agree, or each side would undo the other for ever.
func (s *step) showVolume(ctx context.Context) (bool, error) {
	cluster, bound := s.source.HubKind == workspace.ClusterHub, translate.IsBound(s.existing)
	if s.original.GetDeletionTimestamp() != nil {
		return !cluster, nil
	}
	// On a cluster hub, a claim that is older than its namespace's place in a workspace is still open to provisioners.
	if translate.VolumeOf(s.original) == "" && (bound || cluster) {
		if err := s.writeOriginal(s.source.Originals.NameVolume(ctx, s.original, translate.InertName(s.original.GetUID()))); err != nil {
			return false, err
		}
	}
	if !bound || !translate.IsInertName(translate.VolumeOf(s.original)) {
		return !cluster, nil
	}

	want, err := translate.InertVolume(s.original, s.existing)
	if err != nil {
		return false, err
	}
	class := translate.ClassOf(s.original)
	if cluster && class != "" {
		want.Annotations = map[string]string{v1alpha1.ClaimClassAnnotation: class}
	}
	ours, err := s.ensureVolume(ctx, want)
	if err != nil {
		return false, fmt.Errorf("writing PersistentVolume %s on the hub: %w", want.Name, err)
	}
	if ours && want.Annotations != nil {
		err = s.ensureClass(ctx, class)
	}
	return err == nil && (ours || !cluster), err
}

// ensureVolume reports false if the name is taken by a volume that is not this claim's.
func (s *step) ensureVolume(ctx context.Context, want *corev1.PersistentVolume) (bool, error) {
	hub, volume := client.WithFieldOwner(s.source.Cache, translate.FieldManager), &corev1.PersistentVolume{}
	err := hub.Get(ctx, client.ObjectKeyFromObject(want), volume)
	if apierrors.IsNotFound(err) {
		err = s.source.Live.Get(ctx, client.ObjectKeyFromObject(want), volume)
	}
	if apierrors.IsNotFound(err) {
		if volume, err = want.DeepCopy(), s.budget.spendOnStatus(ctx, 0); err == nil {
			err = hub.Create(ctx, volume)
		}
	}
	if err != nil {
		return false, err
	}
	claim := want.Spec.ClaimRef
	if ref := volume.Spec.ClaimRef; !translate.IsInertVolume(volume) || (ref != nil && (ref.Namespace != claim.Namespace || ref.Name != claim.Name)) {
		return false, nil
	}

	before := volume.DeepCopy()
	volume.Spec.Capacity, volume.Spec.AccessModes, volume.Spec.StorageClassName = want.Spec.Capacity, want.Spec.AccessModes, want.Spec.StorageClassName
	if ref := volume.Spec.ClaimRef; ref == nil || ref.UID != claim.UID {
		volume.Spec.ClaimRef = claim
	}
	if !equality.Semantic.DeepEqual(before, volume) {
		if err := s.budget.spendOnStatus(ctx, 0); err != nil {
			return false, err
		}
		if err := hub.Patch(ctx, volume, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return false, againIfGone(err)
		}
	}
	if s.source.HubKind == workspace.ClusterHub || volume.Status.Phase == corev1.VolumeBound {
		return true, nil
	}
	before, volume.Status.Phase = volume.DeepCopy(), corev1.VolumeBound
	return true, againIfGone(hub.Status().Patch(ctx, volume, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})))
}

// ensureClass leaves a class of the hub's own as it is, also one that allows no growth.
func (s *step) ensureClass(ctx context.Context, name string) error {
	err := s.source.Cache.Get(ctx, client.ObjectKey{Name: name}, &storagev1.StorageClass{})
	if apierrors.IsNotFound(err) {
		err = client.IgnoreAlreadyExists(s.source.Cache.Create(ctx, translate.InertClass(name), client.FieldOwner(translate.FieldManager)))
	}
	if err != nil {
		return fmt.Errorf("giving the hub StorageClass %s, without which the claim cannot grow: %w", name, err)
	}
	return nil
}
