package originals

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// These writes do to an original what a cluster's controllers have done to its copy, outside its status.

// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=delete

// annotating returns the operations that set annotations, and remove those with an empty value.
func annotating(o *translate.Object, changes map[string]string) (operations []operation) {
	if len(changes) > 0 && o.GetAnnotations() == nil {
		operations = append(operations, operation{"add", "/metadata/annotations", struct{}{}})
	}
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		op := operation{"add", "/metadata/annotations/" + strings.ReplaceAll(key, "/", "~1"), changes[key]}
		if changes[key] == "" {
			op.Op = "remove"
		}
		operations = append(operations, op)
	}
	return operations
}

// SetStatusAndAnnotations is SetStatus, and changes annotations in the same write, in which they raise no generation. An empty one is removed.
func (s *Store) SetStatusAndAnnotations(ctx context.Context, kind *translate.Kind, o *translate.Object, status translate.Status, annotations map[string]string,
) (*translate.Object, error) {
	operations := append([]operation{atVersionOf(o), {"add", "/status", status}}, annotating(o, annotations)...)
	return s.send(ctx, kind, o, types.JSONPatchType, operations, kind.StatusSubresource()...)
}

// Scale sets an original's replicas as an autoscaler does, and returns its new resource version.
func (s *Store) Scale(ctx context.Context, kind *translate.Kind, o *translate.Object, replicas int32) (string, error) {
	scale, err := s.patch(ctx, kind, o, operation{"add", "/spec/replicas", replicas}, "scale")
	if err != nil {
		return "", err
	}
	return scale.GetResourceVersion(), nil
}

// SetAdopter shows on an original that an owner has adopted it, or with nil, that its adopter has let it go.
func (s *Store) SetAdopter(ctx context.Context, kind *translate.Kind, o *translate.Object, owner *metav1.OwnerReference) (*translate.Object, error) {
	return s.send(ctx, kind, o, types.StrategicMergePatchType, json.RawMessage(translate.AdoptionPatch(o, owner)))
}

// DeleteSpent deletes a ReplicaSet, as it was read, that its Deployment has dropped from its history.
func (s *Store) DeleteSpent(ctx context.Context, o *translate.Object) error {
	err := s.resource(translate.ReplicaSets, o.GetNamespace()).Delete(ctx, o.GetName(), metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: new(o.GetUID()), ResourceVersion: new(o.GetResourceVersion())},
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting ReplicaSet %s/%s on the hub: %w", o.GetNamespace(), o.GetName(), err)
	}
	return nil
}
