package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pollInterval is how often a command that waits reads the hub.
const pollInterval = 250 * time.Millisecond

var errNegativeTimeout = errors.New("--timeout must not be negative")

// lasting reports whether asking again would fail in the same way. A wait outlasts
// any other error, such as those of a hub that restarts.
func lasting(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}

// awaitReady reads an object into itself until ready says so. Until then, ready gives the cause, or "" if
// the status is of an earlier generation. Its error ends the wait.
func awaitReady[T any, P interface {
	*T
	client.Object
}](ctx context.Context, hub client.Client, kind string, object P, timeout time.Duration, ready func() (done bool, why string, err error)) error {
	key, why := client.ObjectKeyFromObject(object), "the operator has not looked at it; check that it is running"
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		var latest T
		if err := hub.Get(ctx, key, P(&latest)); lasting(err) {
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
