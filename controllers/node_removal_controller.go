package controllers

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/translate"
	"github.com/holdfast-dev/holdfast/internal/virtualnode"
)

// boundPodsPoll is how often a deleted Node is checked for Pods, which may go on for ever.
const boundPodsPoll = 5 * time.Second

// nodeRemovalReconciler removes a virtual Node after its SyncTarget. Before that, it holds
// one that someone deletes for as long as it has Pods, which the hub would otherwise collect.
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
	switch {
	case err != nil || (!stranded && node.DeletionTimestamp == nil):
		return result(time.Time{}, err)
	case node.DeletionTimestamp == nil:
		return result(time.Time{}, client.IgnoreNotFound(r.Delete(ctx, node, client.Preconditions{UID: &node.UID})))
	case !stranded:
		if bound, err := r.hasPods(ctx, node); bound || err != nil {
			return result(time.Now().Add(boundPodsPoll), err)
		}
	}
	return result(time.Time{}, r.setFinalizer(ctx, node, false))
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

func (r *nodeRemovalReconciler) hasPods(ctx context.Context, node *corev1.Node) (bool, error) {
	pods := &metav1.PartialObjectMetadataList{}
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	if err := r.Live.List(ctx, pods, client.MatchingFields{"spec.nodeName": node.Name}, client.Limit(1)); err != nil {
		return false, fmt.Errorf("listing the Pods of Node %s: %w", node.Name, err)
	}
	return len(pods.Items) > 0, nil
}
