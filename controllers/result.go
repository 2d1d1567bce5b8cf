package controllers

import (
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// errStale means that a live read has shown the cache to be behind.
var errStale = errors.New("the cache is behind")

// staleRetry is the wait after a write that was based on a stale cache.
const staleRetry = 100 * time.Millisecond

// result ends a Reconcile that wants to run again at wake, if that is not zero.
// A conflict is routine, and is retried without being logged.
func result(wake time.Time, err error) (reconcile.Result, error) {
	switch {
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || errors.Is(err, errStale):
		return reconcile.Result{RequeueAfter: staleRetry}, nil
	case err != nil || wake.IsZero():
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: max(time.Until(wake), time.Millisecond)}, nil
}

// earlier returns the earlier of two wake-up times, of which zero means never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
