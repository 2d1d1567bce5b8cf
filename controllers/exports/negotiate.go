package exports

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// exportProblem is why an APIExport is not Ready.
type exportProblem struct{ reason, message string }

// negotiate sets the export's latestResourceSchemas, and returns the first pin that cannot be followed.
func (r *Reconciler) negotiate(ctx context.Context, w *v1alpha1.Workspace, export *v1alpha1.APIExport) (exportProblem, error) {
	var targets v1alpha1.SyncTargetList
	if err := r.Client.List(ctx, &targets, client.InNamespace(export.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return exportProblem{}, fmt.Errorf("listing SyncTargets: %w", err)
	}
	offers := offeredSchemas(targets.Items, v1alpha1.APIExportReference{Path: w.Spec.Path, Export: export.Name})
	var problem exportProblem
	var latest []string
	for _, resource := range export.Spec.Resources {
		name := SchemaFor(export, resource.GroupResource)
		if resource.Schema == "" {
			agreed, err := r.Schemas.negotiate(ctx, export.Namespace, name, offers[resource.GroupResource])
			if apierrors.IsNotFound(err) && !r.hasSchema(ctx, export.Namespace, name) {
				// The schema in force was deleted, so there is nothing to hold the targets to.
				agreed, err = r.Schemas.negotiate(ctx, export.Namespace, "", offers[resource.GroupResource])
			}
			if name = agreed; err != nil {
				return exportProblem{}, err
			}
		} else if described, _ := apischema.ParseName(resource.Schema); described == resource.GroupResource && r.hasSchema(ctx, export.Namespace, resource.Schema) {
			name = resource.Schema
		} else {
			problem = cmp.Or(problem, exportProblem{v1alpha1.ReasonSchemaNotFound, fmt.Sprintf(
				"%s is pinned to %s, which is not an APIResourceSchema of that resource in this namespace. Create it, or remove the pin.",
				resource.GroupResource, resource.Schema)})
		}
		if name != "" {
			latest = append(latest, name)
		}
	}
	export.Status.LatestResourceSchemas = latest
	return problem, nil
}

func (r *Reconciler) hasSchema(ctx context.Context, home, name string) bool {
	return r.Client.Get(ctx, client.ObjectKey{Namespace: home, Name: name}, lookup.SchemaMetadata()) == nil
}

// offeredSchemas returns, for each resource, the distinct schemas of the healthy
// targets that support an export, the oldest target's first. It sorts targets.
func offeredSchemas(targets []v1alpha1.SyncTarget, export v1alpha1.APIExportReference) map[v1alpha1.GroupResource][]string {
	slices.SortFunc(targets, func(a, b v1alpha1.SyncTarget) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	offers := map[v1alpha1.GroupResource][]string{}
	for i := range targets {
		t := &targets[i]
		if t.HeartbeatState() != v1alpha1.HeartbeatHealthy || !slices.Contains(t.Status.Exports, export) {
			continue
		}
		for _, synced := range t.Status.SyncedResources {
			if synced.Schema != "" && !slices.Contains(offers[synced.GroupResource], synced.Schema) {
				offers[synced.GroupResource] = append(offers[synced.GroupResource], synced.Schema)
			}
		}
	}
	return offers
}
