package controllers

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// ofIncarnation leaves out the Assignments that linger for an earlier namespace of the same name.
func ofIncarnation(ns *corev1.Namespace, assignments []v1alpha1.Assignment) []v1alpha1.Assignment {
	return slices.DeleteFunc(assignments, func(a v1alpha1.Assignment) bool {
		return a.NamespaceTombstone() != nil && a.NamespaceTombstone().UID != ns.UID
	})
}

// awaitedTargets returns the target of each Assignment. In a removal it returns none: no target is to follow.
func (h hub) awaitedTargets(ctx context.Context, ns *corev1.Namespace, assignments []v1alpha1.Assignment) ([]*v1alpha1.SyncTarget, error) {
	if len(assignments) == 0 {
		return nil, nil
	}
	tree, err := h.Workspaces.Tree(ctx, h.Live)
	if ignoreGone(err) != nil {
		return nil, err
	}
	var homes []string
	if tree.ByHome(ns.Name) != nil {
		homes = append(homes, ns.Name)
	}
	targets := make([]*v1alpha1.SyncTarget, len(assignments))
	for i := range assignments {
		homes = append(homes, assignments[i].Namespace)
		if targets[i], err = targetOf(ctx, h.Live, tree, &assignments[i]); err != nil {
			return nil, fmt.Errorf("reading SyncTarget %s: %w", assignments[i].Spec.TargetRef, err)
		}
	}
	if removing, err := h.Removal.UnderWay(ctx, homes...); err != nil || removing {
		return nil, err
	}
	return targets, nil
}

// targetOf reads the SyncTarget of an Assignment. It returns nil if there is none.
func targetOf(ctx context.Context, from client.Reader, tree workspace.Tree, a *v1alpha1.Assignment) (*v1alpha1.SyncTarget, error) {
	w := tree.ByPath(a.Spec.TargetRef.Workspace)
	if w == nil {
		return nil, nil
	}
	var target v1alpha1.SyncTarget
	if err := from.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: a.Spec.TargetRef.Name}, &target); err != nil {
		return nil, ignoreGone(err)
	}
	return &target, nil
}

// placing selects a namespace's Assignments: by an index in the cache, and by a field on the hub itself.
func (h hub) placing(from client.Reader, namespace string) client.MatchingFields {
	if from == h.Live {
		return client.MatchingFields{v1alpha1.AssignmentNamespaceField: namespace}
	}
	return client.MatchingFields{lookup.ByNamespace: namespace}
}
