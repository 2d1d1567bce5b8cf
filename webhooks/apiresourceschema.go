package webhooks

// +kubebuilder:webhook:name=apiresourceschema.workload.kcp.io,path=/validate-workload-kcp-io-v1alpha1-apiresourceschema,mutating=false,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups=workload.kcp.io,versions=v1alpha1,resources=apiresourceschemas,verbs=create;update,patch=`{"matchConditions":[{"name":"spec-changes","expression":"request.operation != 'UPDATE' || object.?spec != oldObject.?spec"}]}`

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
)

func reviewAPIResourceSchema(ctx context.Context, r *review, old, schema *v1alpha1.APIResourceSchema) error {
	if old == nil {
		if home, err := r.requireHome(ctx, "APIResourceSchema", schema.Namespace); !home {
			return err
		}
	}
	r.refuse(validateAPIResourceSchema(old, schema))
	return nil
}

// validateAPIResourceSchema lets whoever knows a schema's name rely on its
// content. Its refusals leave out the spec, which may be a megabyte long.
func validateAPIResourceSchema(old, schema *v1alpha1.APIResourceSchema) *field.Error {
	name := apischema.Name(schema.Spec)
	if old != nil {
		if name != apischema.Name(old.Spec) {
			return field.Invalid(specPath, field.OmitValueType{}, fmt.Sprintf("is immutable; create this content as %q", name))
		}
		return nil
	}
	if err := apischema.Validate(schema.Spec); err != nil {
		return field.Invalid(specPath, field.OmitValueType{}, err.Error())
	}
	if schema.Name != name {
		return field.Invalid(field.NewPath("metadata", "name"), schema.Name, fmt.Sprintf("an APIResourceSchema is named for its content; name this one %q", name))
	}
	return nil
}
