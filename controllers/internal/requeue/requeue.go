// Package requeue turns the outcome of a reconcile into its result: when to run again, and which errors to log.
package requeue

import (
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/internal/kube/joined"
)

// ErrStale means that a live read has shown the cache to be behind.
var ErrStale = errors.New("the cache is behind")

// staleRetry is the wait after a write that was based on a stale cache.
const staleRetry = 100 * time.Millisecond

// At ends a reconcile that wants to run again at wake, if that is not zero.
// A conflict is routine, and is retried without being logged.
func At(wake time.Time, err error) (reconcile.Result, error) {
	switch failure := joined.Without(err, stale); {
	case failure != nil:
		return reconcile.Result{}, failure
	case err != nil:
		return reconcile.Result{RequeueAfter: staleRetry}, nil
	case wake.IsZero():
		return reconcile.Result{}, nil
	}
	return reconcile.Result{RequeueAfter: max(time.Until(wake), time.Millisecond)}, nil
}

func stale(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || errors.Is(err, ErrStale)
}

// OnError ends a reconcile that needs to run again only if it failed.
func OnError(err error) (reconcile.Result, error) { return At(time.Time{}, err) }

// Earlier returns the earlier of two wake-up times, of which zero means never.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
