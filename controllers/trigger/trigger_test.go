package trigger

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestIgnoreCounts(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*v1alpha1.Assignment)
		wakes  bool
	}{
		"counts":               {func(a *v1alpha1.Assignment) { a.Status.Synced, a.Status.Ready, a.Status.Failed = 3, 2, 1 }, false},
		"created anew":         {func(a *v1alpha1.Assignment) { a.UID = "new" }, true},
		"the spec":             {func(a *v1alpha1.Assignment) { a.Generation++ }, true},
		"the spec is observed": {func(a *v1alpha1.Assignment) { a.Status.ObservedGeneration++ }, true},
		"the state":            {func(a *v1alpha1.Assignment) { a.Status.State = v1alpha1.AssignmentFailing }, true},
		"stateful copies":      {func(a *v1alpha1.Assignment) { a.Status.HoldsState = true }, true},
	} {
		t.Run(name, func(t *testing.T) {
			after := &v1alpha1.Assignment{}
			tc.change(after)
			NewWithT(t).Expect(IgnoreCounts.Update(event.UpdateEvent{ObjectOld: &v1alpha1.Assignment{}, ObjectNew: after})).To(Equal(tc.wakes))
		})
	}
}

func TestGateNeedsEveryChannel(t *testing.T) {
	g := NewWithT(t)
	closed, open := make(chan struct{}), make(chan struct{})
	close(closed)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(After(closed, closed)(t.Context())).To(BeTrue())
	g.Expect(After(closed, open)(ended)).To(BeFalse())
}
