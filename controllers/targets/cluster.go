package targets

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// tie records the cluster that answered, unless another SyncTarget of the workspace has it.
func (r *RunnerReconciler) tie(ctx context.Context, target *v1alpha1.SyncTarget, seen *targetObservation) error {
	r.tying.Lock()
	defer r.tying.Unlock()
	for _, from := range []client.Reader{r.Client, r.Live} {
		if taken, err := clusterTaken(ctx, from, target, seen); taken || err != nil {
			return err
		}
	}
	target.Status.ClusterID = seen.Answered
	return client.IgnoreNotFound(r.Client.Status().Update(ctx, target))
}

// untie clears the cluster of the younger of two SyncTargets that two replicas have tied to one cluster at the same moment.
func (r *RunnerReconciler) untie(ctx context.Context, target *v1alpha1.SyncTarget) error {
	if target.Status.ClusterID == "" {
		return nil
	}
	var tied v1alpha1.SyncTargetList
	ofCluster := client.MatchingFields{lookup.ByCluster: string(target.Status.ClusterID)}
	if err := r.Client.List(ctx, &tied, client.InNamespace(target.Namespace), ofCluster, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing SyncTargets: %w", err)
	}
	if !hasOlder(tied.Items, target) {
		return nil
	}
	target.Status.ClusterID = ""
	return client.IgnoreNotFound(r.Client.Status().Update(ctx, target))
}

// hasOlder reports whether any of a namespace's targets was created before target. Names settle a draw, so that all replicas agree.
func hasOlder(targets []v1alpha1.SyncTarget, target *v1alpha1.SyncTarget) bool {
	return slices.ContainsFunc(targets, func(other v1alpha1.SyncTarget) bool {
		return other.Name != target.Name && cmp.Or(other.CreationTimestamp.Compare(target.CreationTimestamp.Time), cmp.Compare(other.Name, target.Name)) < 0
	})
}

// clusterTaken reports whether another SyncTarget is tied to the cluster that answered. If so, it sets seen.Problem.
func clusterTaken(ctx context.Context, from client.Reader, target *v1alpha1.SyncTarget, seen *targetObservation) (bool, error) {
	var others v1alpha1.SyncTargetList
	if err := from.List(ctx, &others, client.InNamespace(target.Namespace), client.MatchingFields{lookup.ByCluster: string(seen.Answered)}); err != nil {
		return false, fmt.Errorf("listing SyncTargets: %w", err)
	}
	for i := range others.Items {
		if other := &others.Items[i]; other.Name != target.Name && other.Status.ClusterID == seen.Answered {
			seen.Problem = runner.Problem{
				Reason: v1alpha1.ReasonDuplicateTarget,
				Message: fmt.Sprintf("SyncTarget %s already stands for this cluster. Delete one of the two, unless this one is for another cluster. %s",
					other.Name, credentialAdvice(target).Redirect),
			}
			return true, nil
		}
	}
	return false, nil
}
