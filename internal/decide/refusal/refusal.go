// Package refusal says what a target's error proves about the write that it answers.
package refusal

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// immutable matches the ways in which Kubernetes says that only a new object can have a value.
var immutable = regexp.MustCompile(`is immutable|may not change|Forbidden: updates to`)

// Immutable reports whether the API server's own validation refused an update because a field cannot change.
// An admission policy or webhook may use the same words, but it means that the object is to stay as it is.
func Immutable(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || status.ErrStatus.Details == nil || strings.HasPrefix(status.ErrStatus.Message, "admission webhook ") {
		return false
	}
	// A policy's refusal names no field.
	return slices.ContainsFunc(status.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool {
		return cause.Field != "" && immutable.MatchString(cause.Message)
	})
}

// NotStored reports whether the error of a create proves that the target did not store the object.
func NotStored(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return false
	}
	switch code := status.ErrStatus.Code; code {
	case 409:
		// A conflict can be the answer to a retry whose first attempt landed. But one over a quota's
		// counts, which API servers race to update, comes from admission, before anything is stored.
		return apierrors.IsConflict(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "resourcequotas"
	case 408:
		return false
	case 503:
		// A proxy may say so after it has passed the request on; an API server does not.
		return !apierrors.IsUnexpectedServerError(err)
	case 500:
		return strings.Contains(err.Error(), "failed calling webhook") || strings.Contains(err.Error(), "failed to create typed patch object")
	default:
		return code < 500
	}
}

var nodePortField = regexp.MustCompile(`^spec\.ports\[(\d+)\]\.nodePort$`)

// NodePort returns the index in spec.ports of a Service's port whose node port the target has in use, or
// does not offer, or -1 for that of its health check. It returns false for any other error.
func NodePort(err error) (index int, refused bool) {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || status.ErrStatus.Details == nil {
		return 0, false
	}
	for _, cause := range status.ErrStatus.Details.Causes {
		if strings.Contains(cause.Message, "failed to allocate requested HealthCheck NodePort") {
			return -1, true
		}
		if match := nodePortField.FindStringSubmatch(cause.Field); match != nil && strings.Contains(cause.Message, "provided port is") {
			index, err := strconv.Atoi(match[1])
			return index, err == nil
		}
	}
	return 0, false
}
