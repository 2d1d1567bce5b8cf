package mirrors

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// explain looks, live, for what other than a user could have deleted a mirror Pod. The deleter's name would
// not tell: controllers may share a user's. But each cause is written before the deletion, and none is ever undone.
func (h *Hub) explain(ctx context.Context, r *record) (retention.MirrorFacts, error) {
	facts := retention.MirrorFacts{Deleted: r.GetDeletionTimestamp() != nil, Retired: r.mark.Retired, Disrupted: r.kind == mirror.Pods && translate.Pods.Taken(r.Object)}
	for _, owner := range r.GetOwnerReferences() {
		uid, err := h.standing(ctx, schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), r.GetNamespace(), owner.Name)
		if err != nil {
			return retention.MirrorFacts{}, err
		}
		facts.OwnerGoing = facts.OwnerGoing || uid != owner.UID
	}
	// The pod garbage collector takes the Pods of a missing Node, and says so only on those that have not finished.
	if mirror.Finished(r.Object) {
		node, err := h.standing(ctx, corev1.SchemeGroupVersion.WithKind("Node"), "", translate.NodeName(r.mark.TargetRef()))
		if err != nil {
			return retention.MirrorFacts{}, err
		}
		facts.Disrupted = facts.Disrupted || node == ""
	}
	namespace, err := h.standing(ctx, corev1.SchemeGroupVersion.WithKind("Namespace"), "", r.GetNamespace())
	if err != nil {
		return retention.MirrorFacts{}, err
	}
	facts.NamespaceGoing = namespace == ""
	return facts, nil
}

// standing returns the UID of a hub object, or none if it is gone or going.
func (h *Hub) standing(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (types.UID, error) {
	o := &metav1.PartialObjectMetadata{}
	o.SetGroupVersionKind(kind)
	switch err := h.clients.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, o); {
	case apierrors.IsNotFound(err) || meta.IsNoMatchError(err) || (err == nil && o.DeletionTimestamp != nil):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("reading %s %s on the hub: %w", kind.Kind, name, err)
	}
	return o.UID, nil
}
