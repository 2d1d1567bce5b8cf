// Package assignments tells the runners about their Assignments, and writes each Assignment's status.
package assignments

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=assignments/status,verbs=update

// ReportDelay is the delay for Reconciler.Reports, which merges a burst of reports into one reconcile.
const ReportDelay = 200 * time.Millisecond

// Reconciler hands each Assignment to its target's runner, and writes what that reports.
type Reconciler struct {
	Client     client.Client
	Live       client.Reader
	Workspaces lookup.Workspaces
	Policy     workspace.HubPolicy
	Runners    *runner.Pool
	// Reports is signalled when a runner's report on an Assignment may have changed.
	Reports *trigger.Signal

	// mu guards the maps, which are keyed by Assignment.
	mu    sync.Mutex
	seen  map[client.ObjectKey]seenAssignment
	onHub map[client.ObjectKey]podsOnHub
}

// seenAssignment is kept to tell the runner when the Assignment has gone.
type seenAssignment struct {
	namespace string
	target    v1alpha1.TargetReference
	writtenAt time.Time
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	r.seen, r.onHub = map[client.ObjectKey]seenAssignment{}, map[client.ObjectKey]podsOnHub{}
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
	a, wake, err := r.observe(ctx, before)
	if a == nil || equality.Semantic.DeepEqual(before.Status, a.Status) {
		return requeue.At(wake, err)
	}
	now := time.Now()
	if due := seen.writtenAt.Add(countsInterval); now.Before(due) && canWait(before.Status, a.Status) {
		return requeue.At(requeue.Earlier(wake, due), nil)
	}
	r.remember(a, now)
	return requeue.At(wake, write.Status(ctx, r.Client, before, a))
}

// observe has the runner read the Assignment again. It returns a copy with the status that it should
// have, and when time alone will change that. The copy is nil if this replica knows no better status.
func (r *Reconciler) observe(ctx context.Context, before *v1alpha1.Assignment) (*v1alpha1.Assignment, time.Time, error) {
	running := r.Runners.Get(before.Spec.TargetRef)
	if running == nil {
		return nil, time.Time{}, nil // A runner that starts signals Reports for each of its Assignments.
	}
	if err := running.Refresh(ctx, before.Spec.Namespace); err != nil {
		return nil, time.Time{}, err
	}
	report, known := running.ReportAssignment(before)
	if !known {
		return nil, time.Time{}, nil
	}

	a := before.DeepCopy()
	a.Status = report.Status
	conditions.SetReady(&a.Status.Conditions, a.Generation, string(a.Status.State), stateMessage(a, report.Cause))
	wake, err := r.writePodsOnHub(ctx, a)
	if err != nil {
		return nil, time.Time{}, err
	}
	return a, requeue.Earlier(wake, writeDeletionWaiting(a, running.Target(), time.Now())), nil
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
		writtenAt = time.Now() // A new Assignment counts as just written, so that a minor first status can wait too.
	}
	r.seen[key] = seenAssignment{a.Spec.Namespace, a.Spec.TargetRef, writtenAt}
	return r.seen[key]
}

// forget tells the runner that an Assignment has gone, and then drops what is remembered of it.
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
	delete(r.onHub, key)
	return nil
}
