// Package exports looks after the APIs that are sent to targets: it agrees on a schema for each
// exported resource, installs its CRD on the hub, and has the hub's objects of that kind watched.
package exports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=apiexports,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=workload.kcp.io,resources=apiexports/status,verbs=update

// Reconciler makes a workspace's "kubernetes" export on first reference,
// negotiates an export's schemas, and publishes its CRDs.
type Reconciler struct {
	Client     client.Client
	Live       client.Reader
	Workspaces lookup.Workspaces
	Removal    removal.Detector
	Schemas    *Library
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	defaultExports := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
		if w, ok := o.(*v1alpha1.Workspace); ok {
			return []reconcile.Request{trigger.Request(w.Spec.Namespace, v1alpha1.KubernetesExportName)}
		}
		tree, err := r.Workspaces.Tree(ctx, r.Client)
		if err != nil {
			return nil
		}
		var requests []reconcile.Request
		for _, home := range defaultExportHomes(tree, o) {
			requests = append(requests, trigger.Request(home, v1alpha1.KubernetesExportName))
		}
		return requests
	})
	sameHome := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
		return trigger.Every(ctx, r.Client, &v1alpha1.APIExportList{}, client.InNamespace(o.GetNamespace()))
	})
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.APIExport{}).WithOptions(trigger.OnLeader(4)).
		Watches(&v1alpha1.SyncTarget{}, trigger.Batched(sameHome)).
		WatchesMetadata(&v1alpha1.APIResourceSchema{}, sameHome).
		WatchesMetadata(&apiextensionsv1.CustomResourceDefinition{}, trigger.All(r.Client, &v1alpha1.APIExportList{})).
		// An export that lets go of a CRD leaves it to another, and a workspace says what may be published.
		Watches(&v1alpha1.APIExport{}, trigger.All(r.Client, &v1alpha1.APIExportList{}), specChanged).
		Watches(&v1alpha1.Workspace{}, trigger.All(r.Client, &v1alpha1.APIExportList{}), specChanged).
		Watches(&v1alpha1.Workspace{}, defaultExports).
		Watches(&v1alpha1.SyncTarget{}, defaultExports, specChanged).
		Watches(&v1alpha1.Placement{}, defaultExports, specChanged).
		Complete(r)
}

// defaultExportHomes returns the homes whose "kubernetes" export a SyncTarget or a Placement refers to.
func defaultExportHomes(tree workspace.Tree, o client.Object) []string {
	var refs []v1alpha1.APIExportReference
	switch o := o.(type) {
	case *v1alpha1.SyncTarget:
		refs = o.Spec.SupportedAPIExports
	case *v1alpha1.Placement:
		refs = o.Spec.APIExports
	}
	var homes []string
	for _, ref := range refs {
		if w := tree.Resolve(o.GetNamespace(), ref.Path); w != nil && ref.Export == v1alpha1.KubernetesExportName {
			homes = append(homes, w.Spec.Namespace)
		}
	}
	return homes
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	before := &v1alpha1.APIExport{}
	err := r.Client.Get(ctx, req.NamespacedName, before)
	if apierrors.IsNotFound(err) && req.Name == v1alpha1.KubernetesExportName {
		return requeue.OnError(r.createDefault(ctx, req.Namespace))
	} else if err != nil {
		return requeue.OnError(client.IgnoreNotFound(err))
	}

	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil {
		return requeue.OnError(err)
	}

	export := before.DeepCopy()
	problem := exportProblem{v1alpha1.ReasonWorkspaceNotFound, lookup.NotAHome(req.Namespace)}
	if w := tree.ByHome(req.Namespace); w != nil {
		if problem, err = r.negotiate(ctx, w, export); err != nil {
			return requeue.OnError(err)
		}
		if !slices.Equal(before.Status.LatestResourceSchemas, export.Status.LatestResourceSchemas) {
			// A schema is published only once the export is bound to it, so that the hub's CRD cannot get ahead.
			if err := r.Client.Status().Update(ctx, export); err != nil {
				return requeue.OnError(client.IgnoreNotFound(err))
			}
			before = export.DeepCopy()
		}
		unpublished, err := r.publish(ctx, tree, export)
		if problem = cmp.Or(problem, unpublished); err != nil {
			return requeue.OnError(err)
		}
	}
	problem = cmp.Or(problem, exportProblem{v1alpha1.ReasonReady,
		fmt.Sprintf("Exports %d resources, and has a schema for %d.", len(export.Spec.Resources), len(export.Status.LatestResourceSchemas))})
	conditions.SetReady(&export.Status.Conditions, export.Generation, problem.reason, problem.message)
	export.Status.ObservedGeneration = export.Generation
	return requeue.OnError(write.Status(ctx, r.Client, before, export))
}

// publish goes through all the custom resources, so that one's problem keeps no other back, and returns the first.
func (r *Reconciler) publish(ctx context.Context, tree workspace.Tree, export *v1alpha1.APIExport) (exportProblem, error) {
	var first exportProblem
	var errs []error
	for _, name := range export.Status.LatestResourceSchemas {
		if resource, _ := apischema.ParseName(name); !runner.IsBuiltIn(resource.Group) {
			problem, err := publication{
				client: r.Client, live: r.Live, schemas: r.Schemas,
				tree: tree, export: export, resource: resource, schema: name,
			}.run(ctx)
			first, errs = cmp.Or(first, problem), append(errs, err)
		}
	}
	return first, errors.Join(errs...)
}

func (r *Reconciler) createDefault(ctx context.Context, home string) error {
	if wanted, err := r.wanted(ctx, home); err != nil || !wanted {
		return err
	}
	// Whatever is emptying the hub would only have to delete it again.
	if removing, err := r.Removal.UnderWay(ctx, home); err != nil || removing {
		return err
	}
	err := r.Client.Create(ctx, &v1alpha1.APIExport{
		ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: v1alpha1.KubernetesExportName},
		Spec:       v1alpha1.APIExportSpec{Resources: translate.DefaultExport()},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating the default export in %s: %w", home, err)
	}
	return nil
}

func (r *Reconciler) wanted(ctx context.Context, home string) (bool, error) {
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil || tree.ByHome(home) == nil {
		return false, err
	}
	var targets v1alpha1.SyncTargetList
	var placements v1alpha1.PlacementList
	if err := errors.Join(r.Client.List(ctx, &targets, client.UnsafeDisableDeepCopy), r.Client.List(ctx, &placements, client.UnsafeDisableDeepCopy)); err != nil {
		return false, err
	}
	refers := func(o client.Object) bool { return slices.Contains(defaultExportHomes(tree, o), home) }
	return home == v1alpha1.ComputeNamespace ||
		slices.ContainsFunc(targets.Items, func(t v1alpha1.SyncTarget) bool { return refers(&t) }) ||
		slices.ContainsFunc(placements.Items, func(p v1alpha1.Placement) bool { return refers(&p) }), nil
}
