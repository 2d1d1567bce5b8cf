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

// liveHub reads the hub without a cache, which could be behind.
type liveHub struct{ reader client.Reader }

// explain looks for a cause, other than a user, of the deletion of a mirror: an owner, a Node or a namespace
// that is going. Who sent the delete would not tell, since controllers may share a user's name. The causes
// can be read afterwards because each is written before the deletion, and none is ever undone.
func (h liveHub) explain(ctx context.Context, r *record) (retention.MirrorFacts, error) {
	facts := retention.MirrorFacts{Deleted: r.GetDeletionTimestamp() != nil, Retired: r.mark.Retired, Disrupted: r.kind == mirror.Pods && translate.Pods.Taken(r.Object)}
	for _, owner := range r.GetOwnerReferences() {
		uid, err := h.standing(ctx, schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), r.GetNamespace(), owner.Name)
		if err != nil {
			return retention.MirrorFacts{}, err
		}
		facts.OwnerGoing = facts.OwnerGoing || uid != owner.UID
	}
	// The hub's pod garbage collector deletes the Pods of a missing Node, and sets DisruptionTarget only on those that have not finished.
	if r.kind == mirror.Pods && mirror.Finished(r.Object) {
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

// standing returns the UID of a hub object, or "" if it is gone or being deleted.
func (h liveHub) standing(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (types.UID, error) {
	o := &metav1.PartialObjectMetadata{}
	o.SetGroupVersionKind(kind)
	switch err := h.reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, o); {
	case apierrors.IsNotFound(err) || meta.IsNoMatchError(err) || (err == nil && o.DeletionTimestamp != nil):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("reading %s %s on the hub: %w", kind.Kind, name, err)
	}
	return o.UID, nil
}
