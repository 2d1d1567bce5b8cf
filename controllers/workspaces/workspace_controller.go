// Package workspaces reconciles Workspaces.
package workspaces

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=workspaces,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups=workload.kcp.io,resources=workspaces/status,verbs=update
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create

// Reconciler makes the built-in workspaces, and gives every workspace its home.
type Reconciler struct {
	Client     client.Client
	Workspaces lookup.Workspaces
	// HubID and HubKind are recorded on a root Workspace that lacks them.
	HubID   string
	HubKind workspace.HubKind
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.Workspace{}).WithOptions(trigger.OnLeader(1)).
		Watches(&v1alpha1.Workspace{}, trigger.All(r.Client, &v1alpha1.WorkspaceList{})).
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, ns client.Object) []reconcile.Request {
			return trigger.Every(ctx, r.Client, &v1alpha1.WorkspaceList{}, client.MatchingFields{lookup.ByNamespace: ns.GetName()})
		})).
		WatchesRawSource(trigger.AtStart(trigger.Request("", v1alpha1.RootWorkspaceName))).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	before := &v1alpha1.Workspace{}
	if err := r.Client.Get(ctx, req.NamespacedName, before); apierrors.IsNotFound(err) {
		return requeue.OnError(r.createBuiltIn(ctx, req.Name))
	} else if err != nil || before.DeletionTimestamp != nil {
		return requeue.OnError(err)
	}
	if req.Name == v1alpha1.RootWorkspaceName {
		if err := r.completeRoot(ctx, before); err != nil {
			return requeue.OnError(err)
		}
	}

	w := before.DeepCopy()
	reason, message, homeErr := r.ensureHome(ctx, w)
	if reason != "" {
		conditions.SetReady(&w.Status.Conditions, w.Generation, reason, message)
		w.Status.ObservedGeneration = w.Generation
	}
	return requeue.OnError(cmp.Or(write.Status(ctx, r.Client, before, w), homeErr))
}

func (r *Reconciler) createBuiltIn(ctx context.Context, name string) error {
	spec, builtIn := workspace.BuiltIn()[name]
	if !builtIn {
		return nil
	}
	w := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	if name == v1alpha1.RootWorkspaceName {
		w.Annotations = map[string]string{v1alpha1.HubIDAnnotation: r.HubID, v1alpha1.HubKindAnnotation: string(r.HubKind)}
	}
	if err := r.Client.Create(ctx, w); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating Workspace %s: %w", name, err)
	}
	return nil
}

// completeRoot records the hub's id and kind on a root that someone else made, and makes root's built-in child.
func (r *Reconciler) completeRoot(ctx context.Context, root *v1alpha1.Workspace) error {
	if id, kind := root.Annotations[v1alpha1.HubIDAnnotation], root.Annotations[v1alpha1.HubKindAnnotation]; id == "" || kind == "" {
		patch := client.MergeFromWithOptions(root.DeepCopy(), client.MergeFromWithOptimisticLock{})
		metav1.SetMetaDataAnnotation(&root.ObjectMeta, v1alpha1.HubIDAnnotation, cmp.Or(id, r.HubID))
		metav1.SetMetaDataAnnotation(&root.ObjectMeta, v1alpha1.HubKindAnnotation, cmp.Or(kind, string(r.HubKind)))
		if err := r.Client.Patch(ctx, root, patch); err != nil {
			return fmt.Errorf("recording the hub's id: %w", err)
		}
	}
	err := r.Client.Get(ctx, client.ObjectKey{Name: v1alpha1.ComputeWorkspaceName}, &v1alpha1.Workspace{})
	if apierrors.IsNotFound(err) {
		return r.createBuiltIn(ctx, v1alpha1.ComputeWorkspaceName)
	}
	return err
}

// ensureHome returns the reason and message of Ready, or none if it could not find out.
func (r *Reconciler) ensureHome(ctx context.Context, w *v1alpha1.Workspace) (reason, message string, err error) {
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil {
		return "", "", err
	}
	if tree.ByName(w.Name) == nil {
		return v1alpha1.ReasonConflict, "An older Workspace has this path or this home namespace. Delete this one.", nil
	}

	home := &corev1.Namespace{}
	err = r.Client.Get(ctx, client.ObjectKey{Name: w.Spec.Namespace}, home)
	if apierrors.IsNotFound(err) {
		home.ObjectMeta = metav1.ObjectMeta{Name: w.Spec.Namespace, Labels: map[string]string{v1alpha1.WorkspaceLabel: w.Name}}
		if err = r.Client.Create(ctx, home); err != nil && !apierrors.IsAlreadyExists(err) {
			return v1alpha1.ReasonHomeUnavailable, fmt.Sprintf("Namespace %s cannot be created: %v.", home.Name, err), err
		}
	}
	switch owner := tree.Of(home); {
	case err != nil:
		return "", "", err
	case home.DeletionTimestamp != nil:
		return v1alpha1.ReasonHomeUnavailable, fmt.Sprintf("Namespace %s is being deleted, and is made again once it has gone.", home.Name), nil
	case owner == nil || owner.Name != w.Name:
		return v1alpha1.ReasonReady, fmt.Sprintf("The workspace is ready. To let it place what is in its home, label namespace %s with %s=%s.",
			home.Name, v1alpha1.WorkspaceLabel, w.Name), nil
	}
	return v1alpha1.ReasonReady, "The workspace is ready.", nil
}
