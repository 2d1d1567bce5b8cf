package requeue

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func TestAt(t *testing.T) {
	failure, pods := errors.New("the hub failed"), schema.GroupResource{Resource: "pods"}
	for name, tc := range map[string]struct {
		wake   time.Duration
		err    error
		after  time.Duration
		logged bool
	}{
		"done":                          {},
		"a later time":                  {wake: time.Hour, after: time.Hour},
		"a time that has passed":        {wake: -time.Hour, after: time.Millisecond},
		"a failure backs off":           {wake: time.Hour, err: failure, logged: true},
		"a conflict is quietly retried": {wake: time.Hour, err: apierrors.NewConflict(pods, "web", failure), after: staleRetry},
		"so is an object that exists":   {err: apierrors.NewAlreadyExists(pods, "web"), after: staleRetry},
		"but not a failure after one":   {err: errors.Join(apierrors.NewConflict(pods, "web", failure), failure), logged: true},
		"so is a stale cache":           {err: fmt.Errorf("publishing: %w", ErrStale), after: staleRetry},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				var wake time.Time
				if tc.wake != 0 {
					wake = time.Now().Add(tc.wake)
				}
				result, err := At(wake, tc.err)
				g.Expect(result).To(Equal(reconcile.Result{RequeueAfter: tc.after}))
				g.Expect(err != nil).To(Equal(tc.logged))
			})
		})
	}
}

func TestEarlier(t *testing.T) {
	never, soon, late := time.Time{}, time.Unix(1, 0), time.Unix(2, 0)
	for _, tc := range []struct{ a, b, want time.Time }{
		{never, never, never}, {never, soon, soon}, {soon, never, soon}, {soon, late, soon}, {late, soon, soon},
	} {
		NewWithT(t).Expect(Earlier(tc.a, tc.b)).To(Equal(tc.want), "%+v", tc)
	}
}
