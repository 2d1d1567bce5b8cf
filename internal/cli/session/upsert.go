package session

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// conflictBackoff has enough attempts for a script that runs a few dozen commands
// against one object at once: in each round only one of their writes succeeds.
var conflictBackoff = wait.Backoff{Steps: 40, Duration: 20 * time.Millisecond, Jitter: 4}

// ErrBeingDeleted refuses to change an object that is being deleted, since the change would be lost.
var ErrBeingDeleted = errors.New("it is being deleted; run this again once it has gone")

// Upsert creates or changes an object, and starts again if another writer came
// between its read and its write. If the object does not exist, change gets an
// empty one with no UID. It patches, to keep fields that this program does not know.
func Upsert[T any, P interface {
	*T
	client.Object
}](ctx context.Context, hub client.Client, key client.ObjectKey, change func(P) error) (object P, result controllerutil.OperationResult, err error) {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(conflictBackoff, raced, func() error {
		object = new(T)
		readErr := hub.Get(ctx, key, object)
		if client.IgnoreNotFound(readErr) != nil {
			return readErr
		}
		object.SetNamespace(key.Namespace)
		object.SetName(key.Name)
		before := object.DeepCopyObject().(P)
		switch err := change(object); {
		case err != nil:
			return err
		case readErr != nil:
			result = controllerutil.OperationResultCreated
			return hub.Create(ctx, object)
		case equality.Semantic.DeepEqual(before, object):
			result = controllerutil.OperationResultNone
			return nil
		}
		result = controllerutil.OperationResultUpdated
		return hub.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	return object, result, err
}
