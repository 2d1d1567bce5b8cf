package cli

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

// contention outlasts a script that runs a few dozen commands at once, of which
// only one wins each round.
var contention = wait.Backoff{Steps: 40, Duration: 20 * time.Millisecond, Jitter: 4}

// errBeingDeleted refuses a change that would go with its object.
var errBeingDeleted = errors.New("it is being deleted; run this again once it has gone")

// upsert creates or changes an object, and starts again if another writer came
// between its read and its write. An object that is new to change has no UID.
// It patches, so that fields which this program does not know stay.
func upsert[T any, P interface {
	*T
	client.Object
}](ctx context.Context, hub client.Client, key client.ObjectKey, change func(P) error) (object P, result controllerutil.OperationResult, err error) {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(contention, raced, func() error {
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
