package pods

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// pace decides, for one pass over a namespace, which of its ready Pods may be evicted now.
type pace struct {
	live        client.Reader
	namespace   string
	whereabouts *schedule.Whereabouts
	pods        []schedule.Pod
	// waits holds the controllers that lose no more ready Pods in this pass.
	waits   map[schedule.Controller]bool
	budgets *policyv1.PodDisruptionBudgetList
}

// takeTurn reports whether a Pod may go. Under a disruption budget, the hub decides. Without one, a controller's Pods go one at a time.
func (p *pace) takeTurn(ctx context.Context, pod schedule.Pod) (bool, error) {
	if p.waits[pod.Controller] {
		return false, nil
	}
	if budgeted, err := p.hasBudget(ctx, pod); budgeted || err != nil {
		return budgeted, err
	}
	p.waits[pod.Controller] = true
	controller := &unstructured.Unstructured{}
	controller.SetGroupVersionKind(schema.FromAPIVersionAndKind(pod.Controller.APIVersion, pod.Controller.Kind))
	if err := p.live.Get(ctx, client.ObjectKey{Namespace: p.namespace, Name: pod.Controller.Name}, controller); lookup.IgnoreGone(err) != nil {
		return false, fmt.Errorf("reading the controller of Pod %s/%s: %w", p.namespace, pod.Name, err)
	}
	return !p.whereabouts.Replacing(pod.Controller, int(translate.Replicas(controller)), p.pods), nil
}

func (p *pace) hasBudget(ctx context.Context, pod schedule.Pod) (bool, error) {
	if p.budgets == nil {
		budgets := &policyv1.PodDisruptionBudgetList{}
		if err := p.live.List(ctx, budgets, client.InNamespace(p.namespace)); err != nil {
			return false, fmt.Errorf("listing the disruption budgets of %s: %w", p.namespace, err)
		}
		p.budgets = budgets
	}
	if len(p.budgets.Items) == 0 {
		return false, nil
	}
	labelled := &corev1.Pod{}
	if err := p.live.Get(ctx, client.ObjectKey{Namespace: p.namespace, Name: pod.Name}, labelled); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	return slices.ContainsFunc(p.budgets.Items, func(budget policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		return err == nil && selector.Matches(labels.Set(labelled.Labels))
	}), nil
}
