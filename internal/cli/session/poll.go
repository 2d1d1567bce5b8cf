package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// PollInterval is how often a command that waits reads the hub.
const PollInterval = 250 * time.Millisecond

// ErrNegativeTimeout refuses a --timeout below zero.
var ErrNegativeTimeout = errors.New("--timeout must not be negative")

// IsPermanent reports whether a retry would fail in the same way. A command that
// waits retries after any other error, such as those of a hub that restarts.
func IsPermanent(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}

// AwaitReady refreshes object from the hub until ready reports done, or returns an
// error. If the time runs out, the last reason that ready gave is reported; it gives
// "" while the status describes an earlier generation.
func AwaitReady[T any, P interface {
	*T
	client.Object
}](ctx context.Context, hub client.Client, kind string, object P, timeout time.Duration, ready func() (done bool, why string, err error)) error {
	key, why := client.ObjectKeyFromObject(object), "the operator has not looked at it; check that it is running"
	err := wait.PollUntilContextTimeout(ctx, PollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		var latest T
		if err := hub.Get(ctx, key, P(&latest)); IsPermanent(err) {
			return false, err
		} else if err != nil {
			if ctx.Err() == nil {
				why = err.Error()
			}
			return false, nil
		}
		*object = latest
		done, cause, err := ready()
		why = cmp.Or(cause, why)
		return done, err
	})
	switch {
	case err == nil:
		return nil
	case wait.Interrupted(err) && ctx.Err() == nil:
		return fmt.Errorf("the %s %s stays, but is not ready after %s: %s", kind, key.Name, timeout, why)
	}
	return fmt.Errorf("waiting for %s %s: %w", kind, key.Name, err)
}

// ReadyMessage returns the message of the Ready condition, or says that there is none yet.
func ReadyMessage(conditions []metav1.Condition) string {
	if ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Message
	}
	return "The operator has not looked at it."
}
