package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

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
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=apiexports,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=workload.kcp.io,resources=apiexports/status,verbs=update

// apiExportReconciler makes a workspace's "kubernetes" export on first reference,
// negotiates an export's schemas, and publishes its CRDs.
type apiExportReconciler struct {
	hub
	schemas *schemaLibrary
}

func (r *apiExportReconciler) setup(mgr manager.Manager) error {
	defaultExports := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
		if w, ok := o.(*v1alpha1.Workspace); ok {
			return []reconcile.Request{named(w.Spec.Namespace, v1alpha1.KubernetesExportName)}
		}
		tree, err := r.Workspaces.Tree(ctx, r.Client)
		if err != nil {
			return nil
		}
		var requests []reconcile.Request
		for _, home := range defaultExportHomes(tree, o) {
			requests = append(requests, named(home, v1alpha1.KubernetesExportName))
		}
		return requests
	})
	sameHome := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
		return r.every(ctx, &v1alpha1.APIExportList{}, client.InNamespace(o.GetNamespace()))
	})
	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.APIExport{}).WithOptions(controllerOptions(4)).
		Watches(&v1alpha1.SyncTarget{}, gathered(sameHome)).
		WatchesMetadata(&v1alpha1.APIResourceSchema{}, sameHome).
		WatchesMetadata(&apiextensionsv1.CustomResourceDefinition{}, r.wakeAll(&v1alpha1.APIExportList{})).
		// An export that lets go of a CRD leaves it to another, and a workspace says what may be published.
		Watches(&v1alpha1.APIExport{}, r.wakeAll(&v1alpha1.APIExportList{}), specChanged).
		Watches(&v1alpha1.Workspace{}, r.wakeAll(&v1alpha1.APIExportList{}), specChanged).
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

func (r *apiExportReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	before := &v1alpha1.APIExport{}
	err := r.Get(ctx, req.NamespacedName, before)
	if apierrors.IsNotFound(err) && req.Name == v1alpha1.KubernetesExportName {
		return result(time.Time{}, r.createDefault(ctx, req.Namespace))
	} else if err != nil {
		return result(time.Time{}, client.IgnoreNotFound(err))
	}

	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil {
		return result(time.Time{}, err)
	}

	export := before.DeepCopy()
	problem := exportProblem{v1alpha1.ReasonWorkspaceNotFound, fmt.Sprintf(notAHome, req.Namespace)}
	if w := tree.ByHome(req.Namespace); w != nil {
		if problem, err = r.negotiate(ctx, w, export); err != nil {
			return result(time.Time{}, err)
		}
		if !slices.Equal(before.Status.LatestResourceSchemas, export.Status.LatestResourceSchemas) {
			// A schema is published only once the export is bound to it, so that the hub's CRD cannot get ahead.
			if err := r.Status().Update(ctx, export); err != nil {
				return result(time.Time{}, client.IgnoreNotFound(err))
			}
			before = export.DeepCopy()
		}
		unpublished, err := r.publish(ctx, tree, export)
		if problem = cmp.Or(problem, unpublished); err != nil {
			return result(time.Time{}, err)
		}
	}
	problem = cmp.Or(problem, exportProblem{v1alpha1.ReasonReady,
		fmt.Sprintf("Exports %d resources, and has a schema for %d.", len(export.Spec.Resources), len(export.Status.LatestResourceSchemas))})
	conditions.SetReady(&export.Status.Conditions, export.Generation, problem.reason, problem.message)
	export.Status.ObservedGeneration = export.Generation
	return result(time.Time{}, r.updateStatus(ctx, before, export))
}

// publish goes through all the custom resources, so that one's problem keeps no other back, and returns the first.
func (r *apiExportReconciler) publish(ctx context.Context, tree workspace.Tree, export *v1alpha1.APIExport) (exportProblem, error) {
	var first exportProblem
	var errs []error
	for _, name := range export.Status.LatestResourceSchemas {
		if resource, _ := apischema.ParseName(name); !runner.IsBuiltIn(resource.Group) {
			problem, err := publication{r.hub, r.schemas, tree, export, resource, name}.run(ctx)
			first, errs = cmp.Or(first, problem), append(errs, err)
		}
	}
	return first, errors.Join(errs...)
}

func (r *apiExportReconciler) createDefault(ctx context.Context, home string) error {
	if wanted, err := r.wanted(ctx, home); err != nil || !wanted {
		return err
	}
	// Whatever is emptying the hub would only have to delete it again.
	if removing, err := r.Removal.UnderWay(ctx, home); err != nil || removing {
		return err
	}
	err := r.Create(ctx, &v1alpha1.APIExport{
		ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: v1alpha1.KubernetesExportName},
		Spec:       v1alpha1.APIExportSpec{Resources: translate.DefaultExport()},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating the default export in %s: %w", home, err)
	}
	return nil
}

func (r *apiExportReconciler) wanted(ctx context.Context, home string) (bool, error) {
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil || tree.ByHome(home) == nil {
		return false, err
	}
	var targets v1alpha1.SyncTargetList
	var placements v1alpha1.PlacementList
	if err := errors.Join(r.List(ctx, &targets, client.UnsafeDisableDeepCopy), r.List(ctx, &placements, client.UnsafeDisableDeepCopy)); err != nil {
		return false, err
	}
	refers := func(o client.Object) bool { return slices.Contains(defaultExportHomes(tree, o), home) }
	return home == v1alpha1.ComputeNamespace ||
		slices.ContainsFunc(targets.Items, func(t v1alpha1.SyncTarget) bool { return refers(&t) }) ||
		slices.ContainsFunc(placements.Items, func(p v1alpha1.Placement) bool { return refers(&p) }), nil
}
