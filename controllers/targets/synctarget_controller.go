// Package targets reconciles SyncTargets. RunnerReconciler runs in every replica, for the
// targets that it owns. Reconciler runs in the leader, and needs no connection to a target.
package targets

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=synctargets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=workload.kcp.io,resources=synctargets/status,verbs=update

// deletionPoll is how often a deletion that waits looks again. It reads live,
// and so cannot count on the cache for its next event.
const deletionPoll = time.Second

// Reconciler does what needs no connection to the target: it holds a
// deleted SyncTarget while its Assignments end, and marks a mass loss.
type Reconciler struct {
	Client     client.Client
	Live       client.Reader
	Workspaces lookup.Workspaces
	Removal    removal.Detector
	Events     events.EventRecorder
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.SyncTarget{}).WithOptions(trigger.OnLeader(4)).
		Watches(&v1alpha1.SyncTarget{}, handler.EnqueueRequestsFromMapFunc(r.siblingsOfSilent)).
		Complete(r)
}

// siblingsOfSilent maps a target that does not answer to all the targets of its workspace, whose losses may now count as a mass loss.
func (r *Reconciler) siblingsOfSilent(ctx context.Context, o client.Object) []reconcile.Request {
	if !heartbeat.Recorded(o.(*v1alpha1.SyncTarget)).Silent() {
		return nil
	}
	return trigger.Every(ctx, r.Client, &v1alpha1.SyncTargetList{}, client.InNamespace(o.GetNamespace()))
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	target := &v1alpha1.SyncTarget{}
	if err := r.Client.Get(ctx, req.NamespacedName, target); err != nil {
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	if target.DeletionTimestamp != nil {
		return requeue.At(r.finishDeletion(ctx, target))
	}
	if err := write.AddFinalizer(ctx, r.Client, target); err != nil {
		return requeue.OnError(err)
	}
	return requeue.OnError(r.markMassLoss(ctx, target))
}

func (r *Reconciler) markMassLoss(ctx context.Context, before *v1alpha1.SyncTarget) error {
	together := false
	if heartbeat.Recorded(before).Silent() {
		var list v1alpha1.SyncTargetList
		if err := r.Client.List(ctx, &list, client.InNamespace(before.Namespace), client.UnsafeDisableDeepCopy); err != nil {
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
	err := write.Status(ctx, r.Client, before, target)
	if err == nil && together {
		r.Events.Eventf(target, nil, corev1.EventTypeWarning, v1alpha1.ConditionMassLoss, "Probe", message)
	}
	return err
}

// finishDeletion lets a SyncTarget go once its Assignments have ended or its wait has run out.
func (r *Reconciler) finishDeletion(ctx context.Context, before *v1alpha1.SyncTarget) (time.Time, error) {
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
		return time.Time{}, write.RemoveFinalizer(ctx, r.Client, target)
	}

	awaited := "the target to be writable again"
	if retention.Writable(target) {
		awaited = "its namespaces to leave it"
	}
	conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionDeletionWaiting, metav1.ConditionTrue, v1alpha1.ReasonWaitingForTarget,
		fmt.Sprintf("The deletion waits for %s, until %s. Then it ends, and the copies that are left keep running.", awaited, deadline.UTC().Format(time.RFC3339)))
	return requeue.Earlier(deadline, now.Add(deletionPoll)), write.Status(ctx, r.Client, before, target)
}

// deadline returns when the last of a deleted target's Assignments is given up on, or zero if it has none.
func (r *Reconciler) deadline(ctx context.Context, target *v1alpha1.SyncTarget) (time.Time, error) {
	tree, err := r.Workspaces.Tree(ctx, r.Live)
	if err != nil || tree.ByHome(target.Namespace) == nil {
		return time.Time{}, err
	}
	var assignments v1alpha1.AssignmentList
	if err := r.Live.List(ctx, &assignments, client.MatchingFields{v1alpha1.AssignmentTargetField: target.Name}); err != nil {
		return time.Time{}, fmt.Errorf("listing the Assignments of %s: %w", target.Name, err)
	}
	return latestDeadline(target, tree.ByHome(target.Namespace).Spec.Path, assignments.Items), nil
}

// latestDeadline returns the latest deadline of a deleted target's Assignments. It skips those on another workspace's target of the same name.
func latestDeadline(target *v1alpha1.SyncTarget, workspacePath string, assignments []v1alpha1.Assignment) time.Time {
	var latest time.Time
	for i := range assignments {
		a := &assignments[i]
		if d := retention.Deadline(target.DeletionTimestamp.Time, target, a); a.Spec.TargetRef.Workspace == workspacePath && d.After(latest) {
			latest = d
		}
	}
	return latest
}

// pointers returns the address of each item of a list.
func pointers(targets []v1alpha1.SyncTarget) []*v1alpha1.SyncTarget {
	all := make([]*v1alpha1.SyncTarget, len(targets))
	for i := range targets {
		all[i] = &targets[i]
	}
	return all
}
