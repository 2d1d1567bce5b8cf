// Package lookup finds Holdfast's own objects on the hub: through the indexes
// of the operator's cache, or live where the answer is evidence.
package lookup

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// The indexes that Index adds to the cache.
const (
	// ByNamespace finds the Assignments of a hub namespace, and the Workspace whose home it is.
	ByNamespace = "namespace"
	// ByTarget finds the Assignments of a v1alpha1.TargetReference's string.
	ByTarget = "target"
	// ByCluster finds the SyncTargets that are tied to a cluster. It is also a field selector, for a live read.
	ByCluster = "status.clusterID"

	byNamespaceAndTarget = "namespaceAndTarget"
)

func namespaceAndTarget(namespace string, target v1alpha1.TargetReference) string {
	return namespace + " " + target.String()
}

// Index adds the indexes that runners and controllers read through.
func Index(ctx context.Context, indexer client.FieldIndexer) error {
	for name, key := range map[string]func(v1alpha1.AssignmentSpec) string{
		ByNamespace:          func(s v1alpha1.AssignmentSpec) string { return s.Namespace },
		ByTarget:             func(s v1alpha1.AssignmentSpec) string { return s.TargetRef.String() },
		byNamespaceAndTarget: func(s v1alpha1.AssignmentSpec) string { return namespaceAndTarget(s.Namespace, s.TargetRef) },
	} {
		if err := indexer.IndexField(ctx, &v1alpha1.Assignment{}, name, func(o client.Object) []string {
			return []string{key(o.(*v1alpha1.Assignment).Spec)}
		}); err != nil {
			return fmt.Errorf("indexing Assignments: %w", err)
		}
	}
	if err := indexer.IndexField(ctx, &v1alpha1.SyncTarget{}, ByCluster, func(o client.Object) []string {
		return []string{string(o.(*v1alpha1.SyncTarget).Status.ClusterID)}
	}); err != nil {
		return fmt.Errorf("indexing SyncTargets: %w", err)
	}
	return indexer.IndexField(ctx, &v1alpha1.Workspace{}, ByNamespace, func(o client.Object) []string {
		return []string{o.(*v1alpha1.Workspace).Spec.Namespace}
	})
}

// AssignmentsOn returns the cached Assignments of a hub namespace on one target.
func AssignmentsOn(ctx context.Context, cache client.Reader, namespace string, target v1alpha1.TargetReference) ([]v1alpha1.Assignment, error) {
	var list v1alpha1.AssignmentList
	if err := cache.List(ctx, &list, client.MatchingFields{byNamespaceAndTarget: namespaceAndTarget(namespace, target)}); err != nil {
		return nil, fmt.Errorf("reading the Assignment of %s: %w", namespace, err)
	}
	return list.Items, nil
}

// LiveAssignments reads the Assignments of a hub namespace, in every workspace. The reader must not be a cache.
func LiveAssignments(ctx context.Context, live client.Reader, namespace string) ([]v1alpha1.Assignment, error) {
	var list v1alpha1.AssignmentList
	if err := live.List(ctx, &list, client.MatchingFields{v1alpha1.AssignmentNamespaceField: namespace}); err != nil {
		return nil, fmt.Errorf("listing the Assignments of %s: %w", namespace, err)
	}
	return list.Items, nil
}

// SchemaMetadata returns an empty APIResourceSchema's metadata. That is all
// that is cached of them: they are large, and named for their content.
func SchemaMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "APIResourceSchema"}}
}
