package mirrors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
)

// overduePoll is how often an overdue deletion of a mirror Pod is looked at again, in case the reason to wait has gone.
const overduePoll = 5 * time.Second

// Tenancy says which targets may have mirrors in one namespace.
type Tenancy struct {
	// Going is true if the namespace is being deleted.
	Going bool
	// Targets holds those that have an Assignment of it.
	Targets map[v1alpha1.TargetReference]*v1alpha1.SyncTarget
}

// entitles reports whether a mirror may stay.
func (h *Hub) entitles(t Tenancy, r *record) bool {
	target := t.Targets[r.mark.TargetRef()]
	if t.Going || target == nil {
		return false
	}
	return slices.Contains(h.watches.selected(target), r.kind.Ref())
}

// HasMirrors reports whether Sweep could have anything to do in a namespace.
func (h *Hub) HasMirrors(namespace string) bool { return len(h.index.targetsIn(namespace)) > 0 }

// Sweep removes the mirrors of a namespace that no target is entitled to, and ends the deletions of mirror Pods and claims that
// have waited long enough. It needs no runner. It picks mirrors by the cached Tenancy, and confirms them
// with the live one before it removes any. It returns when to look again, or zero.
func (h *Hub) Sweep(ctx context.Context, namespace string, cached Tenancy, live func() (Tenancy, error)) (time.Time, error) {
	var unentitled []*record
	var wake time.Time
	var errs []error
	for _, target := range h.index.targetsIn(namespace) {
		for _, r := range h.index.list(target, namespace) {
			var at time.Time
			var err error
			switch {
			case r.dying():
			case !h.entitles(cached, r):
				unentitled = append(unentitled, r)
			case r.kind == mirror.Pods && r.GetDeletionTimestamp() != nil:
				at, err = h.endDeletion(ctx, r, cached.Targets[target])
			case r.kind == mirror.Claims && mirror.AwaitsTarget(r.Object):
				at, err = h.endRequest(ctx, r, cached.Targets[target])
			}
			if errs = append(errs, err); wake.IsZero() || (!at.IsZero() && at.Before(wake)) {
				wake = at
			}
		}
	}
	if len(unentitled) > 0 {
		errs = append(errs, h.removeUnentitled(ctx, unentitled, live))
	}
	return wake, errors.Join(errs...)
}

// ErrStale means that a live read has shown the cache to be behind.
var ErrStale = errors.New("the cache is behind")

func (h *Hub) removeUnentitled(ctx context.Context, records []*record, live func() (Tenancy, error)) error {
	tenancy, err := live()
	if err != nil {
		return err
	}
	// Owners go last, or the garbage collector would race for their dependents.
	slices.SortFunc(records, func(a, b *record) int { return removalOrder(a.kind) - removalOrder(b.kind) })
	var errs []error
	for _, r := range records {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case h.entitles(tenancy, r):
			errs = append(errs, ErrStale)
		case !slices.ContainsFunc(h.index.find(r.mark.TargetRef(), r.key()), func(now *record) bool { return now.GetUID() == r.GetUID() }):
		case tenancy.Going:
			errs = append(errs, h.sweeper.remove(ctx, r))
		default:
			if r.requested() {
				tellRefused(h.clients.Events, tenancy.Targets[r.mark.TargetRef()], r, "its namespace has left the target, or claims are no longer mirrored from there")
			}
			errs = append(errs, h.sweeper.retire(ctx, r))
		}
	}
	return errors.Join(errs...)
}

func removalOrder(kind *mirror.Kind) int {
	switch kind {
	case mirror.Pods:
		return 0
	case mirror.Events:
		return 2
	}
	return 1
}

// endDeletion removes a terminating mirror Pod that its runner has not removed, because the real Pod is still there or
// out of reach. It waits for the Pod's grace period. If a user asked for the deletion it waits for the target's as well, so
// that the request can still arrive. It returns when to look again, or zero.
func (h *Hub) endDeletion(ctx context.Context, r *record, target *v1alpha1.SyncTarget) (time.Time, error) {
	due := r.GetDeletionTimestamp().Time
	if time.Now().Before(due) {
		return due, nil
	}
	if left := time.Until(due.Add(target.GracePeriod())); left > 0 {
		facts, err := liveHub{h.clients.Live}.explain(ctx, r)
		if err != nil || facts.DeletedByUser() {
			return time.Now().Add(min(left, overduePoll)), err
		}
	}
	if left := time.Until(due.Add(min(shutdownSlack, target.GracePeriod()))); left > 0 {
		if awaited, err := h.awaitedByOwner(ctx, r); awaited || err != nil {
			return time.Now().Add(min(left, overduePoll)), err
		}
	}
	return time.Time{}, h.sweeper.retire(ctx, r)
}

// endRequest removes the deleted mirror of a claim once that request has lapsed, which its runner
// cannot do while the target is lost or paused. The claim stays. It returns when to look again, or zero.
func (h *Hub) endRequest(ctx context.Context, cached *record, target *v1alpha1.SyncTarget) (time.Time, error) {
	if due := cached.GetDeletionTimestamp().Add(retention.RequestLife(target.GracePeriod())); time.Now().Before(due) {
		return due, nil
	}
	r, err := h.sweeper.stillDeleted(ctx, cached)
	if r == nil || !mirror.AwaitsTarget(r.Object) {
		return time.Time{}, err
	}
	if r.requested() {
		tellRefused(h.clients.Events, target, r, whyLapsed)
	}
	return time.Time{}, h.sweeper.retire(ctx, r)
}

// shutdownSlack is how much longer than its mirror's grace period a real Pod may take to go:
// its own period began later, and its kubelet clears up only after that.
const shutdownSlack = 30 * time.Second

// awaitedByOwner reports whether one of a mirror's owners is being deleted in the foreground.
func (h *Hub) awaitedByOwner(ctx context.Context, r *record) (bool, error) {
	for _, ref := range r.GetOwnerReferences() {
		owner := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}}
		err := h.clients.Live.Get(ctx, client.ObjectKey{Namespace: r.GetNamespace(), Name: ref.Name}, owner)
		if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
			return false, fmt.Errorf("reading %s %s on the hub: %w", ref.Kind, ref.Name, err)
		}
		if owner.UID == ref.UID && owner.DeletionTimestamp != nil && slices.Contains(owner.Finalizers, metav1.FinalizerDeleteDependents) {
			return true, nil
		}
	}
	return false, nil
}
