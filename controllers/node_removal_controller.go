package controllers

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
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/virtualnode"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// boundPodsPoll is how often a Node that is to go is checked for Pods, which may go on for ever.
const boundPodsPoll = 5 * time.Second

// nodeRemovalReconciler removes a virtual Node after its SyncTarget. It holds one for as long as it
// has Pods that the hub would otherwise collect, and replace while their copies still run.
type nodeRemovalReconciler struct{ hub }

func (r *nodeRemovalReconciler) setup(mgr manager.Manager) error {
	virtual := predicate.NewPredicateFuncs(func(o client.Object) bool { return virtualnode.Is(o.(*corev1.Node)) })
	return builder.ControllerManagedBy(mgr).Named("node-removal").For(&corev1.Node{}, builder.WithPredicates(virtual)).WithOptions(controllerOptions(2)).
		Watches(&v1alpha1.SyncTarget{}, handler.Funcs{DeleteFunc: r.targetGone}).
		Complete(r)
}

func (r *nodeRemovalReconciler) targetGone(ctx context.Context, _ event.DeleteEvent, queue requestQueue) {
	for _, request := range r.every(ctx, &corev1.NodeList{}, client.HasLabels{v1alpha1.VirtualNodeLabel}) {
		queue.Add(request)
	}
}

func (r *nodeRemovalReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	node := &corev1.Node{}
	if err := r.Get(ctx, req.NamespacedName, node); err != nil {
		return result(time.Time{}, client.IgnoreNotFound(err))
	}
	stranded, err := r.stranded(ctx, node)
	if err != nil || (!stranded && node.DeletionTimestamp == nil) {
		return result(time.Time{}, err)
	}
	if needed, err := r.needed(ctx, node, stranded); needed || err != nil {
		return result(time.Now().Add(boundPodsPoll), err)
	}
	if node.DeletionTimestamp == nil {
		return result(time.Time{}, client.IgnoreNotFound(r.Delete(ctx, node, client.Preconditions{UID: &node.UID})))
	}
	return result(time.Time{}, r.removeFinalizer(ctx, node))
}

// needed reports whether a Node has Pods to stay for. A stranded one is kept for its target to be added again.
func (r *nodeRemovalReconciler) needed(ctx context.Context, node *corev1.Node, stranded bool) (bool, error) {
	bound := fields.OneTermEqualSelector("spec.nodeName", node.Name)
	if stranded {
		if r.HubKind != workspace.ClusterHub {
			return false, nil // Such a hub collects no Pods.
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

// stranded reports whether the hub itself says that the Node stands for no SyncTarget.
func (r *nodeRemovalReconciler) stranded(ctx context.Context, node *corev1.Node) (bool, error) {
	key, ok := virtualnode.TargetOf(node)
	if !ok {
		// Its target's owner, if there is one, puts the annotation back.
		return false, nil
	}
	for _, from := range []client.Reader{r.Client, r.Live} {
		ref, err := r.readTarget(ctx, from, key, &v1alpha1.SyncTarget{})
		if ignoreGone(err) != nil {
			return false, err
		}
		if err == nil && (ref.Workspace == "" || translate.NodeName(ref) == node.Name) {
			return false, nil
		}
	}
	return true, nil
}
