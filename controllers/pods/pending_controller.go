package pods

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
)

// PendingReconciler says why a Pod of a cluster hub's workspace is not bound, as a
// scheduler would, and catches up on the Pods that admission has not seen.
type PendingReconciler struct {
	Client         client.Client
	Workspaces     lookup.Workspaces
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
	Events         events.EventRecorder
}

// SetupWithManager adds the reconciler to a manager.
func (r *PendingReconciler) SetupWithManager(mgr manager.Manager) error {
	return perNamespace(mgr, r.Originals, "pending").Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *PendingReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.AwaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	w, err := whereabouts(ctx, r.Workspaces, r.Client, req.Name)
	if w == nil || !w.Labelled {
		return requeue.OnError(err)
	}
	var errs []error
	for _, o := range r.Originals.List(translate.Pods, req.Name) {
		pod, unfinished := schedule.PodOf(o)
		if !unfinished || pod.OnHub() || pod.Terminating || (pod.Node != "" && pod.Diverted && translate.ToleratesLoss(o)) {
			continue
		}
		typed := &corev1.Pod{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed); err != nil {
			return requeue.OnError(fmt.Errorf("reading Pod %s/%s: %w", req.Name, pod.Name, err))
		}
		fate, _ := w.Judge(pod)
		if !translate.ToleratesLoss(o) {
			errs = append(errs, r.addTolerations(ctx, typed))
		}
		errs = append(errs, r.explain(ctx, typed, fate))
	}
	return requeue.OnError(errors.Join(errs...))
}

// addTolerations gives a Pod that was pending when its namespace joined the workspace the tolerations
// that the webhook gives a new one. The rest of what the webhook sets is immutable.
func (r *PendingReconciler) addTolerations(ctx context.Context, pod *corev1.Pod) error {
	patch := client.MergeFromWithOptions(pod.DeepCopy(), client.MergeFromWithOptimisticLock{})
	translate.TolerateLoss(pod)
	if err := r.Client.Patch(ctx, pod, patch); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the tolerations of Pod %s/%s: %w", pod.Namespace, pod.Name, err)
	}
	return nil
}

// explain sets PodScheduled to False, with the reason, on a Pod that has no target to go to.
func (r *PendingReconciler) explain(ctx context.Context, pod *corev1.Pod, fate schedule.Fate) error {
	// The reason is not Unschedulable, which would make an autoscaler add Nodes to the hub.
	why := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	switch fate {
	case schedule.AwaitPlacement:
		why.Reason, why.Message = v1alpha1.ReasonNotPlaced, fmt.Sprintf(
			"The namespace is in a workspace, and no Placement has given it a target. Create one, or remove the namespace's label %s to run its Pods on the hub.",
			v1alpha1.WorkspaceLabel)
	case schedule.NeverRun:
		why.Reason, why.Message = v1alpha1.ReasonDaemonSetPod,
			"A workspace's Pods do not run on the hub's Nodes, and a cluster hub sends no DaemonSet to a target. Create the DaemonSet outside the workspace, or on the target."
	default:
		return nil
	}
	explained := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == why.Type && c.Reason == why.Reason })
	if explained || len(pod.Spec.SchedulingGates) > 0 {
		return nil
	}
	// With the optimistic lock, a Pod that has been bound meanwhile is not marked as unscheduled.
	patch := client.StrategicMergeFrom(pod.DeepCopy(), client.MergeFromWithOptimisticLock{})
	pod.Status.Conditions = append(slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == why.Type }), why)
	if err := r.Client.Status().Patch(ctx, pod, patch); err != nil {
		return client.IgnoreNotFound(fmt.Errorf("writing the status of Pod %s/%s: %w", pod.Namespace, pod.Name, err))
	}
	r.Events.Eventf(pod, nil, corev1.EventTypeWarning, why.Reason, "Schedule", "%s", why.Message)
	return nil
}
