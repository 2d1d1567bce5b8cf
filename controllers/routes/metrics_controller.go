package routes

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/usage"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/callers"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups=apiregistration.k8s.io,resources=apiservices,resourceNames=v1beta1.metrics.k8s.io,verbs=create;delete
// +kubebuilder:rbac:groups="",namespace=holdfast-system,resources=services,verbs=create

// An aggregated API that is not available keeps every namespace of the hub from being deleted. So
// one that stays so for patience is taken away, and is tried again after retryPause.
const (
	patience   = time.Minute
	retryPause = 30 * time.Minute
)

// MetricsReconciler registers the operator as the hub's metrics.k8s.io, while a target has that API and the hub has none of its own.
type MetricsReconciler struct {
	Client    client.Client
	Originals *originals.Store
	Catalog   *callers.Catalog
	Await     trigger.Gate
	Policy    workspace.HubPolicy
	// Port is the API's on the hub, and Replica where this replica serves it.
	Port    route.Port
	Replica netip.AddrPort

	// Only one reconcile runs at a time.
	unavailableSince, retryAt time.Time
}

// SetupWithManager adds the reconciler to a manager.
func (r *MetricsReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("podmetrics").WithOptions(trigger.OnLeader(1)).
		Watches(&v1alpha1.SyncTarget{}, trigger.Batched(anyChange)).Watches(&discoveryv1.EndpointSlice{}, anyChange).
		WatchesRawSource(onCallers(r.Catalog)).WatchesRawSource(trigger.AtStart(everything)).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if kind != translate.Services || c.Object().GetNamespace() != r.Port.Namespace {
				return nil
			}
			return []reconcile.Request{everything}
		})).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *MetricsReconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if !r.Await(ctx) {
		return reconcile.Result{}, nil
	}
	var targets v1alpha1.SyncTargetList
	if err := r.Client.List(ctx, &targets, client.UnsafeDisableDeepCopy); err != nil {
		return requeue.OnError(fmt.Errorf("listing SyncTargets: %w", err))
	}
	stored := r.Catalog.Caller(route.APIServices, usage.APIServiceName)
	ours := usage.LeadsTo(stored, r.Port)
	wake := r.watchAvailability(ctx, stored, ours)
	wanted := slices.ContainsFunc(targets.Items, func(t v1alpha1.SyncTarget) bool { return t.Status.ServesMetrics }) &&
		r.reachable() && !time.Now().Before(r.retryAt)
	switch {
	case wanted && (ours || stored == nil):
		return requeue.At(wake, r.register(ctx, ours))
	case ours:
		if err := r.Client.Delete(ctx, stored.DeepCopy(), client.Preconditions{ResourceVersion: new(stored.GetResourceVersion())}); client.IgnoreNotFound(err) != nil {
			return requeue.OnError(fmt.Errorf("deleting APIService %s: %w", usage.APIServiceName, err))
		}
	}
	return requeue.At(wake, keepSlices(ctx, r.Client, r.isOwn))
}

func (r *MetricsReconciler) isOwn(namespace string) bool { return namespace == r.Port.Namespace }

// reachable reports whether the hub has an aggregation layer, and a way from it to this replica.
func (r *MetricsReconciler) reachable() bool {
	published := r.Originals.Get(translate.ConfigMaps, metav1.NamespaceSystem, usage.AuthenticationConfigMap)
	return published != nil && nested.At[string](published.Object, "data", usage.ProxyAuthorityKey) != "" &&
		(!r.Policy.RoutesToPods || !r.Replica.Addr().IsLoopback())
}

// watchAvailability sets retryAt once the API has been unavailable for too long, and returns when to look again.
func (r *MetricsReconciler) watchAvailability(ctx context.Context, stored *translate.Object, ours bool) time.Time {
	now := time.Now()
	switch {
	case now.Before(r.retryAt):
		return r.retryAt
	case !ours || usage.Unavailable(stored) == "":
		r.unavailableSince = time.Time{}
		return time.Time{}
	case r.unavailableSince.IsZero():
		r.unavailableSince = now
	case now.Sub(r.unavailableSince) >= patience:
		log.FromContext(ctx).Info("The hub cannot reach the operator for the metrics of Pods, so it has none for now", "cause", usage.Unavailable(stored))
		r.unavailableSince, r.retryAt = time.Time{}, now.Add(retryPause)
		return r.retryAt
	}
	return r.unavailableSince.Add(patience)
}

// register makes the Service, then its slice, and then the APIService, so that this is available at once.
func (r *MetricsReconciler) register(ctx context.Context, registered bool) error {
	service := r.Catalog.Service(r.Port)
	if service == nil {
		if err := r.Client.Create(ctx, usage.Service(r.Port)); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating Service %s: %w", r.Port.Service, err)
		}
		return nil // Its watch brings the next reconcile.
	}
	if err := keepSlices(ctx, r.Client, r.isOwn, route.SliceTo(service, []route.Port{r.Port}, r.Policy, r.Replica)); err != nil || registered {
		return err
	}
	// An apply gives RBAC the name. With a version that cannot match, it only creates, and leaves a new metrics-server's alone.
	apiService := client.ApplyConfigurationFromUnstructured(translate.CreateOnly(usage.APIService(r.Port)))
	if err := r.Client.Apply(ctx, apiService, client.FieldOwner(translate.FieldManager)); err != nil {
		return fmt.Errorf("creating APIService %s: %w", usage.APIServiceName, err)
	}
	return nil
}
