package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

const (
	// shutdownGrace lets a recorded run be made, or taken back, while the operator stops.
	shutdownGrace = 5 * time.Second
)

func runRecord(original *translate.Object) string {
	return translate.Annotation(original, v1alpha1.RunOnAnnotation)
}

// isAnotherRun reports whether an original was made to run anew, under the name
// of one whose copy is still there. After a restore it is the same run.
func (s *step) isAnotherRun(original *translate.Object) bool {
	return s.lane.kind.RunOnce && runRecord(original) == "" && s.source.History.Known(s.origin.Stamp)
}

// admitRun decides whether a run-once original may be applied here. If not, it returns where the object stands.
func (s *step) admitRun(ctx context.Context) (reached progress, proceed bool, err error) {
	record, finished := runRecord(s.original), translate.Finished(s.original)
	switch {
	case record != "" && record != s.ref.String():
		if finished || !s.assignment.Spec.Primary {
			return withheld, false, nil
		}
		return withheld, false, s.watchOver(ctx, record)
	case s.existing != nil && record == "":
		err := s.writeOriginal(s.source.Originals.RecordRun(ctx, s.lane.kind, s.original, s.ref.String()))
		return waiting, err == nil, err
	case s.existing != nil:
		return waiting, true, nil
	case finished:
		return withheld, false, nil
	case record == "" && !s.lane.kind.Started(s.original):
		return withheld, s.startsRuns(), nil
	case s.entry.memory.unsent == s.original.GetUID():
		return waiting, true, nil
	case s.targetNamespace == "":
		return waiting, false, nil
	}

	if err := s.fetch(ctx); err != nil && !errors.Is(err, errForeign) {
		return waiting, false, err
	}
	// The create may also be the last owner's, which may yet take its record back.
	if s.existing != nil || min(time.Since(s.entry.memory.sentAt), time.Since(s.started)) < s.source.Timings.LateCreate {
		return waiting, false, errAgain
	}
	return withheld, false, s.giveUpRun(ctx, "its copy on target "+s.ref.String()+" is missing")
}

// watchOver fails a run that was recorded for a target which the namespace has left.
func (s *step) watchOver(ctx context.Context, record string) error {
	there := func(a v1alpha1.Assignment) bool { return a.Spec.TargetRef.String() == record }
	var cached v1alpha1.AssignmentList
	if err := s.source.Cache.List(ctx, &cached, client.MatchingFields{lookup.ByNamespace: s.binding.namespace}, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing Assignments: %w", err)
	}
	if slices.ContainsFunc(cached.Items, there) {
		return errAgain
	}
	live, err := lookup.LiveAssignments(ctx, s.source.Live, s.binding.namespace)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(live, there) {
		return errAgain
	}
	return s.giveUpRun(ctx, "its namespace has left target "+record)
}

func (s *step) giveUpRun(ctx context.Context, cause string) error {
	if retention.Decide(retention.Facts{Copy: retention.CopyMissing, RunOnce: s.lane.kind.RunOnce}).Action() != retention.Fail {
		return nil
	}
	message := fmt.Sprintf("The %s may have run, and %s. It is not run again; to do so, create it anew without the annotation %s.",
		s.lane.kind.Name, cause, v1alpha1.RunOnAnnotation)
	if s.lane.kind == translate.Pods {
		return s.failPod(ctx, v1alpha1.ReasonOutcomeUnknown, message)
	}
	return s.fail(ctx, translate.OutcomeUnknown(s.original, message, time.Now()), v1alpha1.ReasonOutcomeUnknown, message)
}

// fail gives a run-once original its final status.
func (s *step) fail(ctx context.Context, status translate.Status, reason, message string) error {
	if err := s.writeOriginal(s.source.Originals.SetStatus(ctx, s.lane.kind, s.original, status)); err != nil {
		return err
	}
	s.warn(reason, message)
	return nil
}

// createOnce records the target on the original, and only then makes the copy.
// The record is a compare-and-swap, so at most one runner gets past it.
func (s *step) createOnce(ctx context.Context, want *translate.Copy) error {
	// This also shows that the link works right now, which keeps a create in doubt rare.
	if err := s.fetch(ctx); err != nil {
		return err
	}
	if s.existing != nil {
		s.existing = nil
		return errAgain
	}
	ctx, cancel := outlive(ctx, shutdownGrace)
	defer cancel()

	memory := s.entry.memory
	if runRecord(s.original) == "" {
		err := s.writeOriginal(s.source.Originals.RecordRun(ctx, s.lane.kind, s.original, s.ref.String()))
		if apierrors.IsConflict(err) {
			return errAgain
		}
		// A record whose answer was lost may have been written, and is then ours.
		if memory.unsent = s.original.GetUID(); err != nil {
			return err
		}
	}

	origin := s.newOrigin(want)
	origin.Stamp = s.source.History.Stamp()
	var sent atomic.Bool
	memory.unsent, memory.sentAt = "", time.Now()
	err := s.write(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }}), want, origin)
	if err == nil || (sent.Load() && !refused(err)) {
		return err
	}
	// Taking the record back lets the retry survive a restart, or happen elsewhere.
	memory.unsent = origin.UID
	if s.writeOriginal(s.source.Originals.RecordRun(ctx, s.lane.kind, s.original, "")) == nil {
		memory.unsent = ""
	}
	return err
}

// refused reports whether an error proves that the target did not store the object.
func refused(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return false
	}
	switch code := status.Status().Code; code {
	case http.StatusConflict, http.StatusRequestTimeout:
		// A conflict can be the answer to a retry whose first attempt landed.
		return false
	case http.StatusServiceUnavailable:
		// A proxy may say so after it has passed the request on; an API server does not.
		return !apierrors.IsUnexpectedServerError(err)
	case http.StatusInternalServerError:
		return strings.Contains(err.Error(), "failed calling webhook") || strings.Contains(err.Error(), "failed to create typed patch object")
	default:
		return code < http.StatusInternalServerError
	}
}

// outlive returns a context that ends grace after ctx does.
func outlive(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() { stop(); cancel() }
}
