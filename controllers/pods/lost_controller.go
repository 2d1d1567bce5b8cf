package pods

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// lostPoll is how often a lost target's Pods are looked at again. Its runner may make a mirror anew, from what the target said last.
const lostPoll = 30 * time.Second

// LostReconciler makes the hub's Pods of a lost target not ready, mirrors and originals alike, and hands
// them back to the target's runner when it returns. It needs no runner itself. A request is a SyncTarget.
type LostReconciler struct {
	Client     client.Client
	Live       client.Reader
	Workspaces lookup.Workspaces
}

// SetupWithManager adds the reconciler to a manager.
func (r *LostReconciler) SetupWithManager(mgr manager.Manager) error {
	heartbeats := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.(*v1alpha1.SyncTarget).HeartbeatState() != e.ObjectNew.(*v1alpha1.SyncTarget).HeartbeatState()
	}}
	return builder.ControllerManagedBy(mgr).Named("lost-pods").For(&v1alpha1.SyncTarget{}, builder.WithPredicates(heartbeats)).
		WithOptions(trigger.OnLeader(4)).Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *LostReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	target := &v1alpha1.SyncTarget{}
	if err := r.Client.Get(ctx, req.NamespacedName, target); err != nil || target.HeartbeatState() == v1alpha1.HeartbeatPending {
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil || tree.ByHome(req.Namespace) == nil {
		return requeue.At(time.Now().Add(lostPoll), err)
	}
	node := translate.NodeName(v1alpha1.TargetReference{Workspace: tree.ByHome(req.Namespace).Spec.Path, Name: req.Name})
	if target.HeartbeatState() == v1alpha1.HeartbeatHealthy {
		return requeue.OnError(r.patchAll(ctx, node, podstatus.BackPatch))
	}
	now := time.Now()
	err = r.patchAll(ctx, node, func(pod *corev1.Pod) []byte { return podstatus.LostPatch(pod, now) })
	return requeue.At(time.Now().Add(lostPoll), err)
}

// patchAll sends each Pod of a Node the patch of its status that patchOf returns, unless that is nil.
func (r *LostReconciler) patchAll(ctx context.Context, node string, patchOf func(*corev1.Pod) []byte) error {
	var pods corev1.PodList
	if err := r.Live.List(ctx, &pods, client.MatchingFields{"spec.nodeName": node}); err != nil {
		return fmt.Errorf("listing the Pods of Node %s: %w", node, err)
	}
	var errs []error
	for i := range pods.Items {
		pod := &pods.Items[i]
		patch := patchOf(pod)
		if patch == nil || ctx.Err() != nil {
			continue
		}
		err := r.Client.Status().Patch(ctx, pod, client.RawPatch(types.StrategicMergePatchType, patch), client.FieldOwner(translate.FieldManager))
		if client.IgnoreNotFound(err) != nil {
			errs = append(errs, fmt.Errorf("writing the status of Pod %s: %w", client.ObjectKeyFromObject(pod), err))
		}
	}
	return errors.Join(errs...)
}
