package workload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
)

const withdrawTimeout = 10 * time.Second

var errOrphansChanged = errors.New("the orphans have changed since they were listed, so none was deleted: run the prune again")

// pruneRequest asks the operator to delete one list of orphans, by an annotation
// on the SyncTarget that holds the list's digest.
type pruneRequest struct {
	op    *operation
	shown v1alpha1.Orphans
	// version is the SyncTarget's resourceVersion before the request. Only events about
	// a later version can be answers to it.
	version string
	// goneAt is when the target was first seen without any of the list.
	goneAt time.Time
}

// carryOut returns nil once the orphans have gone. On a failure it withdraws the
// request, which could otherwise delete them long after the user was told that it failed.
func (r *pruneRequest) carryOut(ctx context.Context, timeout time.Duration) error {
	// The user may have taken a long time to answer.
	if err := r.op.reread(ctx); err != nil {
		return err
	}
	if err := prunable(r.op.target); err != nil {
		return err
	}
	if r.op.target.Status.Orphans.PruneRequest(r.op.namespace) != r.text() {
		return errOrphansChanged
	}
	r.version = r.op.target.ResourceVersion
	err := r.op.patch(ctx, func(t *v1alpha1.SyncTarget) {
		metav1.SetMetaDataAnnotation(&t.ObjectMeta, v1alpha1.PruneAnnotation, r.text())
	})
	if session.IsPermanent(err) {
		return err
	}
	if err == nil {
		err = wait.PollUntilContextTimeout(ctx, session.PollInterval, timeout, false, r.poll)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case wait.Interrupted(err) && r.pending():
		err = fmt.Errorf("the operator has not taken the request after %s; check that it is running", timeout)
	case wait.Interrupted(err):
		err = fmt.Errorf("the operator took the request, but %d of its orphans are still listed after %s; see the SyncTarget's events", r.remaining(), timeout)
	}
	return errors.Join(err, r.withdraw(context.WithoutCancel(ctx)))
}

func (r *pruneRequest) text() string { return r.shown.PruneRequest(r.op.namespace) }

func (r *pruneRequest) pending() bool {
	return r.op.target.Annotations[v1alpha1.PruneAnnotation] == r.text()
}

func (r *pruneRequest) remaining() int { return stillListed(r.shown, r.op.target.Status.Orphans) }

func stillListed(shown, now v1alpha1.Orphans) (count int) {
	for _, listed := range now.Sample {
		if slices.ContainsFunc(shown.Sample, func(o v1alpha1.Orphan) bool { return o.UID == listed.UID }) {
			count++
		}
	}
	return count
}

func (r *pruneRequest) poll(ctx context.Context) (bool, error) {
	if err := r.op.reread(ctx); session.IsPermanent(err) {
		return false, err
	} else if err != nil {
		return false, nil
	}
	if r.pending() {
		return false, prunable(r.op.target)
	}
	rejection, err := r.rejection(ctx)
	switch {
	case err != nil:
		return false, nil
	case rejection != nil && rejection.Reason == v1alpha1.ReasonPruneRefused:
		return false, errOrphansChanged
	case rejection != nil:
		return false, fmt.Errorf("not every orphan could be deleted: %s", rejection.Message)
	case r.remaining() > 0:
		return false, prunable(r.op.target)
	case r.goneAt.IsZero():
		r.goneAt = time.Now()
	}
	// An orphan also leaves the list when it is adopted again. The operator then refuses
	// the request, so wait a moment for that event before reporting success.
	return time.Since(r.goneAt) >= statusLag, nil
}

// rejection returns the event that turned this request down, or nil. A user who
// may not list events learns of one only by the timeout.
func (r *pruneRequest) rejection(ctx context.Context) (*corev1.Event, error) {
	for _, reason := range []string{v1alpha1.ReasonPruneRefused, v1alpha1.ReasonPruneFailed} {
		var events corev1.EventList
		err := r.op.hub.List(ctx, &events, client.InNamespace(r.op.target.Namespace),
			client.MatchingFields{"involvedObject.uid": string(r.op.target.UID), "reason": reason})
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		for i := range events.Items {
			if order, err := resourceversion.CompareResourceVersion(events.Items[i].InvolvedObject.ResourceVersion, r.version); err == nil && order > 0 {
				return &events.Items[i], nil
			}
		}
	}
	return nil, nil
}

// withdraw takes the request back, unless the operator has taken it. Both remove
// the annotation with a precondition, so only one of them succeeds.
func (r *pruneRequest) withdraw(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, withdrawTimeout)
	defer cancel()
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := r.op.reread(ctx); err != nil || !r.pending() {
			return err
		}
		cleared := r.op.target.DeepCopy()
		delete(cleared.Annotations, v1alpha1.PruneAnnotation)
		if err := r.op.hub.Patch(ctx, cleared, client.MergeFromWithOptions(r.op.target, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
		r.op.out.Say("The request is withdrawn, and none of this list was deleted.")
		return nil
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("the request may still be carried out; remove the annotation %s from SyncTarget %s to withdraw it: %w",
			v1alpha1.PruneAnnotation, r.op.ref.Name, err)
	}
	return nil
}
