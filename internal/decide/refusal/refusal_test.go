package refusal

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var pods = schema.GroupResource{Resource: "pods"}

func TestImmutable(t *testing.T) {
	invalid := func(errs ...*field.Error) *apierrors.StatusError {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Thing"}, "web", errs)
	}
	selector := field.Invalid(field.NewPath("spec", "selector"), "x", "field is immutable")
	byWebhook := invalid(selector)
	byWebhook.ErrStatus.Message = `admission webhook "policy.example" denied the request: ` + byWebhook.ErrStatus.Message
	byPolicy := invalid()
	byPolicy.ErrStatus.Details.Causes = []metav1.StatusCause{{Message: "ValidatingAdmissionPolicy 'p' with binding 'b' denied request: the image is immutable"}}
	for name, test := range map[string]struct {
		err  error
		want bool
	}{
		"a selector":             {fmt.Errorf("applying: %w", invalid(selector)), true},
		"a cluster IP":           {invalid(field.Invalid(field.NewPath("spec", "clusterIPs"), "x", "may not change once set")), true},
		"a StatefulSet's spec":   {invalid(field.Forbidden(field.NewPath("spec"), "updates to statefulset spec are forbidden")), true},
		"another invalid value":  {invalid(field.Required(field.NewPath("spec"), "")), false},
		"a webhook's words":      {byWebhook, false},
		"a policy's words":       {byPolicy, false},
		"a prohibition's words":  {apierrors.NewForbidden(pods, "web", errors.New("it is immutable")), false},
		"no answer of a cluster": {errors.New("is immutable"), false},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(Immutable(test.err)).To(Equal(test.want)) })
	}
}

func TestNotStored(t *testing.T) {
	cause := errors.New("cause")
	for name, test := range map[string]struct {
		err  error
		want bool
	}{
		"forbidden":              {apierrors.NewForbidden(pods, "web", cause), true},
		"throttled":              {apierrors.NewTooManyRequests("later", 1), true},
		"a busy quota":           {apierrors.NewConflict(schema.GroupResource{Resource: "resourcequotas"}, "pods", cause), true},
		"a webhook that is down": {apierrors.NewInternalError(errors.New(`failed calling webhook "x"`)), true},
		"an API server's 503":    {apierrors.NewServiceUnavailable("shutting down"), true},
		"a proxy's 503":          {apierrors.NewGenericServerResponse(503, "POST", pods, "", "no upstream", 0, true), false},
		"its own conflict":       {apierrors.NewConflict(pods, "web", cause), false},
		"it exists":              {apierrors.NewAlreadyExists(pods, "web"), false},
		"a timeout":              {apierrors.NewTimeoutError("slow", 0), false},
		"another server error":   {apierrors.NewInternalError(cause), false},
		"no answer":              {cause, false},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(NotStored(test.err)).To(Equal(test.want)) })
	}
}
