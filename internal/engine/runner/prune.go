package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// prune carries out a user's request to delete the orphans that they were shown.
func (r *Runner) prune(ctx context.Context) error {
	if r.Target().Annotations[v1alpha1.PruneAnnotation] == "" {
		return nil
	}
	if !r.cachesSettled() {
		return errAgain
	}
	target, hub, err := r.hubState(ctx)
	verdict := retention.Decide(retention.Facts{Hub: hub, Copy: retention.CopyPruned})
	if verdict.Action() != retention.Delete {
		return cmp.Or(err, errAgain)
	}
	request := target.Annotations[v1alpha1.PruneAnnotation]
	if request == "" {
		return nil
	}

	// The request is used up first, so that it can never apply to a later list.
	orphans := r.listOrphans()
	spent := target.DeepCopy()
	delete(spent.Annotations, v1alpha1.PruneAnnotation)
	if err := r.source.Cache.Patch(ctx, spent, client.MergeFromWithOptions(target, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("taking the prune request: %w", err)
	}
	if request != orphans.Digest() {
		r.source.Events.Eventf(target, nil, corev1.EventTypeWarning, v1alpha1.ReasonPruneRefused, "Prune",
			"The orphans have changed since they were listed, so none was deleted. Run the prune again.")
		return nil
	}
	if err := r.pruneAll(ctx, verdict, orphans.Sample); err != nil {
		r.source.Events.Eventf(target, nil, corev1.EventTypeWarning, v1alpha1.ReasonPruneFailed, "Prune", "%s", describe(err))
	}
	return nil
}

func (r *Runner) pruneAll(ctx context.Context, verdict retention.Verdict, orphans []v1alpha1.Orphan) error {
	var errs []error
	emptied := map[string]bool{}
	for _, orphan := range orphans {
		l := r.laneOf(orphan.GroupResource)
		if l == nil {
			continue
		}
		resource := l.kind.GroupVersionResource
		o, err := r.cluster.get(ctx, resource, orphan.Namespace, orphan.Name)
		if o != nil && o.GetUID() == orphan.UID && translate.OrphanReason(o) != "" {
			err = r.delete(ctx, verdict, resource, o)
			emptied[orphan.Namespace] = true
		}
		errs = append(errs, err)
	}
	for name := range emptied {
		if namespace, ours := r.surroundings.hubNamespace(name); ours && r.binding(namespace) == nil {
			errs = append(errs, r.removeNamespace(ctx, verdict, name))
		}
	}
	return errors.Join(errs...)
}
