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
	"github.com/holdfast-dev/holdfast/internal/engine/apis"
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
		// An export that drops a resource leaves its CRD to another export, and a Workspace says which groups may be published.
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
	w := tree.ByHome(req.Namespace)
	if w == nil {
		return requeue.OnError(r.writeReady(ctx, before, exportProblem{v1alpha1.ReasonWorkspaceNotFound, lookup.NotAHome(req.Namespace)}))
	}

	if wrote, err := r.addDefaults(ctx, before); wrote || err != nil {
		return requeue.OnError(err)
	}

	export := before.DeepCopy()
	badPin, err := r.negotiate(ctx, w, export)
	if err != nil {
		return requeue.OnError(err)
	}
	if !slices.Equal(before.Status.LatestResourceSchemas, export.Status.LatestResourceSchemas) {
		// The schemas are recorded before they are published, so that the hub's CRD is never newer than the export's status.
		if err := r.Client.Status().Update(ctx, export); err != nil {
			return requeue.OnError(client.IgnoreNotFound(err))
		}
	}
	unpublished, err := r.publish(ctx, tree, export)
	if err != nil {
		return requeue.OnError(err)
	}
	return requeue.OnError(r.writeReady(ctx, export, cmp.Or(badPin, unpublished)))
}

// writeReady writes the Ready condition, which is true if problem is zero.
func (r *Reconciler) writeReady(ctx context.Context, before *v1alpha1.APIExport, problem exportProblem) error {
	export := before.DeepCopy()
	problem = cmp.Or(problem, exportProblem{v1alpha1.ReasonReady,
		fmt.Sprintf("Exports %d resources, and has a schema for %d.", len(export.Spec.Resources), len(export.Status.LatestResourceSchemas))})
	conditions.SetReady(&export.Status.Conditions, export.Generation, problem.reason, problem.message)
	export.Status.ObservedGeneration = export.Generation
	return write.Status(ctx, r.Client, before, export)
}

// publish installs the CRD of each custom resource, and returns the first problem. One problem does not hold back the other CRDs.
func (r *Reconciler) publish(ctx context.Context, tree workspace.Tree, export *v1alpha1.APIExport) (exportProblem, error) {
	var first exportProblem
	var errs []error
	for _, name := range export.Status.LatestResourceSchemas {
		if resource, _ := apischema.ParseName(name); !apis.IsBuiltIn(resource.Group) {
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
	if wanted, err := r.defaultWanted(ctx, home); err != nil || !wanted {
		return err
	}
	// While Holdfast is being removed from the hub, the export would only have to be deleted again.
	if removing, err := r.Removal.UnderWay(ctx, home); err != nil || removing {
		return err
	}
	err := r.Client.Create(ctx, &v1alpha1.APIExport{
		ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: v1alpha1.KubernetesExportName, Annotations: map[string]string{v1alpha1.DefaultsAnnotation: currentDefaults}},
		Spec:       v1alpha1.APIExportSpec{Resources: translate.DefaultExport()},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating the default export in %s: %w", home, err)
	}
	return nil
}

// defaultWanted reports whether a workspace should have the "kubernetes" export: the built-in
// compute workspace always, and any other once a SyncTarget or a Placement refers to it.
func (r *Reconciler) defaultWanted(ctx context.Context, home string) (bool, error) {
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
