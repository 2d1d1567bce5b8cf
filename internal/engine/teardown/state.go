package teardown

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Inspector reads, live, what a namespace on the target holds.
type Inspector struct {
	Target *target.Target
	// Inventory says which kinds are synced.
	Inventory *inventory.Inventory
}

// HoldsState reports whether a namespace has a claim of its own or a stateful copy. It looks at every
// resource that the target serves: a copy is still there after its kind has stopped being synced.
func (i Inspector) HoldsState(ctx context.Context, targetNamespace string) (bool, error) {
	claims, err := i.Target.List(ctx, translate.Claims.GroupVersionResource, targetNamespace, "")
	if err != nil {
		return false, err
	}
	for n := range claims {
		if claims[n].GetDeletionTimestamp() == nil && i.Inventory.IsState(&claims[n]) {
			return true, nil
		}
	}
	resources, err := i.namespacedResources(ctx)
	if len(resources) == 0 {
		return false, err
	}
	for _, c := range i.Inventory.All() {
		resources[c.Kind.GroupVersionResource] = c.Kind.Name
	}
	found, err := search(ctx, resources, func(ctx context.Context, resource schema.GroupVersionResource) (string, error) {
		return i.statefulCopy(ctx, resource, targetNamespace)
	})
	return found != "", err
}

// syncs reports whether a resource is sent to the target, and the target takes it.
func (i Inspector) syncs(resource v1alpha1.GroupResource) bool {
	c := i.Inventory.OfResource(resource)
	return c != nil && !c.Unserved()
}

// statefulCopy names one, or returns "".
func (i Inspector) statefulCopy(ctx context.Context, resource schema.GroupVersionResource, targetNamespace string) (string, error) {
	list, err := i.Target.Metadata().Resource(resource).Namespace(targetNamespace).List(ctx, metav1.ListOptions{LabelSelector: i.Target.Selector()})
	// The target may refuse to list a resource that is not synced. The hub's originals then have to tell whether it holds state.
	_, refused := errors.AsType[*apierrors.StatusError](err)
	if apierrors.IsNotFound(err) || (refused && !i.syncs(v1alpha1.GroupResource(resource.GroupResource()))) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	for _, item := range list.Items {
		o := &translate.Object{}
		o.SetName(item.Name)
		o.SetLabels(item.Labels)
		o.SetAnnotations(item.Annotations)
		if origin, ours := i.Target.Owner.OriginOf(o); ours && origin.Stateful && item.DeletionTimestamp == nil {
			return item.Name, nil
		}
	}
	return "", nil
}

// MountedSecrets returns the Secrets that the copies in a namespace refer to, counting orphans and kinds that are no longer synced.
func (i Inspector) MountedSecrets(ctx context.Context, targetNamespace string) ([]string, error) {
	kinds := slices.Clone(translate.Kinds)
	for _, c := range i.Inventory.All() {
		if !slices.Contains(kinds, c.Kind) {
			kinds = append(kinds, c.Kind)
		}
	}
	var names []string
	for _, kind := range slices.DeleteFunc(kinds, func(k *translate.Kind) bool { return !k.HasPodTemplate() }) {
		found, err := i.copiesIn(ctx, kind, targetNamespace)
		if apierrors.IsNotFound(err) || (apierrors.IsForbidden(err) && !i.syncs(kind.Ref())) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, o := range found {
			if o.GetDeletionTimestamp() == nil {
				names = append(names, kind.SecretNames(o)...)
			}
		}
	}
	return names, nil
}

// hasOrphans reports whether orphans are left in a namespace. It fails with queue.ErrAgain if any other copy is.
func (i Inspector) hasOrphans(ctx context.Context, targetNamespace string) (bool, error) {
	orphans := false
	for _, c := range i.Inventory.All() {
		if c.Unserved() {
			continue
		}
		found, err := i.copiesIn(ctx, c.Kind, targetNamespace)
		if err != nil {
			return false, err
		}
		for _, o := range found {
			if orphans = true; translate.OrphanReason(o) == "" {
				return false, queue.ErrAgain
			}
		}
	}
	return orphans, nil
}

func (i Inspector) copiesIn(ctx context.Context, kind *translate.Kind, targetNamespace string) ([]*translate.Object, error) {
	labelled, err := i.Target.List(ctx, kind.GroupVersionResource, targetNamespace, i.Target.Selector())
	var found []*translate.Object
	for n := range labelled {
		if _, ours := i.Target.Owner.OriginOf(&labelled[n]); ours {
			found = append(found, &labelled[n])
		}
	}
	return found, err
}
