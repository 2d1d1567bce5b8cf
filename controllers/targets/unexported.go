package targets

import (
	"context"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/leftbehind"
	"github.com/holdfast-dev/holdfast/internal/engine/apis"
)

// unexported returns the resources that a user could create on the hub, and that would never reach a target
// which serves them. served is nil while the target has not been read, and the status then stays as it is.
func (r Resources) unexported(ctx context.Context, target *v1alpha1.SyncTarget, exported resolvedExports, served []v1alpha1.GroupResource) ([]v1alpha1.GroupResource, error) {
	if served == nil || exported.coming {
		return target.Status.UnexportedResources, nil
	}
	var definitions metav1.PartialObjectMetadataList
	definitions.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
	if err := r.Cache.List(ctx, &definitions, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing the hub's CRDs: %w", err)
	}
	custom := map[v1alpha1.GroupResource]bool{}
	for i := range definitions.Items {
		// Nothing else tells that a kind's controller runs on the hub.
		crd := &definitions.Items[i]
		custom[v1alpha1.GroupResource(schema.ParseGroupResource(crd.Name))] = crd.Annotations[v1alpha1.SendAnnotation] != "false"
	}
	shared := slices.DeleteFunc(slices.Clone(served), func(resource v1alpha1.GroupResource) bool {
		return !custom[resource] && !apis.IsBuiltIn(resource.Group)
	})
	return leftbehind.Of(shared, func(resource v1alpha1.GroupResource) bool {
		return slices.ContainsFunc(exported.resources, func(e apis.Exported) bool { return e.GroupResource == resource })
	}, r.Policy), nil
}
