package pods

import (
	"context"
	"errors"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// MisboundReconciler says why a Pod of a control plane does not run if it
// names another cluster's Node, as exported manifests do. A request is a namespace.
type MisboundReconciler struct {
	Live           client.Reader
	Policy         workspace.HubPolicy
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
	Events         events.EventRecorder
}

// SetupWithManager adds the reconciler to a manager.
func (r *MisboundReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("misbound").For(&corev1.Namespace{}).WithOptions(trigger.OnLeader(1)).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if kind != translate.Pods || c.New == nil || !unexplained(c.New) {
				return nil
			}
			return []reconcile.Request{trigger.Request("", c.New.GetNamespace())}
		})).
		Complete(r)
}

// unexplained reports whether a Pod is bound to what cannot be a target's Node, and does not say so.
func unexplained(pod *translate.Object) bool {
	node := translate.NodeOf(pod)
	return node != "" && !translate.MayBeVirtual(node) && pod.GetDeletionTimestamp() == nil && !translate.Finished(pod) &&
		translate.StatusOf(pod)["reason"] != v1alpha1.ReasonNoSuchNode
}

// Reconcile implements reconcile.Reconciler.
func (r *MisboundReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.AwaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	var errs []error
	for _, pod := range r.Originals.List(translate.Pods, req.Name) {
		if unexplained(pod) {
			errs = append(errs, r.explain(ctx, pod))
		}
	}
	return requeue.OnError(errors.Join(errs...))
}

func (r *MisboundReconciler) explain(ctx context.Context, pod *translate.Object) error {
	if none, err := lookup.HasNoKubelet(ctx, r.Live, r.Policy, translate.NodeOf(pod)); err != nil || !none {
		return err
	}
	message := fmt.Sprintf("The Pod names Node %s, which this hub does not have, and is sent to no target. Create it anew without spec.nodeName.", translate.NodeOf(pod))
	status := translate.Status{}
	maps.Copy(status, translate.StatusOf(pod))
	status["reason"], status["message"] = v1alpha1.ReasonNoSuchNode, message
	written, err := r.Originals.SetStatus(ctx, translate.Pods, pod, status)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	r.Events.Eventf(written, nil, corev1.EventTypeWarning, v1alpha1.ReasonNoSuchNode, "Schedule", "%s", message)
	return nil
}
