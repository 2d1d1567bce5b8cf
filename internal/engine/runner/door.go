package runner

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/metrics"
)

// deleteMemory is how long a cache that is behind causes no second delete.
const deleteMemory = time.Minute

type objectVersion struct {
	uid             types.UID
	resourceVersion string
}

// delete is deleteWithin for an object that keeps its own grace period.
func (r *Runner) delete(ctx context.Context, verdict retention.Verdict, resource schema.GroupVersionResource, o *translate.Object) error {
	return r.deleteWithin(ctx, verdict, resource, o, nil)
}

// deleteWithin is the one door: nothing else in Holdfast deletes anything on a target.
// It deletes exactly the version of o that the verdict was reached on.
func (r *Runner) deleteWithin(ctx context.Context, verdict retention.Verdict, resource schema.GroupVersionResource, o *translate.Object, graceSeconds *int64) error {
	what := describeObject(o)
	switch {
	case verdict.Action() != retention.Delete:
		return fmt.Errorf("refusing to delete %s: the verdict is %s", what, verdict.Reason())
	case !r.mayDelete(verdict, resource, o):
		return fmt.Errorf("refusing to delete %s: it is not Holdfast's", what)
	case r.Target().Spec.Paused:
		return errPaused
	}
	version := objectVersion{o.GetUID(), o.GetResourceVersion()}
	if _, done := r.deleted.Load(version); done {
		return nil
	}

	err := r.cluster.dynamic.Resource(resource).Namespace(o.GetNamespace()).Delete(ctx, o.GetName(), metav1.DeleteOptions{
		GracePeriodSeconds: graceSeconds,
		Preconditions:      &metav1.Preconditions{UID: new(o.GetUID()), ResourceVersion: new(o.GetResourceVersion())},
		// By default a Job's pods would be left behind.
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("deleting %s: %w", what, err)
	}
	// A delete of what is already terminating may leave its version as it is, and be followed by a shorter grace period.
	if o.GetDeletionTimestamp() == nil {
		r.deleted.Store(version, nil)
		time.AfterFunc(deleteMemory, func() { r.deleted.Delete(version) })
	}
	metrics.Deleted(verdict.Reason())
	r.source.Events.Eventf(r.Target(), o, corev1.EventTypeNormal, "Deleted", "Delete", "Deleted %s: %s.", what, verdict.Reason())
	log.FromContext(ctx).Info("Deleted on the target", "object", what, "reason", verdict.Reason())
	return nil
}

// mayDelete checks ownership. All that may go without our mark is a claim born
// in a namespace of ours, when a user has deleted that namespace on the hub, and a
// Pod born in one, when a user has deleted its mirror.
func (r *Runner) mayDelete(verdict retention.Verdict, resource schema.GroupVersionResource, o *translate.Object) bool {
	if resource == namespacesResource {
		_, ours := r.conn.Owner.Locate(o)
		return ours
	}
	namespace, ours := r.surroundings.hubNamespace(o.GetNamespace())
	_, token := r.conn.Owner.TokenOf(o)
	if _, marked := r.conn.Owner.OriginOf(o); marked || token || !ours {
		return ours
	}
	b := r.binding(namespace)
	if verdict.Reason() == retention.MirrorDeleted {
		return resource == translate.Pods.GroupVersionResource && b != nil
	}
	return resource == translate.Claims.GroupVersionResource && verdict.Reason() == retention.DeletedOnHub &&
		b != nil && b.view().assignment.NamespaceTombstone() != nil
}

func describeObject(o *translate.Object) string {
	if o.GetNamespace() == "" {
		return o.GetKind() + " " + o.GetName()
	}
	return o.GetKind() + " " + o.GetNamespace() + "/" + o.GetName()
}
