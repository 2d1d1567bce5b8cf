package copies

import (
	"context"
	"fmt"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/refusal"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// shutdownGrace lets a recorded run be made, or taken back, while the operator stops.
const shutdownGrace = 5 * time.Second

// runKind is what differs between the kinds that run once: Jobs and Pods.
type runKind interface {
	// startsHere reports whether an original that has run nowhere is to run on this target.
	startsHere(s *step) bool
	// submit sends the request that creates the copy.
	submit(ctx context.Context, s *step, want *translate.Copy, origin translate.Origin) error
	// outcomeUnknown returns the final status of an original that may have run.
	outcomeUnknown(original *translate.Object, message string) translate.Status
}

// run is the part of a step that keeps a Job or Pod from running twice.
type run struct {
	s    *step
	kind runKind
}

// runRecord returns the target on which an original is recorded to run, or "".
func runRecord(original *translate.Object) string {
	return translate.Annotation(original, v1alpha1.RunOnAnnotation)
}

// recorded says which target the original's run is recorded for.
func (s *step) recorded() retention.Record {
	switch runRecord(s.original) {
	case "":
		return retention.NotRecorded
	case s.remote.Target.Ref.String():
		return retention.RecordedHere
	}
	return retention.RecordedElsewhere
}

// admit reports whether the original may be applied here. If not, it returns where the object stands.
func (r run) admit(ctx context.Context) (reached binding.Progress, proceed bool, err error) {
	s := r.s
	known := retention.Run{
		Record:         s.recorded(),
		Started:        s.kind.Started(s.original),
		Finished:       translate.Finished(s.original),
		HasCopy:        s.existing != nil,
		Primary:        s.Assignment.Spec.Primary,
		StartsHere:     r.kind.startsHere(s),
		NeverSent:      s.notes.Unsent == s.original.GetUID(),
		NamespaceFound: s.TargetNamespace != "",
	}
	switch known.Next() {
	case retention.SendRun:
		return binding.Waiting, true, nil
	case retention.RecordRun:
		err := r.record(ctx, s.remote.Target.Ref.String())
		return binding.Waiting, err == nil, err
	case retention.AwaitNamespace:
		return binding.Waiting, false, nil
	case retention.LookForCopy:
		reached, err := r.lookForCopy(ctx)
		return reached, false, err
	case retention.LookForTarget:
		return binding.Withheld, false, r.lookForTarget(ctx)
	default:
		return binding.Withheld, false, nil
	}
}

// record writes a target's name on the original, or with "" takes the record back.
func (r run) record(ctx context.Context, name string) error {
	return r.s.wroteOriginal(r.s.hub.Originals.RecordRun(ctx, r.s.kind, r.s.original, name))
}

// lookForCopy fails a run that was recorded for this target, if a live read finds no copy.
func (r run) lookForCopy(ctx context.Context) (binding.Progress, error) {
	s := r.s
	if err := s.look(ctx); err != nil {
		return binding.Waiting, err
	}
	// A create may still be on its way. It may also be the previous replica's, which may yet take its record back.
	if s.existing != nil || min(time.Since(s.notes.SentAt), time.Since(s.runnerStarted)) < s.timings.LateCreate {
		return binding.Waiting, queue.ErrAgain
	}
	return binding.Withheld, r.giveUp(ctx, "its copy on target "+s.remote.Target.Ref.String()+" is missing")
}

// lookForTarget fails a run that was recorded for a target which the namespace has left.
func (r run) lookForTarget(ctx context.Context) error {
	hub, namespace, record := r.s.hub, r.s.binding.Namespace, runRecord(r.s.original)
	there := func(a v1alpha1.Assignment) bool { return a.Spec.TargetRef.String() == record }
	var cached v1alpha1.AssignmentList
	if err := hub.Cache.List(ctx, &cached, client.MatchingFields{lookup.ByNamespace: namespace}, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing Assignments: %w", err)
	}
	if slices.ContainsFunc(cached.Items, there) {
		return queue.ErrAgain
	}
	live, err := lookup.LiveAssignments(ctx, hub.Live, namespace)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(live, there) {
		return queue.ErrAgain
	}
	return r.giveUp(ctx, "its namespace has left target "+record)
}

func (r run) giveUp(ctx context.Context, cause string) error {
	message := fmt.Sprintf("The %s may have run, and %s. It is not run again; to do so, create it anew without the annotation %s.",
		r.s.kind.Name, cause, v1alpha1.RunOnAnnotation)
	return r.s.fail(ctx, r.kind.outcomeUnknown(r.s.original, message), v1alpha1.ReasonOutcomeUnknown, message)
}

// fail gives a run-once original its final status.
func (s *step) fail(ctx context.Context, status translate.Status, reason, message string) error {
	if err := s.wroteOriginal(s.hub.Originals.SetStatus(ctx, s.kind, s.original, status)); err != nil {
		return err
	}
	s.warn(reason, message)
	return nil
}

// create records the target on the original, and only then makes the copy.
// The record is a compare-and-swap, so at most one runner gets past it.
func (r run) create(ctx context.Context, want *translate.Copy) error {
	s := r.s
	// This also shows that the link works right now, which keeps a create with an unknown outcome rare.
	if err := s.fetch(ctx); err != nil {
		return err
	}
	if s.existing != nil {
		s.existing = nil
		return queue.ErrAgain
	}
	ctx, cancel := outlive(ctx, shutdownGrace)
	defer cancel()

	if s.recorded() == retention.NotRecorded {
		err := r.record(ctx, s.remote.Target.Ref.String())
		if apierrors.IsConflict(err) {
			return queue.ErrAgain
		}
		// A record whose answer was lost may have been written, and is then this runner's.
		if s.notes.Unsent = s.original.GetUID(); err != nil {
			return err
		}
	}

	origin := s.newOrigin(want)
	origin.Stamp = s.hub.History.Stamp()
	var sent atomic.Bool
	s.notes.Unsent, s.notes.SentAt = "", time.Now()
	err := r.kind.submit(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }}), s, want, origin)
	if err == nil || (sent.Load() && !refusal.NotStored(err)) {
		return err
	}
	// Taking the record back lets the retry survive a restart, or happen elsewhere.
	s.notes.Unsent = origin.UID
	if r.record(ctx, "") == nil {
		s.notes.Unsent = ""
	}
	return err
}

// outlive returns a context that ends grace after ctx does.
func outlive(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() { stop(); cancel() }
}
