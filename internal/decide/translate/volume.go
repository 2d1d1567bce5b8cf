package translate

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const inertPrefix = "holdfast-volume-"

// InertName returns a name for an inert volume: a PersistentVolume on the hub that has no storage, and only lets a claim there be Bound.
func InertName(unique types.UID) string { return inertPrefix + string(unique) }

// IsInertName reports whether a volume's name is one that InertName gives.
func IsInertName(volume string) bool { return strings.HasPrefix(volume, inertPrefix) }

// VolumeOf returns the volume that a claim names, or "".
func VolumeOf(claim *Object) string { return nested.At[string](claim.Object, "spec", "volumeName") }

// IsBound reports whether a claim's phase is Bound.
func IsBound(claim *Object) bool {
	return nested.At[string](claim.Object, "status", "phase") == string(corev1.ClaimBound)
}

// InertVolume returns the inert volume that a claim on the hub names, with the size, modes and class of the claim's bound copy.
func InertVolume(original, existing *Object) (*corev1.PersistentVolume, error) {
	var claim, there corev1.PersistentVolumeClaim
	from := runtime.DefaultUnstructuredConverter.FromUnstructured
	if err := cmp.Or(from(original.Object, &claim), from(existing.Object, &there)); err != nil {
		return nil, fmt.Errorf("reading the claim and its copy: %w", err)
	}
	size := there.Status.Capacity[corev1.ResourceStorage]
	if size.Sign() <= 0 {
		size = claim.Spec.Resources.Requests[corev1.ResourceStorage]
	}
	// A cluster hub copies the volume's modes into the claim's status, and must arrive at the copy's.
	modes := there.Status.AccessModes
	if len(modes) == 0 {
		modes = claim.Spec.AccessModes
	}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: claim.Spec.VolumeName, Labels: map[string]string{v1alpha1.InertLabel: "true"}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: corev1.ResourceList{corev1.ResourceStorage: size}, AccessModes: modes, VolumeMode: claim.Spec.VolumeMode,
			StorageClassName:              ClassOf(existing),
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimRetain,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: v1alpha1.InertDriver, VolumeHandle: claim.Spec.VolumeName}},
			// Without the UID, another claim could take the volume for good.
			ClaimRef: &corev1.ObjectReference{APIVersion: "v1", Kind: Claims.Name, Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
		},
	}, nil
}

// ClassOf returns the StorageClass that Kubernetes takes a claim to have, or "".
func ClassOf(claim *Object) string {
	return cmp.Or(Annotation(claim, corev1.BetaStorageClassAnnotation), nested.At[string](claim.Object, "spec", "storageClassName"))
}

// InertClass returns a class that provisions nothing. A cluster lets a claim grow only if its class is there and allows it.
func InertClass(name string) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:  metav1.ObjectMeta{Name: name, Labels: map[string]string{v1alpha1.InertLabel: "true"}},
		Provisioner: v1alpha1.InertDriver, AllowVolumeExpansion: new(true),
	}
}

// DivertClaim keeps a cluster hub from provisioning storage for a new claim, which it never does for one that names its volume.
func DivertClaim(claim *corev1.PersistentVolumeClaim, unique types.UID) {
	if claim.Spec.VolumeName != "" && !IsInertName(claim.Spec.VolumeName) {
		return
	}
	// A claim that is restored or cloned names another claim's inert volume. It also says that it has been bound, for which the hub would mark it Lost.
	claim.Spec.VolumeName = InertName(unique)
	delete(claim.Annotations, "pv.kubernetes.io/bind-completed")

	written := &Object{}
	written.SetManagedFields(claim.ManagedFields)
	_, legacy := claim.Annotations[corev1.BetaStorageClassAnnotation]
	if !legacy && (claim.Spec.StorageClassName == nil || !setByUser(written, "f:spec", "f:storageClassName")) {
		claim.Spec.StorageClassName = new(v1alpha1.TargetDefaultClass)
	}
}

// IsInertVolume reports whether a volume is one of Holdfast's. The label is not enough: a user may have made a real volume from an inert one's manifest.
func IsInertVolume(volume *corev1.PersistentVolume) bool {
	return volume.Labels[v1alpha1.InertLabel] != "" && volume.Spec.CSI != nil && volume.Spec.CSI.Driver == v1alpha1.InertDriver
}
