package exports

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=apiresourceschemas,verbs=get;list;watch;delete

// schemaGrace is how long a new schema is kept while unused. It is created before the target's status, or the user's pin, that refers to it.
const schemaGrace = 20 * time.Second

// SchemaReconciler deletes unused APIResourceSchemas. A request is a home namespace.
type SchemaReconciler struct {
	Client client.Client
	Live   client.Reader
}

// SetupWithManager adds the reconciler to a manager.
func (r *SchemaReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("apiresourceschema").WithOptions(trigger.OnLeader(1)).
		WatchesMetadata(&v1alpha1.APIResourceSchema{}, trigger.OwnNamespace).
		Watches(&v1alpha1.APIExport{}, trigger.OwnNamespace).
		Watches(&v1alpha1.SyncTarget{}, trigger.Batched(trigger.OwnNamespace)).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *SchemaReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	schemas := &metav1.PartialObjectMetadataList{TypeMeta: lookup.SchemaMetadata().TypeMeta}
	schemas.Kind += "List"
	if err := r.Client.List(ctx, schemas, client.InNamespace(req.Name)); err != nil {
		return requeue.OnError(err)
	}
	var wake time.Time
	unused := schemas.Items
	for _, from := range []client.Reader{r.Client, r.Live} {
		used, err := schemasInUse(ctx, from, req.Name)
		if err != nil {
			return requeue.OnError(lookup.IgnoreGone(err))
		}
		var next time.Time
		unused, next = collectable(unused, used, time.Now())
		wake = requeue.Earlier(wake, next)
		if len(unused) == 0 {
			return requeue.At(wake, nil)
		}
	}
	for i := range unused {
		schema := &v1alpha1.APIResourceSchema{ObjectMeta: unused[i].ObjectMeta}
		if err := r.Client.Delete(ctx, schema, client.Preconditions{UID: &schema.UID}); client.IgnoreNotFound(err) != nil {
			return requeue.OnError(fmt.Errorf("collecting APIResourceSchema %s: %w", schema.Name, err))
		}
	}
	return requeue.At(wake, nil)
}

// collectable returns the schemas that are unused and older than schemaGrace, and when the next unused one will be.
func collectable(schemas []metav1.PartialObjectMetadata, used map[string]bool, now time.Time) (due []metav1.PartialObjectMetadata, next time.Time) {
	for _, schema := range schemas {
		switch graceEnd := schema.CreationTimestamp.Add(schemaGrace); {
		case used[schema.Name]:
		case now.Before(graceEnd):
			next = requeue.Earlier(next, graceEnd)
		default:
			due = append(due, schema)
		}
	}
	return due, next
}

// schemasInUse returns the names of the schemas that an export or a target in a home namespace refers to.
func schemasInUse(ctx context.Context, from client.Reader, home string) (map[string]bool, error) {
	var exports v1alpha1.APIExportList
	var targets v1alpha1.SyncTargetList
	if err := errors.Join(
		from.List(ctx, &exports, client.InNamespace(home), client.UnsafeDisableDeepCopy),
		from.List(ctx, &targets, client.InNamespace(home), client.UnsafeDisableDeepCopy),
	); err != nil {
		return nil, fmt.Errorf("finding the schemas in use: %w", err)
	}
	used := map[string]bool{}
	for i := range exports.Items {
		for _, name := range exports.Items[i].Status.LatestResourceSchemas {
			used[name] = true
		}
		for _, resource := range exports.Items[i].Spec.Resources {
			used[resource.Schema] = true
		}
	}
	for i := range targets.Items {
		for _, resource := range targets.Items[i].Status.SyncedResources {
			used[resource.Schema] = true
		}
	}
	return used, nil
}
