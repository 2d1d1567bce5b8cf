package placements

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/withdrawn"
)

// recordWithdrawals marks the namespaces that a plan leaves with no target. It comes before their
// Assignments are deleted, since after that nothing else would tell that their originals' status is stale.
func (r *Reconciler) recordWithdrawals(ctx context.Context, in schedule.Input, plan schedule.Output, refused *refusals) error {
	for name, ended := range lastToEnd(in, plan) {
		if i := slices.IndexFunc(in.Namespaces, func(ns corev1.Namespace) bool { return ns.Name == name }); i >= 0 && !refused.in(name) {
			if err := refused.take(name, "the record of its withdrawal", r.recordWithdrawal(ctx, &in.Namespaces[i], ended)); err != nil {
				return err
			}
		}
	}
	return nil
}

// lastToEnd returns, by namespace, the Assignments that a plan ends while no other is to stay.
func lastToEnd(in schedule.Input, plan schedule.Output) map[string][]*v1alpha1.Assignment {
	if len(plan.End) == 0 {
		return nil
	}
	ended, ends := map[string][]*v1alpha1.Assignment{}, map[types.UID]bool{}
	for i := range plan.End {
		a := &plan.End[i]
		if ends[a.UID] = true; a.NamespaceTombstone() == nil {
			ended[a.Spec.Namespace] = append(ended[a.Spec.Namespace], a)
		}
	}
	for _, assignments := range [][]v1alpha1.Assignment{in.Assignments, plan.Create} {
		for i := range assignments {
			if a := &assignments[i]; a.Spec.Withdrawal == nil && !ends[a.UID] {
				delete(ended, a.Spec.Namespace)
			}
		}
	}
	return ended
}

func (r *Reconciler) recordWithdrawal(ctx context.Context, before *corev1.Namespace, ended []*v1alpha1.Assignment) error {
	record, _ := withdrawn.RecordOf(before)
	for _, a := range ended {
		record = record.After(a)
	}
	ns := before.DeepCopy()
	if record.Write(&ns.ObjectMeta); ns.DeletionTimestamp != nil || equality.Semantic.DeepEqual(before.Annotations, ns.Annotations) {
		return nil
	}
	return client.IgnoreNotFound(r.Client.Patch(ctx, ns, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})))
}
