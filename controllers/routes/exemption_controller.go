package routes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/drift"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/hub/callers"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// ExemptionReconciler gives each webhook that runs on a target the match condition by which it cannot stand in the way of its own return.
// It runs in every replica: without the condition, such a webhook can refuse the Lease that a replica needs to lead.
type ExemptionReconciler struct {
	Client     client.Client
	Workspaces lookup.Workspaces
	Catalog    *callers.Catalog
	Await      trigger.Gate
	Operator   route.Operator
	// DriftRepair is the longest wait before a condition that keeps being removed is put back.
	DriftRepair time.Duration

	// repairs is by configuration. Only one reconcile runs at a time.
	repairs map[types.UID]*drift.Repairs
}

// SetupWithManager adds the reconciler to a manager.
func (r *ExemptionReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("exemption").WithOptions(trigger.OnEveryReplica(1)).
		Watches(&corev1.Namespace{}, anyChange).Watches(&v1alpha1.Workspace{}, anyChange).
		WatchesRawSource(onCallers(r.Catalog)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *ExemptionReconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if !r.Await(ctx) {
		return reconcile.Result{}, nil
	}
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil {
		return requeue.OnError(err)
	}
	configurations, onTargets := slices.Concat(r.Catalog.Callers(route.Mutating), r.Catalog.Callers(route.Validating)), map[route.Port]bool{}
	for _, configuration := range configurations {
		for _, port := range route.PortsOf(configuration) {
			if onTargets[port], err = callers.OnTargets(ctx, r.Client, tree, port, r.Catalog.Service(port)); err != nil {
				return requeue.OnError(err)
			}
		}
	}
	survey := route.NewSurvey(tree.HubPolicy(), configurations, func(port route.Port) bool { return onTargets[port] })

	var wake time.Time
	repairs, now := map[types.UID]*drift.Repairs{}, time.Now()
	for _, configuration := range configurations {
		made := cmp.Or(r.repairs[configuration.GetUID()], &drift.Repairs{})
		repairs[configuration.GetUID()] = made
		patch := r.Operator.ExemptionPatch(configuration, survey)
		if patch == nil {
			continue
		}
		if wait := made.Wait("the exemption was removed", now, r.DriftRepair); wait > 0 {
			wake = requeue.Earlier(wake, now.Add(wait))
			continue
		}
		patchErr := callers.Patch(ctx, r.Client, configuration, patch)
		if err = errors.Join(err, patchErr); patchErr == nil {
			made.Made(now)
		}
	}
	r.repairs = repairs
	return requeue.At(wake, err)
}
