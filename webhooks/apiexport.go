package webhooks

// +kubebuilder:webhook:name=apiexport.workload.kcp.io,path=/validate-workload-kcp-io-v1alpha1-apiexport,mutating=false,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups=workload.kcp.io,versions=v1alpha1,resources=apiexports,verbs=create;update,patch=`{"matchConditions":[{"name":"spec-changes","expression":"request.operation != 'UPDATE' || object.?spec != oldObject.?spec"}]}`

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// usualGroups has the groups of the resources that people list without one.
var usualGroups = map[string]string{
	"deployments": "apps", "statefulsets": "apps", "daemonsets": "apps", "replicasets": "apps",
	"jobs": "batch", "cronjobs": "batch",
	"ingresses": "networking.k8s.io", "networkpolicies": "networking.k8s.io",
	"horizontalpodautoscalers": "autoscaling", "poddisruptionbudgets": "policy",
}

func reviewAPIExport(ctx context.Context, r *review, old, export *v1alpha1.APIExport) error {
	var was []v1alpha1.ExportedResource
	if old != nil {
		was = old.Spec.Resources
	} else if home, err := r.requireHome(ctx, "APIExport", export.Namespace); !home {
		return err
	}
	for i, resource := range export.Spec.Resources {
		if !slices.Contains(was, resource) {
			at := specPath.Child("resources").Index(i)
			r.refuse(validateExportedResource(at, resource.GroupResource), validatePin(at.Child("schema"), resource))
		}
	}
	return nil
}

func validatePin(at *field.Path, resource v1alpha1.ExportedResource) *field.Error {
	if described, ok := apischema.ParseName(resource.Schema); resource.Schema != "" && (!ok || described != resource.GroupResource) {
		return field.Invalid(at, resource.Schema, "must be the name of an APIResourceSchema of "+resource.String()+"; `kubectl get apiresourceschemas` lists them")
	}
	return nil
}

func validateExportedResource(at *field.Path, resource v1alpha1.GroupResource) *field.Error {
	cause := translate.WhyNeverExported(resource)
	switch {
	case cause != "":
	case translate.IsClusterScoped(resource):
		cause = "cluster-scoped objects are never sent to a target"
	case resource.Group == "" && usualGroups[resource.Resource] != "":
		cause = "the core group has no such resource; set group to " + usualGroups[resource.Resource]
	case resource.Group == "core" || resource.Group == "v1":
		return field.Invalid(at.Child("group"), resource.Group, "leave it out for the core group")
	case resource.Group != "" && len(validation.IsDNS1123Subdomain(resource.Group)) > 0:
		return field.Invalid(at.Child("group"), resource.Group, `must be an API group in lower case and without a version, such as "apps"`)
	default:
		return nil
	}
	return field.Invalid(at, resource.String(), cause)
}
