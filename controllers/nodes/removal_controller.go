package nodes

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/virtualnode"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// boundPodsPoll is how often a Node that is to go is checked for Pods, which no event announces. The wait has no limit.
const boundPodsPoll = 5 * time.Second

// RemovalReconciler removes a virtual Node after its SyncTarget. It holds one for as long as it
// has Pods that the hub would otherwise collect, and replace while their copies still run.
type RemovalReconciler struct {
	Client     client.Client
	Live       client.Reader
	Workspaces lookup.Workspaces
	Policy     workspace.HubPolicy
}

// SetupWithManager adds the reconciler to a manager.
func (r *RemovalReconciler) SetupWithManager(mgr manager.Manager) error {
	virtual := predicate.NewPredicateFuncs(func(o client.Object) bool { return virtualnode.Is(o.(*corev1.Node)) })
	return builder.ControllerManagedBy(mgr).Named("node-removal").For(&corev1.Node{}, builder.WithPredicates(virtual)).WithOptions(trigger.OnLeader(2)).
		Watches(&v1alpha1.SyncTarget{}, handler.Funcs{DeleteFunc: r.onTargetDeleted}).
		Complete(r)
}

func (r *RemovalReconciler) onTargetDeleted(ctx context.Context, _ event.DeleteEvent, queue trigger.Queue) {
	for _, request := range trigger.Every(ctx, r.Client, &corev1.NodeList{}, client.HasLabels{v1alpha1.VirtualNodeLabel}) {
		queue.Add(request)
	}
}

// Reconcile implements reconcile.Reconciler.
func (r *RemovalReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	node := &corev1.Node{}
	if err := r.Client.Get(ctx, req.NamespacedName, node); err != nil {
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	targetless, err := r.targetless(ctx, node)
	if err != nil || (!targetless && node.DeletionTimestamp == nil) {
		return requeue.OnError(err)
	}
	if needed, err := r.needed(ctx, node, targetless); needed || err != nil {
		return requeue.At(time.Now().Add(boundPodsPoll), err)
	}
	if node.DeletionTimestamp == nil {
		return requeue.OnError(client.IgnoreNotFound(r.Client.Delete(ctx, node, client.Preconditions{UID: &node.UID})))
	}
	return requeue.OnError(write.RemoveFinalizer(ctx, r.Client, node))
}

// needed reports whether a Node has Pods to stay for. One whose SyncTarget has gone stays only for
// unfinished Pods, which carry on if the target is added again.
func (r *RemovalReconciler) needed(ctx context.Context, node *corev1.Node, targetless bool) (bool, error) {
	bound := fields.OneTermEqualSelector("spec.nodeName", node.Name)
	if targetless {
		if !r.Policy.HasNodes {
			return false, nil // Such a hub has no garbage collector to delete the Pods of a missing Node.
		}
		for _, outcome := range []corev1.PodPhase{corev1.PodSucceeded, corev1.PodFailed} {
			bound = fields.AndSelectors(bound, fields.OneTermNotEqualSelector("status.phase", string(outcome)))
		}
	}
	pods := &metav1.PartialObjectMetadataList{}
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	if err := r.Live.List(ctx, pods, client.MatchingFieldsSelector{Selector: bound}, client.Limit(1)); err != nil {
		return false, fmt.Errorf("listing the Pods of Node %s: %w", node.Name, err)
	}
	return len(pods.Items) > 0, nil
}

// targetless reports whether the hub itself says that the Node stands for no SyncTarget.
func (r *RemovalReconciler) targetless(ctx context.Context, node *corev1.Node) (bool, error) {
	key, ok := virtualnode.TargetOf(node)
	if !ok {
		// The annotation that names the target was removed. If the target exists, Reconciler puts it back.
		return false, nil
	}
	for _, from := range []client.Reader{r.Client, r.Live} {
		ref, err := readTarget(ctx, r.Workspaces, from, key, &v1alpha1.SyncTarget{})
		if lookup.IgnoreGone(err) != nil {
			return false, err
		}
		if err == nil && (ref.Workspace == "" || translate.NodeName(ref) == node.Name) {
			return false, nil
		}
	}
	return true, nil
}
