package mirrors

import (
	"context"
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Copies are a target's copies of one kind.
type Copies struct {
	Kind  *translate.Kind
	Cache *watchcache.Cache
}

// eventRetries gives the copy that an event is about some seconds to show in its own watch.
const eventRetries = 7

var (
	// errNoPlace means that the object is not one to mirror: an event without a
	// subject on the hub, or a Secret that no copy owns.
	errNoPlace = errors.New("nothing on the hub goes with it")
	// errOwnerAwaited means that an owner's mirror has yet to be made, which will queue its dependents.
	errOwnerAwaited = errors.New("its owner has no mirror yet")
)

// counterparts finds on the hub what the real object names. It fails while an owner should have a
// counterpart and has none that stays: the hub would collect a mirror whose owner it does not have.
func (s *step) counterparts(ctx context.Context) (map[types.UID]mirror.Counterpart, error) {
	references := s.feed.kind.References(s.born)
	uids := make([]types.UID, len(references))
	for i, ref := range references {
		uids[i] = ref.UID
	}
	s.locked(func() { s.depend(s.key, s.feed.entry(s.key.name), uids) })

	found, ofCopy := map[types.UID]mirror.Counterpart{}, false
	for _, ref := range references {
		hubs, err := s.counterpart(ctx, ref)
		switch {
		case err != nil:
			return nil, err
		case hubs.Object == nil:
		case hubs.GetDeletionTimestamp() != nil && s.feed.kind != mirror.Events:
			return nil, errAgain
		default:
			found[ref.UID], ofCopy = hubs, ofCopy || hubs.Original
		}
	}
	if (s.feed.kind == mirror.Secrets && !ofCopy) || (s.feed.kind == mirror.Events && len(found) == 0) {
		return nil, errNoPlace
	}
	return found, nil
}

// counterpart returns none, and no error, for an object that the hub is not meant to have.
func (s *step) counterpart(ctx context.Context, ref mirror.Reference) (mirror.Counterpart, error) {
	is := func(uid types.UID) bool { return uid == ref.UID || ref.UID == "" }
	copies, sent := s.target.Sent(ref.GroupKind)
	// This is asked first, since a cache that fills after the lookup must not make the owner seem foreign.
	filling := sent && !copies.Cache.Synced() && copies.Cache.LastErr() == nil
	if sent {
		o := copies.Cache.Get(s.feed.targetNamespace, ref.Name)
		if origin, ours := s.owner.OriginOf(o); ours && is(o.GetUID()) {
			if original := s.hub.clients.Originals.Get(copies.Kind, s.key.namespace, ref.Name); original != nil && original.GetUID() == origin.UID {
				return mirror.Counterpart{Object: original, Original: true}, nil
			}
			return mirror.Counterpart{}, s.missing()
		}
	}
	f, unread := s.feedOf(ref)
	if f != nil {
		for _, r := range s.hub.shelves.find(s.ref, f.key(ref.Name)) {
			if is(r.mark.UID) && !r.mark.Retired {
				return mirror.Counterpart{Object: r.Object}, nil
			}
		}
	}
	switch {
	case s.feed.kind == mirror.Events && sent:
		return mirror.Counterpart{}, s.missing()
	case s.feed.kind == mirror.Events:
		return mirror.Counterpart{}, nil
	case unread, filling:
		return mirror.Counterpart{}, errAgain
	case f != nil:
		if o := f.cache.Get(f.targetNamespace, ref.Name); o != nil && is(o.GetUID()) && mirror.OmissionOf(o) != mirror.Excluded {
			return mirror.Counterpart{}, s.awaitMirror(f, ref.Name)
		} else if !sent {
			return mirror.Counterpart{}, errAgain // The watch is behind, or the owner has gone and this is about to.
		}
	case !sent:
		return mirror.Counterpart{}, nil
	}
	return mirror.Counterpart{}, s.confirmForeign(ctx, copies, ref, f != nil)
}

// missing is the error for a copy, or what may be one, whose original is not known.
func (s *step) missing() error {
	if s.feed.kind == mirror.Events && s.events.NumRequeues(s.key) >= eventRetries {
		return errNoPlace
	}
	return errAgain
}

// feedOf returns the feed of a reference's kind, or nil if that is not mirrored or cannot be. unread is true while that is not known.
func (s *step) feedOf(ref mirror.Reference) (f *feed, unread bool) {
	for _, resource := range s.selected() {
		switch kind, err := s.hub.kindOf(resource); {
		case kind == nil:
			unread = unread || (err == nil && resource.Group == ref.Group)
		case kind.GroupKind() == ref.GroupKind:
			if f = s.Mirrors.feed(kind, s.key.namespace); f != nil && f.cache.Synced() {
				return f, false
			}
			return nil, f == nil || f.cache.LastErr() == nil
		}
	}
	return nil, unread
}

// awaitMirror lets an object do without an owner that the hub refuses.
func (s *step) awaitMirror(f *feed, name string) (err error) {
	s.locked(func() {
		if failure := f.failures[name]; failure == nil || errors.Is(failure, errNoRoom) {
			err = errOwnerAwaited
		}
	})
	return err
}

// confirmForeign asks the target about an owner, of a kind that is sent, that no cache has.
// It succeeds if that was born there and is not to be mirrored.
func (s *step) confirmForeign(ctx context.Context, copies Copies, ref mirror.Reference, mirrored bool) error {
	if slices.Contains(s.memory.foreign, ref.UID) {
		return nil
	}
	o, err := s.get(ctx, copies.Kind.GroupVersionResource, ref.Name)
	if err != nil {
		return err
	}
	if _, isCopy := s.owner.OriginOf(o); isCopy || o == nil || o.GetUID() != ref.UID || (mirrored && !copies.Kind.NeverSent(o)) {
		return errAgain
	}
	s.memory.foreign = append(s.memory.foreign, ref.UID)
	return nil
}

// depend files a name under the UIDs that it refers to, in place of those before. The caller holds the lock.
func (m *Mirrors) depend(k key, e *entry, uids []types.UID) {
	for _, uid := range e.names {
		if delete(m.dependents[uid], k); len(m.dependents[uid]) == 0 {
			delete(m.dependents, uid)
		}
	}
	e.names = uids
	for _, uid := range uids {
		if m.dependents[uid] == nil {
			m.dependents[uid] = map[key]bool{}
		}
		m.dependents[uid][k] = true
	}
}

func (m *Mirrors) wakeDependents(uid types.UID) {
	var keys []key
	m.locked(func() { keys = slices.Collect(maps.Keys(m.dependents[uid])) })
	for _, k := range keys {
		m.enqueue(k)
	}
}
