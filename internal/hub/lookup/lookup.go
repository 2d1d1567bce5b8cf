// Package lookup finds objects on the hub: through the indexes
// of the operator's cache, or live where the answer is evidence.
package lookup

import (
	"context"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// The indexes that Index adds to the cache.
const (
	// ByNamespace finds the Assignments of a hub namespace, and the Workspace whose home it is.
	// For Assignments it is also a field selector, so that one query serves the cache and a live read.
	ByNamespace = v1alpha1.AssignmentNamespaceField
	// ByTarget finds the Assignments of a v1alpha1.TargetReference's string.
	ByTarget = "target"
	// ByCluster finds the SyncTargets that are recorded as standing for a cluster. It is also a field selector, for a live read.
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

// SchemaMetadata returns an empty APIResourceSchema's metadata. That is all
// that is cached of them: they are large, and named for their content.
func SchemaMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "APIResourceSchema"}}
}

// CRDMetadata returns an empty CustomResourceDefinition's metadata, which is all that is cached of them.
func CRDMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"}}
}

// IgnoreGone returns nil for the error that an object, or its whole kind, does not exist.
// Holdfast's own kinds go while it is being removed from the hub.
func IgnoreGone(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
