package target

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/holdfast-dev/holdfast/internal/hub/metrics"
	"github.com/holdfast-dev/holdfast/internal/hub/replica"
	"github.com/holdfast-dev/holdfast/internal/kube/joined"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Failure is why work on a target failed. The zero value means that it did not.
type Failure struct {
	Message string
	// Unauthorized is true if Holdfast lacks the right to it.
	Unauthorized bool
}

// FailureOf words an error that is not Transient.
func FailureOf(err error) Failure {
	err = cmp.Or(joined.Without(err, routine), err)
	return Failure{Describe(err), unauthorized(err)}
}

// Transient reports whether an error is no failure, and only asks for another attempt. If it is joined, that must hold for each part.
func (t *Target) Transient(err error) bool {
	select {
	case <-t.stopped:
		return true
	default:
		return err != nil && joined.Without(err, routine) == nil
	}
}

func routine(err error) bool {
	return errors.Is(err, queue.ErrAgain) || errors.Is(err, ErrPaused) || errors.Is(err, replica.ErrFenced) || apierrors.IsConflict(err)
}

// NoteFailure counts an object's failure to sync. If it looks like a broken link, a probe is sent at once.
func (t *Target) NoteFailure(err error) {
	cause := metrics.OtherCause
	switch _, broken := errors.AsType[*url.Error](err); {
	case broken:
		cause = metrics.Unreachable
		t.gate.update(func(s *State) { s.failedAt = time.Now() })
		t.ProbeNow()
	case unauthorized(err) || apierrors.IsUnauthorized(err):
		cause = metrics.Unauthorized
	case apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err):
		cause = metrics.Refused
	}
	metrics.SyncFailed(cause)
}

// unauthorized reports whether the target's authorizer refused, and not its admission.
func unauthorized(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot ") && strings.Contains(err.Error(), " in API group ")
}

// maxMessage bounds what a target can put into the hub's status and events.
const maxMessage = 700

// changing matches the parts of a network error that differ at each attempt.
var changing = regexp.MustCompile(`(read|write) (tcp|udp) \S+: |current time \S+ |stream ID \d+; |LastStreamID=\d+, `)

// Describe words an error for a status, which must not change while its cause does not.
func Describe(err error) string {
	message := err.Error()
	if request, ok := errors.AsType[*url.Error](err); ok {
		if u, parseErr := url.Parse(request.URL); parseErr == nil {
			message = strings.Replace(message, fmt.Sprintf("%s %q", request.Op, request.URL), u.Host, 1)
		}
	}
	message = changing.ReplaceAllString(message, "")
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "..."
	}
	return message
}

// Unserved reports whether a server lacks a subresource. For an object that it lacks, its answer has the name.
func Unserved(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	return answered && apierrors.IsNotFound(err) && (status.ErrStatus.Details == nil || status.ErrStatus.Details.Name == "")
}
