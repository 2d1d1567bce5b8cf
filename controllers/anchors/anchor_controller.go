// Package anchors deletes the anchors that are no longer needed. An anchor is the Secret to which
// a target's hub tokens for one namespace are bound, so deleting it revokes them all.
package anchors

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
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

// +kubebuilder:rbac:groups="",resources=secrets,verbs=delete

// Reconciler revokes a target's hub tokens for a namespace that has left it, or that it is no longer
// trusted with, by deleting the Secret that they are bound to. It needs no runner, since that target may well be lost.
type Reconciler struct {
	Client     client.Client
	Live       client.Reader
	Workspaces lookup.Workspaces
	Originals  *originals.Store
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("anchor").WithOptions(trigger.OnLeader(2)).
		Watches(&v1alpha1.Assignment{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []reconcile.Request {
			spec := o.(*v1alpha1.Assignment).Spec
			return []reconcile.Request{trigger.Request(spec.Namespace, translate.AnchorName(spec.TargetRef))}
		})).
		// The handler is called with the old object too, which has the exceptions that were taken away.
		Watches(&v1alpha1.SyncTarget{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) (requests []reconcile.Request) {
			for _, exception := range o.(*v1alpha1.SyncTarget).Spec.Exceptions {
				requests = append(requests, r.anchorsIn(exception.Namespace)...)
			}
			return requests
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		// This finds, at the start, the anchors whose Assignments went while no replica led.
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, ns client.Object) []reconcile.Request {
			return r.anchorsIn(ns.GetName())
		})).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if kind != translate.Secrets {
				return nil
			}
			return anchorsAmong(c.New)
		})).
		Complete(r)
}

func (r *Reconciler) anchorsIn(namespace string) []reconcile.Request {
	var secrets []*translate.Object
	for _, name := range r.Originals.Names(translate.Secrets, namespace) {
		if translate.IsAnchorName(name) {
			secrets = append(secrets, r.Originals.Get(translate.Secrets, namespace, name))
		}
	}
	return anchorsAmong(secrets...)
}

func anchorsAmong(secrets ...*translate.Object) []reconcile.Request {
	var requests []reconcile.Request
	for _, secret := range secrets {
		if secret != nil && translate.IsAnchor(secret) {
			requests = append(requests, trigger.Request(secret.GetNamespace(), secret.GetName()))
		}
	}
	return requests
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	anchor := r.Originals.Get(translate.Secrets, req.Namespace, req.Name)
	if anchor == nil || !translate.IsAnchor(anchor) {
		return reconcile.Result{}, nil
	}
	for _, from := range []client.Reader{r.Client, r.Live} {
		if needed, err := r.needed(ctx, from, anchor); needed || lookup.IgnoreGone(err) != nil {
			return requeue.OnError(err)
		}
	}

	// A finalizer on the anchor cannot keep its tokens alive: the hub refuses them a minute after the deletion.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}}
	if err := r.Client.Delete(ctx, secret, client.Preconditions{UID: new(anchor.GetUID())}); client.IgnoreNotFound(err) != nil {
		return requeue.OnError(fmt.Errorf("deleting Secret %s: %w", req, err))
	}
	log.FromContext(ctx).Info("Revoked the hub tokens of a namespace that has left its target, or that the target is no longer trusted with")
	return reconcile.Result{}, nil
}

// needed reports whether an anchor's target still has its namespace, and may keep the tokens that are bound to it.
func (r *Reconciler) needed(ctx context.Context, from client.Reader, anchor *translate.Object) (bool, error) {
	var assignments v1alpha1.AssignmentList
	if err := from.List(ctx, &assignments, client.MatchingFields{lookup.ByNamespace: anchor.GetNamespace()}); err != nil {
		return false, fmt.Errorf("listing the Assignments of %s: %w", anchor.GetNamespace(), err)
	}
	i := slices.IndexFunc(assignments.Items, func(a v1alpha1.Assignment) bool {
		return translate.AnchorName(a.Spec.TargetRef) == anchor.GetName() && !a.Ending()
	})
	if i < 0 || translate.Annotation(anchor, v1alpha1.TrustedAnnotation) != "true" {
		return i >= 0, nil
	}
	tree, err := r.Workspaces.Tree(ctx, from)
	if err != nil {
		return false, err
	}
	target, err := lookup.TargetOf(ctx, from, tree, &assignments.Items[i])
	return target != nil && target.Trusts(anchor.GetNamespace()), err
}
