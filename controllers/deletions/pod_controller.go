package deletions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// PodReconciler bounds the wait of the deleted Pods that their runner
// does not remove. A request is a namespace.
//
// A Pod runs on one target only, and Pods are many, so as a rule that target's runner
// removes it and the Assignment is not written. Only a deletion that the runner
// cannot follow, or is late with, becomes a tombstone, as deletions of other kinds do.
type PodReconciler struct {
	Client         client.Client
	Live           client.Reader
	Workspaces     lookup.Workspaces
	Policy         workspace.HubPolicy
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
	Removal        removal.Detector
}

// SetupWithManager adds the reconciler to a manager.
func (r *PodReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("poddeletion").WithOptions(trigger.OnLeader(4)).
		// A controller that starts after the hub was read has missed the deletions that it found.
		Watches(&corev1.Namespace{}, &handler.EnqueueRequestForObject{}).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if kind != translate.Pods || c.New == nil || !originals.Lingers(c.New) {
				return nil
			}
			return []reconcile.Request{trigger.Request("", c.New.GetNamespace())}
		})).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *PodReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.AwaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	var deleted []*translate.Object
	for _, pod := range r.Originals.List(translate.Pods, req.Name) {
		if originals.Lingers(pod) {
			deleted = append(deleted, pod)
		}
	}
	if len(deleted) == 0 {
		return reconcile.Result{}, nil
	}
	late, err := r.late(ctx, req.Name, deleted)
	if err == nil && len(late) > 0 {
		err = r.release(ctx, req.Name, late)
	}
	return requeue.At(time.Now().Add(waitPoll), err)
}

// late returns the Pods that, going by the cache, their runner cannot remove or should have removed by now.
func (r *PodReconciler) late(ctx context.Context, namespace string, pods []*translate.Object) ([]*translate.Object, error) {
	var assignments v1alpha1.AssignmentList
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err = errors.Join(err, r.Client.List(ctx, &assignments, client.MatchingFields{lookup.ByNamespace: namespace})); err != nil {
		return nil, err
	}
	targets := make([]*v1alpha1.SyncTarget, len(assignments.Items))
	for i := range targets {
		if targets[i], err = lookup.TargetOf(ctx, r.Client, tree, &assignments.Items[i]); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(pods, func(pod *translate.Object) bool {
		i := assignmentOf(pod, assignments.Items)
		return i >= 0 && retention.LeftToRunner(pod.GetDeletionTimestamp().Time, targets[i], time.Now())
	}), nil
}

// release removes the Pods that need not wait any longer. It decides on live reads.
func (r *PodReconciler) release(ctx context.Context, namespace string, pods []*translate.Object) error {
	ns := &corev1.Namespace{}
	if err := r.Client.Get(ctx, client.ObjectKey{Name: namespace}, ns); err != nil {
		return client.IgnoreNotFound(err)
	}
	assignments, err := lookup.LiveAssignments(ctx, r.Live, namespace)
	if lookup.IgnoreGone(err) != nil {
		return err
	}
	assignments = lookup.WithoutPredecessors(ns, assignments)
	targets, err := awaitedTargets(ctx, r.Live, r.Workspaces, r.Removal, ns, assignments)
	if err != nil {
		return err
	}
	for i := range targets {
		if err := r.addTombstones(ctx, assignments, i, pods); err != nil {
			return err
		}
	}

	var errs []error
	for _, pod := range pods {
		switch i := assignmentOf(pod, assignments); {
		case i < 0:
			errs = append(errs, r.removeUnassigned(ctx, pod))
		case targets == nil || !needsTombstone(pod) || !deletionOf(pod).Awaited(targets[i], &assignments[i], time.Now()):
			errs = append(errs, r.Originals.RemovePod(ctx, pod))
		}
	}
	return errors.Join(errs...)
}

func deletionOf(pod *translate.Object) retention.PodDeletion {
	return retention.PodDeletion{
		UID: pod.GetUID(), GraceEnd: pod.GetDeletionTimestamp().Time, Forced: translate.DeletionGrace(pod) == 0, Taken: translate.Pods.Taken(pod),
	}
}

// addTombstones writes those of assignments[i]. NamespaceReconciler drops them once they are answered.
func (r *PodReconciler) addTombstones(ctx context.Context, assignments []v1alpha1.Assignment, i int, pods []*translate.Object) error {
	a := &assignments[i]
	bound := slices.DeleteFunc(slices.Clone(pods), func(pod *translate.Object) bool { return assignmentOf(pod, assignments) != i })
	wanted := withPodTombstones(a.Spec.Tombstones, bound, time.Now())
	if len(wanted) == len(a.Spec.Tombstones) {
		return nil
	}
	a.Spec.Tombstones = wanted
	if err := r.Client.Update(ctx, a); err != nil {
		return fmt.Errorf("writing the tombstones of Assignment %s: %w", a.Name, err)
	}
	return nil
}

// removeUnassigned removes a Pod that no runner looks after, unless a kubelet may be stopping it.
func (r *PodReconciler) removeUnassigned(ctx context.Context, pod *translate.Object) error {
	virtual, err := lookup.HasNoKubelet(ctx, r.Live, r.Policy, translate.NodeOf(pod))
	switch {
	case err != nil:
		return err
	case virtual:
		return r.Originals.RemovePod(ctx, pod)
	case originals.Held(pod):
		return client.IgnoreNotFound(r.Originals.Release(ctx, translate.Pods, pod))
	}
	return nil
}
