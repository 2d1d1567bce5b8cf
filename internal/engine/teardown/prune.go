package teardown

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Pruner carries out a user's request to delete the orphans that they were shown.
// The request is an annotation on the SyncTarget, which holds the digest of that list.
type Pruner struct {
	Hub *Hub
	// Requests is how the annotation is removed.
	Requests  client.Writer
	Target    *target.Target
	Inventory *inventory.Inventory
	Orphans   *Orphans
	Cleaner   Cleaner
	Events    events.EventRecorder
}

// Requested reports whether the SyncTarget, as last seen, holds a request.
func (p Pruner) Requested() bool {
	return p.Target.SyncTarget().Annotations[v1alpha1.PruneAnnotation] != ""
}

// Prune carries out the request, if there is one. It returns an error only while the request is still to be taken.
func (p Pruner) Prune(ctx context.Context) error {
	if !p.Requested() {
		return nil
	}
	if !p.Inventory.Namespaces.Synced() || !p.Inventory.Settled() {
		return queue.ErrAgain
	}
	syncTarget, state, err := p.Hub.state(ctx)
	if state != retention.HubNormal {
		return cmp.Or(err, queue.ErrAgain)
	}
	request := syncTarget.Annotations[v1alpha1.PruneAnnotation]
	if request == "" {
		return nil
	}

	// The request is used up first, so that it can never apply to a later list.
	orphans := p.Orphans.List()
	spent := syncTarget.DeepCopy()
	delete(spent.Annotations, v1alpha1.PruneAnnotation)
	if err := p.Requests.Patch(ctx, spent, client.MergeFromWithOptions(syncTarget, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("taking the prune request: %w", err)
	}
	if request != orphans.Digest() {
		p.Events.Eventf(syncTarget, nil, corev1.EventTypeWarning, v1alpha1.ReasonPruneRefused, "Prune",
			"The orphans have changed since they were listed, so none was deleted. Run the prune again.")
		return nil
	}
	if err := p.removeAll(ctx, retention.Facts{Hub: state, Copy: retention.CopyPruned}, orphans.Sample); err != nil {
		p.Events.Eventf(syncTarget, nil, corev1.EventTypeWarning, v1alpha1.ReasonPruneFailed, "Prune", "%s", target.Describe(err))
	}
	return nil
}

// removeAll deletes those that a live read still shows as orphans, and then the namespaces that this leaves vacant.
func (p Pruner) removeAll(ctx context.Context, grounds retention.Facts, orphans []v1alpha1.Orphan) error {
	var errs []error
	emptied := map[string]bool{}
	for _, orphan := range orphans {
		synced := p.Inventory.OfResource(orphan.GroupResource)
		if synced == nil {
			continue
		}
		resource := synced.Kind.GroupVersionResource
		o, err := p.Target.Get(ctx, resource, orphan.Namespace, orphan.Name)
		if o != nil && o.GetUID() == orphan.UID && translate.OrphanReason(o) != "" {
			err = p.Cleaner.remove(ctx, grounds, resource, o)
			emptied[orphan.Namespace] = true
		}
		errs = append(errs, err)
	}
	for name := range emptied {
		if namespace, ours := p.Inventory.HubNamespace(name); ours && !p.Orphans.Assigned(namespace) {
			errs = append(errs, p.Cleaner.removeNamespace(ctx, grounds, name))
		}
	}
	return errors.Join(errs...)
}
