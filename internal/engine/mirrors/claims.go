package mirrors

import (
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

const whyLapsed = "the request could not be passed on in time, and the claim may be wanted again by now; if it is not, delete it again"

// forwardClaimDeletion deletes the claim whose mirror a user has deleted. Nothing is remembered of that request,
// as it is for a Pod: the mirror stays Terminating until the claim has gone, or is found to stay.
func (rq *requests) forwardClaimDeletion(ctx context.Context, w *targetWatch, k key) error {
	for _, r := range rq.index.find(rq.ref, k) {
		if r.GetDeletionTimestamp() == nil {
			continue
		}
		if err := rq.deleteClaim(ctx, w, r); err != nil {
			return err
		}
	}
	return nil
}

func (rq *requests) deleteClaim(ctx context.Context, w *targetWatch, cached *record) error {
	claim, err := rq.target.Get(ctx, w.kind.GroupVersionResource, w.targetNamespace, cached.mark.Name)
	if err != nil || claim == nil || claim.GetUID() != cached.mark.UID {
		return err
	}
	if claim.GetDeletionTimestamp() != nil {
		if err := rq.notePassedOn(ctx, cached); err != nil || !cached.unprotects(claim) {
			return err
		}
		return rq.target.Unprotect(ctx, claim)
	}
	r, err := rq.writer.stillDeleted(ctx, cached)
	if r == nil {
		return err
	}
	facts, err := rq.hub.explain(ctx, r)
	if err != nil {
		return err
	}
	facts.Released = !mirror.Held(r.Object)
	asked := facts.DeletedByUser()
	facts.Lapsed = retention.RequestLapsed(time.Since(r.GetDeletionTimestamp().Time), rq.target.SyncTarget().GracePeriod())

	deleted, err := rq.target.DeleteReal(ctx, w.namespace, w.kind, facts, claim, target.Terms{})
	switch {
	case refused(err):
		rq.tellRefused(r, err.Error())
	case err != nil:
		return err
	case deleted:
		return rq.notePassedOn(ctx, r)
	case asked && facts.Lapsed:
		rq.tellRefused(r, whyLapsed)
	case asked:
		rq.tellRefused(r, "its namespace is leaving the target, or the hub is being restored or removed")
	}
	// The claim stays. Its mirror is removed, to be made again without the deletion timestamp.
	return rq.writer.retire(ctx, r)
}

// notePassedOn records on a deleted mirror that its claim is going, so that the request is never reported as refused.
func (rq *requests) notePassedOn(ctx context.Context, r *record) error {
	if !r.requested() {
		return nil
	}
	_, err := rq.writer.patch(ctx, r, 0, types.MergePatchType, mirror.PassedOnPatch(r.Object))
	return client.IgnoreNotFound(err)
}

// stillDeleted reads a deleted mirror live, since the request may have been called off. It returns nil if that mirror has gone.
func (w writer) stillDeleted(ctx context.Context, cached *record) (*record, error) {
	o, err := w.in(cached.kind, cached.Object).Get(ctx, cached.GetName(), metav1.GetOptions{})
	r := recordOf(cached.kind, o)
	if err != nil || r == nil || r.GetUID() != cached.GetUID() || r.GetDeletionTimestamp() == nil {
		return nil, client.IgnoreNotFound(err)
	}
	return r, nil
}

// showClaimDeletion makes the mirror of a claim that is being deleted on the target read Terminating.
// The mirror must have lost Holdfast's finalizer first, or this would pass for a user's request.
func (s *syncer) showClaimDeletion(ctx context.Context, t *task) error {
	if t.real.GetDeletionTimestamp() == nil || t.current.GetDeletionTimestamp() != nil || mirror.Held(t.current.Object) {
		return nil
	}
	return s.writer.delete(ctx, t.current, 0)
}

// refusesGrowth reports whether the hub's admission has refused a claim more storage, as it does by default unless the hub has the claim's class.
func refusesGrowth(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "only dynamically provisioned pvc can be resized")
}
