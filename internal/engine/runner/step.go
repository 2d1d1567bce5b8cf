package runner

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/metrics"
)

// memory is what one step of an object leaves for the next. Losing it costs a
// request or two, and never correctness.
type memory struct {
	// wroteCopy and wroteOriginal keep a step from acting on a cache that has not seen its last write.
	wroteCopy, wroteOriginal written
	// wroteToken does the same for the Secret of a token.
	wroteToken written
	// accountMissed is when the original's ServiceAccount was first found missing, if it still is.
	accountMissed time.Time
	// grants are the tokens that the original's pods need. The steps of those tokens read them.
	grants atomic.Pointer[[]translate.Grant]
	// fields is the translate.FieldsDigest after our last apply.
	fields string
	// sentStatus and storedStatus are the digests of the last status written, and of what the hub made of it.
	sentStatus, storedStatus string
	// copied is the original that has had a copy, and unsent the run-once one that provably has not.
	copied, unsent types.UID
	// conflicts counts the updates in a row that found the copy changed.
	conflicts int
	// warned is the last translate.Copy.Warning that was given.
	warned string
	// sentAt is when a run-once create last went out.
	sentAt time.Time
	// podStatus does for a Pod what sentStatus and storedStatus do for other kinds.
	podStatus podstatus.Memory
}

// cacheLag bounds the wait for a write to show in a cache. It never does if the
// object was deleted again while the watch was down.
const cacheLag = 5 * time.Second

type written struct {
	version string
	at      time.Time
}

func wrote(o *translate.Object) written { return written{o.GetResourceVersion(), time.Now()} }

// aheadOf reports whether the cached object predates the write, and forgets the write once it does not.
func (w *written) aheadOf(cached *translate.Object) bool {
	if time.Since(w.at) > cacheLag {
		return false
	}
	if cached == nil {
		return true
	}
	if order, err := resourceversion.CompareResourceVersion(cached.GetResourceVersion(), w.version); err == nil && order < 0 {
		return true
	}
	*w = written{}
	return false
}

// step is one look at one object.
type step struct {
	*Runner
	view
	lane    *lane
	binding *binding
	entry   entry
	name    string

	// original is nil if the hub has none, and existing if the target has no copy of ours.
	original, existing *translate.Object
	origin             translate.Origin
	// changedCopy is true once the target has taken a write.
	changedCopy bool
}

// syncObject brings one copy, and its original's status, up to date.
func (r *Runner) syncObject(ctx context.Context, l *lane, name types.NamespacedName) error {
	b := r.binding(name.Namespace)
	if b == nil {
		return nil
	}
	key := objectKey{l.kind, name.Name}
	s := &step{Runner: r, lane: l, binding: b, name: name.Name}
	s.view, s.entry = b.begin(key)
	s.load()

	memory := s.entry.memory
	if memory.wroteCopy.aheadOf(s.existing) || (s.original != nil && memory.wroteOriginal.aheadOf(s.original)) {
		// Not finish, which would forget a deletion that this step has not acted on.
		b.locked(func() { b.entry(key).running = false })
		s.measure(true)
		return errAgain
	}

	reached, err := s.run(ctx)
	s.measure(err != nil || reached == waiting)
	result := outcome{progress: reached, statefulCopy: s.existing != nil && s.origin.Stateful}
	switch {
	case err == nil || errors.Is(err, errPaused):
	case r.transient(err):
		result.failure, result.unauthorized, result.reason = s.entry.failure, s.entry.unauthorized, s.entry.reason
	default:
		result.failure, result.unauthorized = describe(err), unauthorized(err)
		if errors.Is(err, errForeign) {
			result.reason = v1alpha1.FailureForeignName
		}
		s.reportFailure(ctx, result.failure)
		metrics.SyncFailed(causeOf(err))
		if _, broken := errors.AsType[*url.Error](err); broken {
			r.link.probeNow()
		}
	}
	b.finish(key, s.entry, result)
	if result.unauthorized != s.entry.unauthorized {
		r.healthChanged()
	}
	if s.assignment.Ending() {
		r.chores.AddAfter(namespaceChore(b.namespace), endingDelay)
	}
	if errors.Is(err, errPaused) && r.Target().Spec.Paused {
		return nil
	}
	return err
}

func (s *step) load() {
	s.original = s.source.Originals.Get(s.lane.kind, s.binding.namespace, s.name)
	s.see(s.lane.copies.Get(s.targetNamespace, s.name))
}

// see takes o as the copy, if it has our mark.
func (s *step) see(o *translate.Object) {
	s.existing = nil
	if origin, ours := s.conn.Owner.OriginOf(o); ours {
		s.existing, s.origin = o, origin
	}
}

// fetch reads the copy live. It fails if someone else's object has the name.
func (s *step) fetch(ctx context.Context) error {
	o, err := s.cluster.get(ctx, s.lane.kind.GroupVersionResource, s.targetNamespace, s.name)
	if err != nil {
		return err
	}
	if s.see(o); o != nil && s.existing == nil {
		return errForeign
	}
	return nil
}

var errForeign = errors.New("the target has an object of this name that Holdfast did not make; remove or rename one of the two")

func (s *step) run(ctx context.Context) (progress, error) {
	if err := s.answerTombstones(ctx); err != nil {
		return leaving, err
	}
	if s.lane.kind == translate.Pods {
		return s.runPod(ctx)
	}
	s.followTokenBasis()
	if s.original == nil && s.existing == nil && isToken(objectKey{s.lane.kind, s.name}) {
		return s.syncToken(ctx)
	}
	state := s.stateOf(s.original)
	wanted := (state == retention.OriginalPresent || state == retention.OriginalFinalizing) && !s.assignment.Ending()
	switch {
	case wanted:
		return s.send(ctx)
	case s.existing != nil:
		return s.retire(ctx, state)
	case s.original != nil:
		return withheld, nil
	case s.targetNamespace == "":
		// There may be a copy in a namespace that has yet to be found, so what was seen of the original must be kept.
		return withheld, nil
	}
	return absent, nil
}

// stateOf says what became of the copy's original, given what has its name on the hub.
func (s *step) stateOf(original *translate.Object) retention.Original {
	if s.existing != nil && (original == nil || original.GetUID() != s.origin.UID) {
		switch {
		case s.source.Originals.WentDetached(s.origin.UID):
			return retention.OriginalDetached
		case s.leftRunning(s.origin.UID):
			return retention.OriginalTaken
		case slices.Contains(s.entry.deleted, s.origin.UID) || tombstoned(s.assignment, s.origin.UID):
			return retention.OriginalDeleted
		case original == nil && !s.origin.Stateful && !s.lane.kind.RunOnce && !s.inherited() && s.source.Originals.SeenDeleted(s.origin.UID):
			// It went before this runner began, perhaps under an owner that did not live to record the copy.
			return retention.OriginalDeleted
		case original == nil || original.GetDeletionTimestamp() != nil || s.isAnotherRun(original),
			s.assignment.NamespaceTombstone() != nil: // The namespace has been made again.
			return retention.OriginalUncached
		}
	}
	switch {
	case original == nil:
		return retention.OriginalUncached
	case translate.Detached(original):
		return retention.OriginalDetached
	case original.GetDeletionTimestamp() == nil:
		return retention.OriginalPresent
	case s.lane.kind.Taken(original):
		return retention.OriginalTaken
	case translate.HeldByOthers(original) && s.lane.kind != translate.Pods:
		// A Pod's finalizers may be waiting for it to stop.
		return retention.OriginalFinalizing
	}
	return retention.OriginalDeleted
}

// restored reports, without a request, whether the hub has no record of making the copy.
func (s *step) restored() bool {
	return s.inherited() || !s.source.History.Known(s.origin.Stamp)
}

// inherited reports whether the copy was made under an earlier Assignment, or an earlier CRD.
func (s *step) inherited() bool {
	return s.origin.Assignment != s.assignment.UID || s.origin.Definition != s.lane.kind.Definition
}

// answerTombstones says how far the target has followed the deletions of this name.
func (s *step) answerTombstones(ctx context.Context) error {
	for _, t := range s.assignment.Spec.Tombstones {
		if t.GroupResource != s.lane.kind.Ref() || t.Name != s.name || s.binding.answered(t.UID) == v1alpha1.TombstoneDone {
			continue
		}
		if s.targetNamespace == "" {
			continue // The namespace chore answers for a namespace that is not there.
		}
		if s.existing == nil {
			if err := s.fetch(ctx); err != nil && !errors.Is(err, errForeign) {
				return err
			}
		}
		switch {
		case s.existing == nil || s.origin.UID != t.UID || translate.OrphanReason(s.existing) != "":
			s.binding.answer(t.UID, v1alpha1.TombstoneDone)
		case s.existing.GetDeletionTimestamp() != nil:
			s.binding.answer(t.UID, v1alpha1.TombstoneDeleting)
		}
	}
	return nil
}

func (s *step) reportFailure(ctx context.Context, message string) {
	if message == s.entry.failure {
		return
	}
	log.FromContext(ctx).Info("Cannot sync", "kind", s.lane.kind.Name, "namespace", s.binding.namespace, "name", s.name, "cause", message)
	if s.original != nil {
		s.warn("SyncFailed", message)
	}
}

// warn leaves an event on the original.
func (s *step) warn(reason, message string) {
	s.source.Events.Eventf(s.original, s.assignment, corev1.EventTypeWarning, reason, "Sync", "Target %s: %s", s.ref.Name, message)
}
