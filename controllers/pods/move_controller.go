// Package pods does for the hub's Pods what no runner can: it evicts those on a target that
// their namespace is leaving, and says why those that have no target do not run.
package pods

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=delete
// +kubebuilder:rbac:groups="",resources=pods/eviction,verbs=create

const (
	// evictionPoll is how often a Pod that has to wait is looked at again.
	evictionPoll = time.Second
	// evictionTimeout cuts short the client's own retries, which a budget's Retry-After would spread over minutes.
	evictionTimeout = 5 * time.Second
)

// MoveReconciler removes a cluster hub's Pods from the targets that their namespace
// is leaving, so that their controllers replace them. A request is a hub namespace.
// It writes only to the hub: the runners follow, as they would a user's deletion.
type MoveReconciler struct {
	Client         client.Client
	Live           client.Reader
	Workspaces     lookup.Workspaces
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
	Removal        removal.Detector
	Events         events.EventRecorder
}

// SetupWithManager adds the reconciler to a manager.
func (r *MoveReconciler) SetupWithManager(mgr manager.Manager) error {
	return perNamespace(mgr, r.Originals, "move").Complete(r)
}

// Reconcile uses the caches to find out whether any Pod may have to go. It removes one only on live reads.
func (r *MoveReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.AwaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	w, err := whereabouts(ctx, r.Workspaces, r.Client, req.Name)
	if w == nil {
		return requeue.OnError(err)
	}
	pods := lookup.UnfinishedPods(r.Originals.List(translate.Pods, req.Name))
	var wake time.Time
	due := slices.ContainsFunc(pods, func(pod schedule.Pod) bool {
		fate, _ := w.Judge(pod)
		return fate.Removes()
	})
	// No event tells when a PodDisruptionBudget allows an eviction again, or a target's health changes.
	if due || slices.ContainsFunc(pods, w.Astray) {
		wake = time.Now().Add(evictionPoll)
	}
	if !due {
		return requeue.At(wake, nil)
	}

	if w, err = whereabouts(ctx, r.Workspaces, r.Live, req.Name); w == nil {
		return requeue.OnError(err)
	}
	var homes []string
	for i := range w.Assignments {
		homes = append(homes, w.Assignments[i].Namespace)
	}
	if removing, err := r.Removal.UnderWay(ctx, homes...); removing || err != nil {
		return requeue.At(wake, err)
	}
	if pods, err = lookup.LivePods(ctx, r.Live, req.Name); err != nil {
		return requeue.OnError(err)
	}
	return requeue.At(wake, r.remove(ctx, req.Name, w, pods))
}

func (r *MoveReconciler) remove(ctx context.Context, namespace string, w *schedule.Whereabouts, pods []schedule.Pod) error {
	var errs []error
	pace := &pace{live: r.Live, namespace: namespace, whereabouts: w, pods: pods, waits: map[schedule.Controller]bool{}}
	for _, pod := range pods {
		fate, a := w.Judge(pod)
		if !fate.Removes() {
			continue
		}
		if fate == schedule.Evict && pod.MayServe() {
			if due, err := pace.takeTurn(ctx, pod); !due {
				errs = append(errs, err)
				continue
			}
		}
		o := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: pod.Name, UID: pod.UID}}
		switch err := r.removePod(ctx, o, fate, a); {
		case errors.Is(err, requeue.ErrStale):
			return err
		case apierrors.IsTooManyRequests(err) || errors.Is(err, context.DeadlineExceeded):
			// Once a budget has refused a ready Pod, it would refuse that controller's other ready ones too.
			pace.waits[pod.Controller] = pace.waits[pod.Controller] || pod.MayServe()
		case apierrors.IsNotFound(err) || apierrors.IsConflict(err):
			// The Pod has gone, or another Pod has its name by now.
		case err != nil:
			r.Events.Eventf(o, nil, corev1.EventTypeWarning, v1alpha1.ReasonEvictionFailed, "Move", "The Pod cannot be removed from Node %s: %.800v", pod.Node, err)
			errs = append(errs, fmt.Errorf("removing Pod %s/%s: %w", namespace, pod.Name, err))
		case a == nil:
			r.Events.Eventf(o, nil, corev1.EventTypeNormal, v1alpha1.ReasonDiscarded, "Move", "No target runs the Pod any more. Its controller makes another.")
		default:
			r.Events.Eventf(o, a, corev1.EventTypeNormal, v1alpha1.ReasonEvicted, "Move", "Its namespace is leaving target %s. Its controller makes another.", a.Spec.TargetRef)
		}
	}
	return errors.Join(errs...)
}

func (r *MoveReconciler) removePod(ctx context.Context, pod *corev1.Pod, fate schedule.Fate, a *v1alpha1.Assignment) error {
	if a != nil && !a.Committed() && a.Move() != v1alpha1.MoveEvicting {
		// A failover can be called off until it is marked. The dry run leaves it unmarked while budgets refuse every eviction.
		if fate == schedule.Evict {
			if err := r.evict(ctx, pod, metav1.DryRunAll); err != nil {
				return err
			}
		}
		if err := r.markEvicting(ctx, a); err != nil {
			return err
		}
	}
	if fate == schedule.Evict {
		return r.evict(ctx, pod)
	}
	return r.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}, client.GracePeriodSeconds(0))
}

// markEvicting is a compare-and-swap, which loses to a plan that has called the move off.
func (r *MoveReconciler) markEvicting(ctx context.Context, a *v1alpha1.Assignment) error {
	marked := a.DeepCopy()
	marked.Spec.Withdrawal.Move = v1alpha1.MoveEvicting
	if err := r.Client.Update(ctx, marked); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return requeue.ErrStale
	} else if err != nil {
		return fmt.Errorf("marking Assignment %s: %w", a.Name, err)
	}
	*a = *marked
	return nil
}

func (r *MoveReconciler) evict(ctx context.Context, pod *corev1.Pod, dryRun ...string) error {
	ctx, cancel := context.WithTimeout(ctx, evictionTimeout)
	defer cancel()
	return r.Client.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.UID)), DryRun: dryRun},
	})
}
