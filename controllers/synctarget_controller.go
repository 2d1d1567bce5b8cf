package controllers

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=synctargets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=workload.kcp.io,resources=synctargets/status,verbs=update

// deletionPoll is how often a deletion that waits looks again. It reads live,
// and so cannot count on the cache for its next event.
const deletionPoll = time.Second

// syncTargetReconciler does what needs no connection to the target: it holds a
// deleted SyncTarget while its Assignments end, and marks a mass loss.
type syncTargetReconciler struct{ hub }

func (r *syncTargetReconciler) setup(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.SyncTarget{}).WithOptions(controllerOptions(4)).
		Watches(&v1alpha1.SyncTarget{}, handler.EnqueueRequestsFromMapFunc(r.fellowsInLoss)).
		Complete(r)
}

// fellowsInLoss maps a silent target to its workspace's others, whose loss may now be a mass loss.
func (r *syncTargetReconciler) fellowsInLoss(ctx context.Context, o client.Object) []reconcile.Request {
	if !heartbeat.Recorded(o.(*v1alpha1.SyncTarget)).Silent() {
		return nil
	}
	return r.every(ctx, &v1alpha1.SyncTargetList{}, client.InNamespace(o.GetNamespace()))
}

func (r *syncTargetReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	target := &v1alpha1.SyncTarget{}
	if err := r.Get(ctx, req.NamespacedName, target); err != nil {
		return result(time.Time{}, client.IgnoreNotFound(err))
	}
	if target.DeletionTimestamp != nil {
		return result(r.finishDeletion(ctx, target))
	}
	if err := r.addFinalizer(ctx, target); err != nil {
		return result(time.Time{}, err)
	}
	return result(time.Time{}, r.markMassLoss(ctx, target))
}

func (r *syncTargetReconciler) markMassLoss(ctx context.Context, before *v1alpha1.SyncTarget) error {
	together := false
	if heartbeat.Recorded(before).Silent() {
		var list v1alpha1.SyncTargetList
		if err := r.List(ctx, &list, client.InNamespace(before.Namespace), client.UnsafeDisableDeepCopy); err != nil {
			return fmt.Errorf("listing SyncTargets: %w", err)
		}
		together = heartbeat.LostTogether(pointers(list.Items))[before.Name]
	}
	if together == heartbeat.MarkedLostTogether(before) && (together || meta.FindStatusCondition(before.Status.Conditions, v1alpha1.ConditionMassLoss) == nil) {
		return nil
	}

	const message = "Most of the workspace's targets were lost together, so the fault is likely on the hub's side. This one fails over only if it is drained."
	target := before.DeepCopy()
	meta.RemoveStatusCondition(&target.Status.Conditions, v1alpha1.ConditionMassLoss)
	if together {
		conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionMassLoss, metav1.ConditionTrue, v1alpha1.ReasonLostTogether, message)
	}
	err := r.updateStatus(ctx, before, target)
	if err == nil && together {
		r.Events.Eventf(target, nil, corev1.EventTypeWarning, v1alpha1.ConditionMassLoss, "Probe", message)
	}
	return err
}

// finishDeletion lets a SyncTarget go once its Assignments have ended or its wait has run out.
func (r *syncTargetReconciler) finishDeletion(ctx context.Context, before *v1alpha1.SyncTarget) (time.Time, error) {
	removing, err := r.Removal.UnderWay(ctx, before.Namespace)
	if err != nil {
		return time.Time{}, err
	}
	var deadline time.Time
	if !removing {
		if deadline, err = r.deadline(ctx, before); err != nil {
			return time.Time{}, err
		}
	}
	target, now := before.DeepCopy(), time.Now()
	if !now.Before(deadline) {
		return time.Time{}, r.removeFinalizer(ctx, target)
	}

	awaited := "the target to be writable again"
	if retention.Writable(target) {
		awaited = "its namespaces to leave it"
	}
	conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionDeletionWaiting, metav1.ConditionTrue, v1alpha1.ReasonWaitingForTarget,
		fmt.Sprintf("The deletion waits for %s, until %s. Then it ends, and the copies that are left keep running.", awaited, timestamp(deadline)))
	return earlier(deadline, now.Add(deletionPoll)), r.updateStatus(ctx, before, target)
}

// deadline returns when the last of a deleted target's Assignments is given up on, or zero if it has none.
func (r *syncTargetReconciler) deadline(ctx context.Context, target *v1alpha1.SyncTarget) (time.Time, error) {
	tree, err := r.Workspaces.Tree(ctx, r.Live)
	if err != nil || tree.ByHome(target.Namespace) == nil {
		return time.Time{}, err
	}
	var assignments v1alpha1.AssignmentList
	if err := r.Live.List(ctx, &assignments, client.MatchingFields{v1alpha1.AssignmentTargetField: target.Name}); err != nil {
		return time.Time{}, fmt.Errorf("listing the Assignments of %s: %w", target.Name, err)
	}
	var latest time.Time
	for i := range assignments.Items {
		a := &assignments.Items[i]
		if d := retention.Deadline(target.DeletionTimestamp.Time, target, a); a.Spec.TargetRef.Workspace == tree.ByHome(target.Namespace).Spec.Path && d.After(latest) {
			latest = d
		}
	}
	return latest, nil
}
