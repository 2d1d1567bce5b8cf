package webhooks

// Deletion and metadata stay open, for the namespace controller, the garbage
// collector and the removal of Holdfast.

// +kubebuilder:webhook:name=assignment.workload.kcp.io,path=/validate-workload-kcp-io-v1alpha1-assignment,mutating=false,failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1,groups=workload.kcp.io,versions=v1alpha1,resources=assignments;assignments/status,verbs=create;update,patch=`{"matchConditions":[{"name":"spec-or-status-changes","expression":"request.operation != 'UPDATE' || object.?spec != oldObject.?spec || object.?status != oldObject.?status"}]}`

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// onlyUser refuses everyone but the operator. It runs on each of the operator's
// own writes too, so it decodes nothing and reads nothing.
func onlyUser(operator string) *admission.Webhook {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, req admission.Request) admission.Response {
		if req.UserInfo.Username == operator {
			return admission.Allowed("")
		}
		return admission.Denied(fmt.Sprintf("only the operator, user %q, creates or changes an Assignment; change the Placement or the SyncTarget", operator))
	})}
}
