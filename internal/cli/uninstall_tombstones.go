package cli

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

// spareCopies records that the Pods on the virtual Nodes go by no user's wish. An operator that
// is started again then makes orphans of their copies, which it would otherwise delete as missing.
func (u *uninstaller) spareCopies(ctx context.Context) error {
	var assignments v1alpha1.AssignmentList
	if err := u.hub.List(ctx, &assignments); apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil // A copy that is older than its Assignment is safe as it is.
	} else if err != nil {
		return fmt.Errorf("listing Assignments: %w", err)
	}
	var errs []error
	for i := range assignments.Items {
		a := &assignments.Items[i]
		if err := u.spareCopiesOf(ctx, a); client.IgnoreNotFound(err) != nil {
			errs = append(errs, fmt.Errorf("recording in Assignment %s that its Pods' copies stay: %w", client.ObjectKeyFromObject(a), err))
		}
	}
	return errors.Join(errs...)
}

func (u *uninstaller) spareCopiesOf(ctx context.Context, a *v1alpha1.Assignment) error {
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
		// The last place is the namespace's own. Under a new Assignment, too, a copy without an original becomes an orphan.
		return u.hub.Delete(ctx, a, client.Preconditions{UID: &a.UID})
	}
	return u.hub.Patch(ctx, a, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
