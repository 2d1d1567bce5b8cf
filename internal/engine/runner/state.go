package runner

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// holdsState reads, live, whether a namespace of the target has a claim of its
// own or a stateful copy. It looks at every resource and not only at the lanes':
// a copy is still there after its kind has stopped being synced.
func (r *Runner) holdsState(ctx context.Context, targetNamespace string) (bool, error) {
	claims, err := r.cluster.list(ctx, translate.Claims.GroupVersionResource, targetNamespace, "")
	if err != nil {
		return false, err
	}
	for i := range claims {
		if claims[i].GetDeletionTimestamp() == nil && r.surroundings.keepsState(&claims[i]) {
			return true, nil
		}
	}

	resources, err := r.cluster.namespacedResources(ctx)
	if len(resources) == 0 {
		return false, err
	}
	for _, l := range r.allLanes() {
		resources[l.kind.GroupVersionResource] = l.kind.Name
	}
	found, err := search(ctx, resources, func(ctx context.Context, resource schema.GroupVersionResource) (string, error) {
		return r.statefulCopy(ctx, resource, targetNamespace)
	})
	return found != "", err
}

// statefulCopy names one, or returns "".
func (r *Runner) statefulCopy(ctx context.Context, resource schema.GroupVersionResource, targetNamespace string) (string, error) {
	copies, err := r.cluster.metadata.Resource(resource).Namespace(targetNamespace).List(ctx, metav1.ListOptions{LabelSelector: r.selector()})
	// What the target does not let us list, or cannot, is left to the hub to know of, unless it has a lane.
	if _, refused := errors.AsType[*apierrors.StatusError](err); apierrors.IsNotFound(err) || (refused && r.laneOf(v1alpha1.GroupResource(resource.GroupResource())) == nil) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	for _, item := range copies.Items {
		o := &translate.Object{}
		o.SetName(item.Name)
		o.SetLabels(item.Labels)
		o.SetAnnotations(item.Annotations)
		if origin, ours := r.conn.Owner.OriginOf(o); ours && origin.Stateful && item.DeletionTimestamp == nil {
			return item.Name, nil
		}
	}
	return "", nil
}

// confirmStateless lets an Assignment stop saying that it holds state, once a live read agrees with the caches.
func (r *Runner) confirmStateless(ctx context.Context, b *binding) error {
	holds := false
	if name := b.view().targetNamespace; name != "" {
		var err error
		if holds, err = r.holdsState(ctx, name); err != nil {
			return err
		}
	}
	if b.stateless.Store(!holds); !holds {
		b.changed()
	} else if b.doubted.Load() {
		r.chores.AddAfter(chore{stateTask, b.namespace}, r.Target().HeartbeatTimeout())
	}
	return nil
}
