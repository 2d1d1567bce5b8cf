package teardown

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/staterecord"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Pruner carries out a user's request to delete the orphans that they were shown.
// The request is an annotation that holds the digest of that list. It is on the SyncTarget, or on a guest's own list.
type Pruner struct {
	Hub *Hub
	// Requests is how the hub is written.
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
	return p.carryOut(ctx, syncTarget, p.Orphans.List())
}

// carryOut takes the request on a hub object that was read live, if it has one. The hub must have been found normal.
func (p Pruner) carryOut(ctx context.Context, holder client.Object, listed v1alpha1.Orphans) error {
	request := holder.GetAnnotations()[v1alpha1.PruneAnnotation]
	if request == "" {
		return nil
	}
	// The request is used up first, so that it can never apply to a later list.
	spent := holder.DeepCopyObject().(client.Object)
	delete(spent.GetAnnotations(), v1alpha1.PruneAnnotation)
	if err := p.Requests.Patch(ctx, spent, client.MergeFromWithOptions(holder, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("taking the prune request: %w", err)
	}
	orphans, seen := listed.Requested(request)
	if !seen {
		p.Events.Eventf(holder, nil, corev1.EventTypeWarning, v1alpha1.ReasonPruneRefused, "Prune",
			"The orphans have changed since they were listed, so none was deleted. Run the prune again.")
		return nil
	}
	if err := p.removeAll(ctx, retention.Facts{Hub: retention.HubNormal, Copy: retention.CopyPruned}, orphans); err != nil {
		p.Events.Eventf(holder, nil, corev1.EventTypeWarning, v1alpha1.ReasonPruneFailed, "Prune", "%s", target.Describe(err))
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
		if l, ours := p.Inventory.Locator(name); ours && !p.Orphans.inUse(name, l) {
			errs = append(errs, p.forgetState(ctx, name, l), p.Cleaner.removeNamespace(ctx, grounds, name))
		}
	}
	return errors.Join(errs...)
}

// forgetState takes the target out of a hub namespace's record, if a prune has left none of its state there.
func (p Pruner) forgetState(ctx context.Context, targetNamespace string, l translate.Locator) error {
	if holds, err := p.Cleaner.Inspector.HoldsState(ctx, targetNamespace); holds || err != nil {
		return err
	}
	tree, err := p.Hub.Workspaces.Tree(ctx, p.Hub.Cache)
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		ns := &corev1.Namespace{}
		if err := p.Hub.Live.Get(ctx, client.ObjectKey{Name: l.Namespace}, ns); err != nil {
			return client.IgnoreNotFound(err)
		}
		record, _ := staterecord.Of(ns)
		if w := tree.Of(ns); !slices.Contains(record, p.Target.Ref) || (!l.StandsFor(ns.UID) && (w == nil || w.Spec.Path != l.Holder())) {
			return nil
		}
		patch := client.MergeFromWithOptions(ns.DeepCopy(), client.MergeFromWithOptimisticLock{})
		record.Without(p.Target.Ref).Write(&ns.ObjectMeta)
		return p.Requests.Patch(ctx, ns, patch)
	})
}
