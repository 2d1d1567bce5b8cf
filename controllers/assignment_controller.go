package controllers

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=assignments/status,verbs=update

const (
	// reportDelay gathers a runner's news of an Assignment into one look.
	reportDelay = 200 * time.Millisecond
	// countsInterval spaces out writes that change only counts, so that hub writes do not grow with objects.
	countsInterval = 2 * time.Second
)

// assignmentReconciler hands each Assignment to its target's runner, and writes what that reports.
type assignmentReconciler struct {
	hub
	runners *runner.Pool

	mu   sync.Mutex
	seen map[client.ObjectKey]seenAssignment
	// onHub holds the podsOnHub of each Assignment's key.
	onHub sync.Map
}

// seenAssignment is kept to tell the runner when the Assignment has gone.
type seenAssignment struct {
	namespace string
	target    v1alpha1.TargetReference
	writtenAt time.Time
}

func (r *assignmentReconciler) setup(mgr manager.Manager, reports *signal) error {
	r.seen = map[client.ObjectKey]seenAssignment{}
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.Assignment{}).WithOptions(everyReplica(8)).
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, ns client.Object) []reconcile.Request {
			return r.every(ctx, &v1alpha1.AssignmentList{}, client.MatchingFields{lookup.ByNamespace: ns.GetName()})
		})).
		Watches(&v1alpha1.SyncTarget{}, handler.EnqueueRequestsFromMapFunc(r.assignmentsOnTarget)).
		WatchesRawSource(reports).
		Complete(r)
}

func (h hub) assignmentsOnTarget(ctx context.Context, target client.Object) []reconcile.Request {
	tree, err := h.Workspaces.Tree(ctx, h.Client)
	if err != nil || tree.ByHome(target.GetNamespace()) == nil {
		return nil
	}
	ref := v1alpha1.TargetReference{Workspace: tree.ByHome(target.GetNamespace()).Spec.Path, Name: target.GetName()}
	return h.every(ctx, &v1alpha1.AssignmentList{}, client.MatchingFields{lookup.ByTarget: ref.String()})
}

func (r *assignmentReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	before := &v1alpha1.Assignment{}
	if err := r.Get(ctx, req.NamespacedName, before); apierrors.IsNotFound(err) {
		return result(time.Time{}, r.forget(ctx, req.NamespacedName))
	} else if err != nil {
		return result(time.Time{}, err)
	}
	seen := r.remember(before, time.Time{})
	runner := r.runners.Get(before.Spec.TargetRef)
	if runner == nil {
		return reconcile.Result{}, nil // A runner announces its Assignments when it starts.
	}
	if err := runner.Refresh(ctx, before.Spec.Namespace); err != nil {
		return result(time.Time{}, err)
	}
	report, known := runner.ReportAssignment(before)
	if !known {
		return reconcile.Result{}, nil
	}

	a, now := before.DeepCopy(), time.Now()
	a.Status = report.Status
	conditions.SetReady(&a.Status.Conditions, a.Generation, string(a.Status.State), stateMessage(a, report.Cause))
	wake, err := r.writePodsOnHub(ctx, a)
	if err != nil {
		return result(time.Time{}, err)
	}
	wake = earlier(wake, writeDeletionWaiting(a, runner.Target(), now))
	if equality.Semantic.DeepEqual(before.Status, a.Status) {
		return result(wake, nil)
	}
	if due := seen.writtenAt.Add(countsInterval); now.Before(due) && (onlyCountsDiffer(before.Status, a.Status) || onlyBegun(before.Status, a.Status)) {
		return result(earlier(wake, due), nil)
	}
	r.remember(a, now)
	return result(wake, r.updateStatus(ctx, before, a))
}

// remember notes an Assignment, and that its status was written at writtenAt unless that is zero.
func (r *assignmentReconciler) remember(a *v1alpha1.Assignment, writtenAt time.Time) seenAssignment {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := client.ObjectKeyFromObject(a)
	if writtenAt.IsZero() {
		writtenAt = r.seen[key].writtenAt
	}
	if writtenAt.IsZero() && a.Status.State == "" {
		writtenAt = time.Now() // Its first status is spaced from its creation.
	}
	r.seen[key] = seenAssignment{a.Spec.Namespace, a.Spec.TargetRef, writtenAt}
	return r.seen[key]
}

func (r *assignmentReconciler) forget(ctx context.Context, key client.ObjectKey) error {
	r.mu.Lock()
	seen := r.seen[key]
	r.mu.Unlock()
	if runner := r.runners.Get(seen.target); runner != nil {
		if err := runner.Refresh(ctx, seen.namespace); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.seen, key)
	r.onHub.Delete(key)
	return nil
}

func onlyCountsDiffer(before, after v1alpha1.AssignmentStatus) bool {
	after.Synced, after.Ready, after.Failed = before.Synced, before.Ready, before.Failed
	return equality.Semantic.DeepEqual(before, after)
}

// onlyBegun reports whether a new Assignment has no more to say than that it is under way. Most are available a moment later.
func onlyBegun(before, after v1alpha1.AssignmentStatus) bool {
	return before.State == "" && !after.HoldsState && len(after.Tombstones) == 0 &&
		(after.State == v1alpha1.AssignmentPending || after.State == v1alpha1.AssignmentSyncing)
}

func stateMessage(a *v1alpha1.Assignment, cause string) string {
	switch a.Status.State {
	case v1alpha1.AssignmentPending:
		return "The target has not been read yet."
	case v1alpha1.AssignmentSyncing:
		return "Some originals are not applied yet, or their workloads are not current."
	case v1alpha1.AssignmentFailing:
		first := a.Status.Failures[0]
		return fmt.Sprintf("%s/%s: %s", first.GroupResource, first.Name, first.Message)
	case v1alpha1.AssignmentPaused:
		return "Changes wait for the target to be unpaused."
	case v1alpha1.AssignmentUnreachable:
		return strings.TrimSpace("The copies stay as they are until the target is Ready. " + cause)
	case v1alpha1.AssignmentWithdrawing:
		return "The namespace is leaving the target."
	case v1alpha1.AssignmentWithdrawn:
		return "Nothing is left to do on the target."
	default:
		return "Every original is applied, and every workload is current."
	}
}

// writeDeletionWaiting says which deletion waits for the target and until when, and returns that time.
func writeDeletionWaiting(a *v1alpha1.Assignment, target *v1alpha1.SyncTarget, now time.Time) time.Time {
	var message string
	var wake time.Time
	for _, t := range a.Spec.Tombstones {
		what := fmt.Sprintf("The deletion of %s/%s", t.GroupResource, t.Name)
		switch waits, until := retention.Awaited(t, target, a, now); {
		case a.TombstoneState(t.UID) == v1alpha1.TombstoneDone:
		case waits && until.IsZero():
			message = cmp.Or(message, what+" waits for finalizers on the target.")
		case waits && earlier(wake, until).Equal(until):
			wake = until
			message = fmt.Sprintf("%s waits for the target until %s. After that it is finished on the target when that can be written.", what, timestamp(until))
		case !waits:
			message = cmp.Or(message, what+" no longer waits on the hub. It is finished on the target when that can be written.")
		}
	}
	if message == "" {
		meta.RemoveStatusCondition(&a.Status.Conditions, v1alpha1.ConditionDeletionWaiting)
	} else {
		conditions.Set(&a.Status.Conditions, a.Generation, v1alpha1.ConditionDeletionWaiting, metav1.ConditionTrue, v1alpha1.ReasonWaitingForTarget, message)
	}
	return wake
}
