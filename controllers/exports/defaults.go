package exports

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// currentDefaults is the value of v1alpha1.DefaultsAnnotation on an export that has been given the optional kinds.
const currentDefaults = "2"

// addDefaults gives a "kubernetes" export that Holdfast made the default resources that it lacks, once, and reports whether it wrote.
func (r *Reconciler) addDefaults(ctx context.Context, cached *v1alpha1.APIExport) (bool, error) {
	if cached.Name != v1alpha1.KubernetesExportName || cached.Annotations[v1alpha1.DefaultsAnnotation] != "" {
		return false, nil
	}
	before := &v1alpha1.APIExport{} // The cache has no managedFields.
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(cached), before); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	export := withDefaults(before)
	if export == nil {
		return false, nil
	}
	if err := r.Client.Patch(ctx, export, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return false, client.IgnoreNotFound(fmt.Errorf("adding the default resources to the export in %s: %w", export.Namespace, err))
	}
	return true, nil
}

// withDefaults returns an export with the optional kinds and the annotation, or nil if it has the annotation or is a user's own.
// A backup loses who made it, so one that has all the other default resources counts as Holdfast's too.
func withDefaults(before *v1alpha1.APIExport) *v1alpha1.APIExport {
	export, complete := before.DeepCopy(), true
	for _, resource := range translate.DefaultExport() {
		switch {
		case slices.ContainsFunc(before.Spec.Resources, func(has v1alpha1.ExportedResource) bool { return has.GroupResource == resource.GroupResource }):
		case translate.IsOptional(resource.GroupResource):
			export.Spec.Resources = append(export.Spec.Resources, resource)
		default:
			complete = false
		}
	}
	ours := slices.ContainsFunc(before.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return strings.TrimPrefix(entry.Manager, "kubectl-") == translate.FieldManager && entry.Subresource == ""
	})
	if before.Annotations[v1alpha1.DefaultsAnnotation] != "" || (!ours && !complete) {
		return nil
	}
	metav1.SetMetaDataAnnotation(&export.ObjectMeta, v1alpha1.DefaultsAnnotation, currentDefaults)
	return export
}
