package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// keepCopies writes a LeaveRunning tombstone for each Pod on a virtual Node, before the
// uninstall deletes it. An operator that is started later then makes an orphan of the
// Pod's copy. Otherwise it would conclude that a user deleted the Pod, and delete the copy.
func (u *uninstaller) keepCopies(ctx context.Context) error {
	var assignments v1alpha1.AssignmentList
	if err := u.hub.List(ctx, &assignments); apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil // Any later Assignment is newer than the copies, and so makes orphans of them.
	} else if err != nil {
		return fmt.Errorf("listing Assignments: %w", err)
	}
	var errs []error
	for i := range assignments.Items {
		a := &assignments.Items[i]
		if err := u.keepCopiesOf(ctx, a); client.IgnoreNotFound(err) != nil {
			errs = append(errs, fmt.Errorf("recording in Assignment %s that its Pods' copies stay: %w", client.ObjectKeyFromObject(a), err))
		}
	}
	return errors.Join(errs...)
}

func (u *uninstaller) keepCopiesOf(ctx context.Context, a *v1alpha1.Assignment) error {
	var pods metav1.PartialObjectMetadataList
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	if err := u.hub.List(ctx, &pods, client.InNamespace(a.Spec.Namespace), client.MatchingFields{"spec.nodeName": translate.NodeName(a.Spec.TargetRef)}); err != nil {
		return err
	}
	before := a.DeepCopy()
	for i := range pods.Items {
		pod := &pods.Items[i]
		recorded := slices.ContainsFunc(before.Spec.Tombstones, func(t v1alpha1.Tombstone) bool { return t.UID == pod.UID })
		if !recorded && pod.Annotations[v1alpha1.RunOnAnnotation] != "" {
			a.Spec.Tombstones = append(a.Spec.Tombstones, v1alpha1.Tombstone{
				GroupResource: translate.Pods.Ref(), Name: pod.Name, UID: pod.UID, DeletedAt: metav1.Now(), LeaveRunning: true,
			})
		}
	}
	switch count := len(a.Spec.Tombstones); {
	case count == len(before.Spec.Tombstones):
		return nil
	case count >= v1alpha1.MaxTombstones:
		// The list is full, as its last place is reserved for the namespace's tombstone. Deleting the
		// Assignment has the same effect: under a new one, a copy without an original becomes an orphan.
		return u.hub.Delete(ctx, a, client.Preconditions{UID: &a.UID})
	}
	return u.hub.Patch(ctx, a, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
