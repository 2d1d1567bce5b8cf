package mirrors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// cacheLag bounds the wait for a write to show in the hub's watch.
const cacheLag = 5 * time.Second

var (
	errNoRoom   = errors.New("the budget has no room for it")
	errTooLarge = fmt.Errorf("it is larger than %d KiB", mirror.MaxBytes>>10)
)

// memory is what one step leaves for the next.
type memory struct {
	// wrote is the version of the last write, which keeps a step from acting on a cache that has not seen it.
	wrote   string
	wroteAt time.Time
	// removed is the last mirror that was deleted, and ended the last that was left terminating.
	removed, ended types.UID
	// refused is true from when the hub refuses a change until the mirror is up to date.
	refused bool
	// foreign holds the owners that have no counterpart.
	foreign []types.UID
	// sentStatus and storedStatus are the digests of the last status written, and of what the hub made of it.
	sentStatus, storedStatus string
	pod                      podstatus.Memory
}

// step is one look at one name.
type step struct {
	*Mirrors
	feed   *feed
	key    key
	entry  entry
	memory *memory
	// born is the real object, and current its mirror. Either may be nil.
	born    *mirror.Object
	current *record
}

// syncMirror brings the mirror of one name up to date.
func (m *Mirrors) syncMirror(ctx context.Context, k key) error {
	f := m.feed(k.kind, k.namespace)
	if f == nil || !f.cache.Synced() {
		return nil // A feed queues everything once it is filled.
	}
	s := &step{Mirrors: m, feed: f, key: k, born: f.cache.Get(f.targetNamespace, k.name)}
	m.locked(func() {
		e := f.entry(k.name)
		s.entry, s.memory, e.shed = *e, e.memory, false
	})
	records := m.hub.shelves.find(m.ref, k)
	if s.aheadOf(records) {
		return errAgain
	}
	err := s.run(ctx, records)
	if errors.Is(err, errNoPlace) || errors.Is(err, errOwnerAwaited) {
		err = nil
	}
	s.conclude(err, len(records) == 0 && (s.born == nil || mirror.OmissionOf(s.born) == mirror.Excluded))
	if errors.Is(err, errNoRoom) || errors.Is(err, errTooLarge) {
		return nil // The review queues it when there is room, and the watch when it has changed.
	}
	return err
}

// conclude records how a step ended, and forgets a name that has nothing on either side.
func (s *step) conclude(err error, vacant bool) {
	f, name := s.feed, s.key.name
	var before error
	failed := err != nil && !transient(err)
	s.locked(func() {
		switch before = f.failures[name]; {
		case failed:
			f.failures[name] = err
		case err == nil || errors.Is(before, errNoRoom):
			delete(f.failures, name)
		}
		if vacant {
			s.depend(s.key, f.entry(name), nil)
			delete(f.entries, name)
			delete(f.refusals, name)
		}
	})
	if errors.Is(err, errNoRoom) && s.key.kind != mirror.Events {
		s.starved.Store(true)
	} else if failed && before == nil && s.born != nil {
		s.wakeDependents(s.born.GetUID())
	}
}

// transient reports whether an error only asks for another attempt.
func transient(err error) bool {
	return errors.Is(err, errAgain) || errors.Is(err, context.Canceled) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) ||
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

// aheadOf reports whether the hub's watch has yet to bring the last write.
func (s *step) aheadOf(records []*record) bool {
	caughtUp := func(version string) bool {
		order, err := resourceversion.CompareResourceVersion(version, s.memory.wrote)
		return err == nil && order >= 0
	}
	return time.Since(s.memory.wroteAt) < cacheLag && !caughtUp(s.entry.seen) &&
		!slices.ContainsFunc(records, func(r *record) bool { return caughtUp(r.GetResourceVersion()) })
}

func (s *step) run(ctx context.Context, records []*record) error {
	if err := s.clearOut(ctx, records); err != nil {
		return err
	}
	if s.key.kind == mirror.Pods && s.deletionStands() && s.current == nil {
		return nil
	}
	if s.current != nil && s.entry.shed {
		return cmp.Or(s.retire(ctx, s.current), errNoRoom)
	}
	if wanted, err := s.wanted(ctx); !wanted {
		return err
	}
	counterparts, err := s.counterparts(ctx)
	if err != nil {
		if s.current != nil {
			// It stays as it is, among owners that are going or not known, and goes on showing the truth.
			if err := s.bringStatusUp(ctx); err != nil {
				return err
			}
		}
		return err
	}
	placed := s.feed.placed.Load()
	want := s.key.kind.Up(s.born, mirror.Setting{Owner: s.owner, Namespace: s.key.namespace, Primary: placed.Primary, Counterparts: counterparts})
	if s.current == nil {
		err = s.create(ctx, want, placed.Several)
	} else {
		err = s.update(ctx, want, placed.Several)
	}
	if err != nil {
		return err
	}
	return s.bringStatusUp(ctx)
}

// wanted reports whether there is a mirror to make or to update.
func (s *step) wanted(ctx context.Context) (bool, error) {
	if s.born == nil || (s.current != nil && s.current.dying()) || (s.current == nil && s.born.GetDeletionTimestamp() != nil) {
		return false, nil
	}
	var ns corev1.Namespace
	if err := s.hub.clients.Cache.Get(ctx, client.ObjectKey{Name: s.key.namespace}, &ns, client.UnsafeDisableDeepCopy); err != nil || ns.DeletionTimestamp != nil {
		return false, client.IgnoreNotFound(err)
	}
	if mirror.OmissionOf(s.born) == mirror.Crowded {
		if s.current == nil && !s.hasRoom() {
			return false, errNoRoom
		}
		whole, err := s.get(ctx, s.key.kind.GroupVersionResource, s.key.name)
		if err != nil {
			return false, err
		} else if whole == nil || whole.GetUID() != s.born.GetUID() {
			return false, errAgain
		}
		s.born = whole
		s.key.kind.TrimReal(whole, s.owner)
	}
	if mirror.OmissionOf(s.born) == mirror.TooLarge {
		return false, errTooLarge
	}
	return mirror.OmissionOf(s.born) == "", nil
}

// clearOut picks the real object's mirror, and removes the others of its name.
func (s *step) clearOut(ctx context.Context, records []*record) error {
	for _, r := range records {
		shows := s.born != nil && r.mark.UID == s.born.GetUID()
		var err error
		switch {
		case r.GetUID() == s.memory.removed:
		case shows && s.current == nil && !r.mark.Retired && mirror.OmissionOf(s.born) != mirror.Excluded:
			s.current = r
		case r.dying():
		case shows:
			err = s.retire(ctx, r)
		default:
			err = s.bury(ctx, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bury removes a mirror whose real object is not in the cache, which alone proves nothing.
func (s *step) bury(ctx context.Context, r *record) error {
	if s.entry.gone != r.mark.UID {
		o, err := s.get(ctx, s.key.kind.GroupVersionResource, s.key.name)
		if err != nil {
			return err
		}
		if o != nil && o.GetUID() == r.mark.UID {
			return errAgain
		}
	}
	if s.collectedInForeground(r) {
		return errAgain
	}
	err := s.writer.delete(ctx, r, 0)
	if err == nil {
		s.memory.removed = r.GetUID()
	}
	return err
}

// collectedInForeground reports whether the hub's garbage collector is about to take a mirror that may have
// dependents. If it went sooner, the deletion of its owner would end before their real Pods have.
func (s *step) collectedInForeground(r *record) bool {
	return r.kind != mirror.Pods && r.kind != mirror.Events && slices.ContainsFunc(r.kind.References(r.Object), func(ref mirror.Reference) bool {
		copies, sent := s.target.Sent(ref.GroupKind)
		if !sent {
			return false
		}
		owner := s.hub.clients.Originals.Get(copies.Kind, s.key.namespace, ref.Name)
		return owner != nil && owner.GetUID() == ref.UID && owner.GetDeletionTimestamp() != nil && slices.Contains(owner.GetFinalizers(), metav1.FinalizerDeleteDependents)
	})
}

func (s *step) retire(ctx context.Context, r *record) error {
	err := s.writer.retire(ctx, r)
	if err == nil {
		s.memory.removed = r.GetUID()
	}
	return err
}

// get reads the target live. A target that does not answer is for the heartbeat to report.
func (s *step) get(ctx context.Context, resource schema.GroupVersionResource, name string) (*translate.Object, error) {
	o, err := s.target.Get(ctx, resource, s.feed.targetNamespace, name)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, errAgain
	}
	return o, err
}
