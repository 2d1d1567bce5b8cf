// Package ingresses takes from a cluster hub's own Ingress controllers the Ingresses that the webhook
// never saw: those that are older than the webhook, or than their namespace's place in a workspace.
// It gives them back when their namespace has left its workspace.
package ingresses

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

var ingresses = translate.Lookup(v1alpha1.GroupResource{Group: "networking.k8s.io", Resource: "ingresses"})

// Reconciler works on one namespace at a time.
type Reconciler struct {
	Client         client.Client
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("ingress").WithOptions(trigger.OnLeader(1)).
		For(&corev1.Namespace{}, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Watches(&v1alpha1.Assignment{}, trigger.AssignedNamespace).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if kind != ingresses || c.New == nil || (c.Old != nil && settled(c.New)) {
				return nil
			}
			return []reconcile.Request{trigger.Request("", c.New.GetNamespace())}
		})).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.AwaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	all := r.Originals.List(ingresses, req.Name)
	if len(all) == 0 {
		return reconcile.Result{}, nil
	}
	var ns corev1.Namespace
	if err := r.Client.Get(ctx, req.NamespacedName, &ns); err != nil {
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	var assignments v1alpha1.AssignmentList
	if err := r.Client.List(ctx, &assignments, client.MatchingFields{lookup.ByNamespace: req.Name}); err != nil {
		return requeue.OnError(err)
	}
	_, inWorkspace := ns.Labels[v1alpha1.WorkspaceLabel]
	onTarget := slices.ContainsFunc(assignments.Items, hasLeftHub)
	var errs []error
	for _, ingress := range all {
		switch {
		case inWorkspace && onTarget && !settled(ingress):
			errs = append(errs, r.divert(ctx, ingress.DeepCopy()))
		// While an Assignment lasts, its target may serve the Ingress, and the hub's controller would replace that address.
		case !inWorkspace && len(assignments.Items) == 0 && translate.IngressDiverted(ingress):
			errs = append(errs, r.restore(ctx, ingress.DeepCopy()))
		}
	}
	return requeue.OnError(errors.Join(errs...))
}

func settled(ingress *translate.Object) bool {
	return translate.IngressDiverted(ingress) || translate.Detached(ingress) || ingress.GetDeletionTimestamp() != nil
}

// hasLeftHub reports whether a namespace runs on its target alone. While Pods still run on the hub, the hub's own Ingress controller may be serving them.
func hasLeftHub(a v1alpha1.Assignment) bool {
	return a.Spec.Primary && !a.Ending() && a.Status.Serving != nil && meta.FindStatusCondition(a.Status.Conditions, v1alpha1.ConditionPodsOnHub) == nil
}

// divert adds only the annotation, at which the webhook changes the class. If the patch itself changed that,
// the operator would become the field's manager, and the user's next server-side apply would meet a conflict.
func (r *Reconciler) divert(ctx context.Context, ingress *translate.Object) error {
	// With the cached version as a precondition, the patch cannot overwrite a record that the webhook has made since.
	patch := client.MergeFromWithOptions(ingress.DeepCopy(), client.MergeFromWithOptimisticLock{})
	annotations := map[string]string{v1alpha1.IngressClassAnnotation: "{}"}
	maps.Copy(annotations, ingress.GetAnnotations())
	ingress.SetAnnotations(annotations)
	if err := r.Client.Patch(ctx, ingress, patch, client.FieldOwner(translate.FieldManager)); err != nil {
		return client.IgnoreNotFound(fmt.Errorf("changing the class of Ingress %s: %w", client.ObjectKeyFromObject(ingress), err))
	}
	if !settled(ingress) {
		return fmt.Errorf("the hub did not call the webhook that changes the class of Ingress %s", client.ObjectKeyFromObject(ingress))
	}
	return nil
}

// restore changes the class itself, since the webhook is not called outside a workspace.
func (r *Reconciler) restore(ctx context.Context, ingress *translate.Object) error {
	patch := client.MergeFromWithOptions(ingress.DeepCopy(), client.MergeFromWithOptimisticLock{})
	translate.RestoreIngress(ingress)
	if err := r.Client.Patch(ctx, ingress, patch, client.FieldOwner(translate.FieldManager)); err != nil {
		return client.IgnoreNotFound(fmt.Errorf("restoring the class of Ingress %s: %w", client.ObjectKeyFromObject(ingress), err))
	}
	if translate.IngressDiverted(ingress) {
		return fmt.Errorf("the hub still calls the webhook that changes the class of Ingress %s", client.ObjectKeyFromObject(ingress))
	}
	return nil
}
