package deletions

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
)

// awaitedTargets returns the target of each Assignment. It returns nil while Holdfast is being removed
// from the hub: the deletions that this causes must not reach any target.
func awaitedTargets(
	ctx context.Context, live client.Reader, workspaces lookup.Workspaces, detector removal.Detector,
	ns *corev1.Namespace, assignments []v1alpha1.Assignment,
) ([]*v1alpha1.SyncTarget, error) {
	if len(assignments) == 0 {
		return nil, nil
	}
	tree, err := workspaces.Tree(ctx, live)
	if lookup.IgnoreGone(err) != nil {
		return nil, err
	}
	var homes []string
	if tree.ByHome(ns.Name) != nil {
		homes = append(homes, ns.Name)
	}
	targets := make([]*v1alpha1.SyncTarget, len(assignments))
	for i := range assignments {
		homes = append(homes, assignments[i].Namespace)
		if targets[i], err = lookup.TargetOf(ctx, live, tree, &assignments[i]); err != nil {
			return nil, fmt.Errorf("reading SyncTarget %s: %w", assignments[i].Spec.TargetRef, err)
		}
	}
	if removing, err := detector.UnderWay(ctx, homes...); err != nil || removing {
		return nil, err
	}
	return targets, nil
}
