package placements

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

// apply makes a plan's writes. It stops at the first failure, since each group of writes relies on the one before.
func (r *Reconciler) apply(ctx context.Context, in schedule.Input, plan schedule.Output) error {
	for i := range plan.Create {
		a := &plan.Create[i]
		if err := r.Client.Create(ctx, a); err != nil {
			return fmt.Errorf("creating Assignment %s: %w", a.Name, err)
		}
	}
	for i := range plan.Update {
		a := &plan.Update[i]
		before := &in.Assignments[slices.IndexFunc(in.Assignments, func(o v1alpha1.Assignment) bool { return o.UID == a.UID })]
		if err := r.Client.Update(ctx, a); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("updating Assignment %s: %w", a.Name, err)
		}
		if reason, message := withdrawalEvent(before, a); reason != "" {
			r.Events.Eventf(a, nil, corev1.EventTypeNormal, reason, "Schedule", "%s", message)
		}
	}
	for i := range plan.Placements {
		p := &plan.Placements[i]
		before := &in.Placements[slices.IndexFunc(in.Placements, func(o v1alpha1.Placement) bool { return o.UID == p.UID })]
		if err := write.Status(ctx, r.Client, before, p); err != nil {
			return err
		}
	}
	for i := range plan.End {
		a := &plan.End[i]
		if err := r.Client.Delete(ctx, a, client.Preconditions{UID: &a.UID, ResourceVersion: &a.ResourceVersion}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("ending Assignment %s: %w", a.Name, err)
		}
	}
	return nil
}

// withdrawalEvent returns the event for an update of an Assignment. The reason is empty if the update calls for none.
func withdrawalEvent(before, after *v1alpha1.Assignment) (reason, message string) {
	describe := func(format string, w *v1alpha1.Withdrawal) string {
		return fmt.Sprintf(format, after.Spec.Namespace, after.Spec.TargetRef, w.Reason)
	}
	switch was, is := before.Spec.Withdrawal, after.Spec.Withdrawal; {
	case after.Committed() && !before.Committed():
		return v1alpha1.ReasonWithdrawalCommitted, describe("Namespace %s leaves target %s: %s.", is)
	case before.Move() == "" && after.Move() != "":
		return v1alpha1.ReasonHandedOver, describe("Namespace %s gets no new Pods on target %s, and those there are to be replaced: %s.", is)
	case was == nil && is != nil:
		return v1alpha1.ReasonWithdrawalRequested, describe("Namespace %s is to leave target %s: %s.", is)
	case was != nil && is == nil:
		return v1alpha1.ReasonWithdrawalCalledOff, describe("Namespace %s stays on target %s after all, which was %s.", was)
	}
	return "", ""
}
