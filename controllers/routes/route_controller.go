// Package routes keeps on the hub what its API server needs to call the Services that run on targets, and says whether it can.
package routes

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/usage"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/callers"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
)

// everything is the one request of each reconciler here. A hub calls few Services.
var everything = trigger.Request("", v1alpha1.RootWorkspaceName)

var anyChange = handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{everything} })

// onCallers returns a source of the changes in a catalog.
func onCallers(catalog *callers.Catalog) *trigger.Signal {
	signal := &trigger.Signal{}
	catalog.Listen(func() { signal.Send(everything.NamespacedName) })
	return signal
}

// Reconciler writes the EndpointSlices of the Services that the hub calls, and their routes in the root Workspace's status.
type Reconciler struct {
	Client     client.Client
	Workspaces lookup.Workspaces
	Policy     workspace.HubPolicy
	Catalog    *callers.Catalog
	Await      trigger.Gate
	// OwnWebhooks is the name of Holdfast's own webhook configurations.
	OwnWebhooks string
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	ofCalled := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []reconcile.Request {
		if len(r.Catalog.PortsOf(o.(*v1alpha1.Assignment).Spec.Namespace, "")) == 0 {
			return nil
		}
		return []reconcile.Request{everything}
	})
	return builder.ControllerManagedBy(mgr).Named("route").WithOptions(trigger.OnLeader(1)).
		Watches(&v1alpha1.Assignment{}, ofCalled).
		Watches(&v1alpha1.SyncTarget{}, anyChange).Watches(&v1alpha1.Workspace{}, anyChange).
		Watches(&corev1.Namespace{}, anyChange).Watches(&corev1.Node{}, anyChange).Watches(&discoveryv1.EndpointSlice{}, anyChange).
		WatchesRawSource(onCallers(r.Catalog)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if !r.Await(ctx) {
		return reconcile.Result{}, nil
	}
	before := &v1alpha1.Workspace{}
	if err := r.Client.Get(ctx, everything.NamespacedName, before); err != nil {
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	situations, err := r.observe(ctx)
	if err != nil {
		return requeue.OnError(err)
	}
	root := before.DeepCopy()
	root.Status.Routes, root.Status.PodWebhooks = nil, r.podWebhooks()
	var wanted []*discoveryv1.EndpointSlice
	for _, s := range situations {
		judged := s.Judge()
		judged.UsedBy = wording.FirstFew(r.Catalog.UsedBy(s.Port))
		if len(root.Status.Routes) < v1alpha1.MaxRoutes {
			root.Status.Routes = append(root.Status.Routes, judged)
		}
		if slice := s.Slice(); slice != nil && !slices.ContainsFunc(wanted, sameName(slice)) {
			wanted = append(wanted, slice)
		}
	}
	ofTargets := func(namespace string) bool { return namespace != r.Workspaces.OperatorNamespace }
	return requeue.OnError(errors.Join(keepSlices(ctx, r.Client, ofTargets, wanted...), write.Status(ctx, r.Client, before, root)))
}

// observe returns the situation of each called port whose pods can only be on targets.
func (r *Reconciler) observe(ctx context.Context) ([]route.Situation, error) {
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil {
		return nil, err
	}
	var situations []route.Situation
	for _, port := range r.Catalog.Ports() {
		s := route.Situation{Port: port, Called: r.Catalog.PortsOf(port.Namespace, port.Service), Service: r.Catalog.Service(port), Policy: r.Policy}
		if onTargets, err := callers.OnTargets(ctx, r.Client, tree, port, s.Service); err != nil {
			return nil, err
		} else if !onTargets {
			continue
		}
		if s.Sites, err = r.Workspaces.Sites(ctx, r.Client, port.Namespace); err != nil {
			return nil, err
		}
		for _, apiService := range r.Catalog.Callers(route.APIServices) {
			if usage.LeadsTo(apiService, port) {
				s.Unavailable = max(s.Unavailable, usage.Unavailable(apiService))
			}
		}
		situations = append(situations, s)
	}
	return situations, nil
}

func (r *Reconciler) podWebhooks() (found []v1alpha1.PodWebhook) {
	if r.Policy.RunsControllers {
		return nil // Such a hub makes every Pod itself.
	}
	for _, kind := range route.WebhookKinds {
		for _, configuration := range r.Catalog.Callers(kind) {
			if configuration.GetName() != r.OwnWebhooks {
				found = append(found, route.PodWebhooksOf(kind, configuration)...)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b v1alpha1.PodWebhook) int { return strings.Compare(a.Configuration, b.Configuration) })
	return found[:min(len(found), v1alpha1.MaxRoutes)]
}
