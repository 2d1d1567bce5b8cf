package translate

import (
	"slices"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// ClaimProtection is the finalizer by which a cluster keeps a deleted claim for as long as a pod names it, even one that has finished.
const ClaimProtection = "kubernetes.io/pvc-protection"

// Unprotected reports whether a claim on the hub was deleted and has lost its ClaimProtection, while the one on the target still waits for its own.
// Tekton, for one, takes that finalizer off, so that a run's claim goes while its finished pods stay.
func Unprotected(onHub, onTarget *Object) bool {
	return onHub.GetDeletionTimestamp() != nil && !slices.Contains(onHub.GetFinalizers(), ClaimProtection) &&
		onTarget.GetDeletionTimestamp() != nil && slices.Contains(onTarget.GetFinalizers(), ClaimProtection)
}

// MayUseClaim reports whether a pod that has not finished names a claim, or would make it from an ephemeral volume.
func MayUseClaim(pod *Object, claim string) bool {
	return !Finished(pod) && slices.ContainsFunc(nested.Items(pod.Object, "spec", "volumes"), func(volume fields) bool {
		return nested.At[string](volume, "persistentVolumeClaim", "claimName") == claim ||
			(volume["ephemeral"] != nil && pod.GetName()+"-"+nested.At[string](volume, "name") == claim)
	})
}
