// Package assignments tells the runners about their Assignments, and writes each Assignment's status.
package assignments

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
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=assignments/status,verbs=update

const (
	// ReportDelay is the delay for Reconciler.Reports, which merges a burst of reports into one reconcile.
	ReportDelay = 200 * time.Millisecond
	// countsInterval spaces out writes that change only counts, so that hub writes do not grow with objects.
	countsInterval = 2 * time.Second
)

// Reconciler hands each Assignment to its target's runner, and writes what that reports.
type Reconciler struct {
	Client     client.Client
	Live       client.Reader
	Workspaces lookup.Workspaces
	Policy     workspace.HubPolicy
	Runners    *runner.Pool
	// Reports is signalled when a runner's report on an Assignment may have changed.
	Reports *trigger.Signal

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

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	r.seen = map[client.ObjectKey]seenAssignment{}
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.Assignment{}).WithOptions(trigger.OnEveryReplica(8)).
		Watches(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, ns client.Object) []reconcile.Request {
			return trigger.Every(ctx, r.Client, &v1alpha1.AssignmentList{}, client.MatchingFields{lookup.ByNamespace: ns.GetName()})
		})).
		Watches(&v1alpha1.SyncTarget{}, handler.EnqueueRequestsFromMapFunc(r.assignmentsOnTarget)).
		WatchesRawSource(r.Reports).
		Complete(r)
}

func (r *Reconciler) assignmentsOnTarget(ctx context.Context, target client.Object) []reconcile.Request {
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil || tree.ByHome(target.GetNamespace()) == nil {
		return nil
	}
	ref := v1alpha1.TargetReference{Workspace: tree.ByHome(target.GetNamespace()).Spec.Path, Name: target.GetName()}
	return trigger.Every(ctx, r.Client, &v1alpha1.AssignmentList{}, client.MatchingFields{lookup.ByTarget: ref.String()})
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	before := &v1alpha1.Assignment{}
	if err := r.Client.Get(ctx, req.NamespacedName, before); apierrors.IsNotFound(err) {
		return requeue.OnError(r.forget(ctx, req.NamespacedName))
	} else if err != nil {
		return requeue.OnError(err)
	}
	seen := r.remember(before, time.Time{})
	running := r.Runners.Get(before.Spec.TargetRef)
	if running == nil {
		return reconcile.Result{}, nil // A runner announces its Assignments when it starts.
	}
	if err := running.Refresh(ctx, before.Spec.Namespace); err != nil {
		return requeue.OnError(err)
	}
	report, known := running.ReportAssignment(before)
	if !known {
		return reconcile.Result{}, nil
	}

	a, now := before.DeepCopy(), time.Now()
	a.Status = report.Status
	conditions.SetReady(&a.Status.Conditions, a.Generation, string(a.Status.State), stateMessage(a, report.Cause))
	wake, err := r.writePodsOnHub(ctx, a)
	if err != nil {
		return requeue.OnError(err)
	}
	wake = requeue.Earlier(wake, writeDeletionWaiting(a, running.Target(), now))
	if equality.Semantic.DeepEqual(before.Status, a.Status) {
		return requeue.At(wake, nil)
	}
	if due := seen.writtenAt.Add(countsInterval); now.Before(due) && (onlyCountsDiffer(before.Status, a.Status) || onlyBegun(before.Status, a.Status)) {
		return requeue.At(requeue.Earlier(wake, due), nil)
	}
	r.remember(a, now)
	return requeue.At(wake, write.Status(ctx, r.Client, before, a))
}

// remember notes an Assignment, and that its status was written at writtenAt unless that is zero.
func (r *Reconciler) remember(a *v1alpha1.Assignment, writtenAt time.Time) seenAssignment {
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

func (r *Reconciler) forget(ctx context.Context, key client.ObjectKey) error {
	r.mu.Lock()
	seen := r.seen[key]
	r.mu.Unlock()
	if running := r.Runners.Get(seen.target); running != nil {
		if err := running.Refresh(ctx, seen.namespace); err != nil {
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
		case waits && requeue.Earlier(wake, until).Equal(until):
			wake = until
			message = fmt.Sprintf("%s waits for the target until %s. After that it is finished on the target when that can be written.", what, until.UTC().Format(time.RFC3339))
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
