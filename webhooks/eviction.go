package webhooks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/eviction"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// This fails open. An eviction that the hub has let through still goes to the target as an eviction, where the budgets guard it.

// +kubebuilder:webhook:name=eviction.workload.kcp.io,path=/validate-eviction,mutating=false,failurePolicy=ignore,sideEffects=NoneOnDryRun,admissionReviewVersions=v1,groups="",versions=v1,resources=pods/eviction,verbs=create

// EvictionName is the name of the webhook that a cluster hub is to call only for workspace namespaces.
const EvictionName = "eviction." + v1alpha1.GroupName

// guardEvictions refuses the eviction of a Pod if its target's disruption budgets would.
func guardEvictions(h hub) *admission.Webhook {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, req admission.Request) admission.Response {
		if ptr.Deref(req.DryRun, false) {
			return admission.Allowed("")
		}
		var refusal string
		target, err := h.guardOf(ctx, req.Namespace, req.Name)
		if target != nil {
			refusal, err = eviction.Ask(ctx, h.client, h.operatorNamespace, eviction.Question{Target: *target, Namespace: req.Namespace, Name: req.Name})
		}
		switch {
		case refusal != "":
			// Clients know a refused eviction by this status, and try again.
			status := apierrors.NewTooManyRequests(fmt.Sprintf("target %s: %s", target, refusal), 0).Status()
			if strings.Contains(refusal, "disruption budget") {
				status.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: refusal}}
			}
			return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &status}}
		case err != nil:
			return admission.Allowed("").WithWarnings("the Pod's target could not be asked, and may yet refuse the eviction: " + err.Error())
		}
		return admission.Allowed("")
	})}
}

// guardOf returns the target whose budgets guard a Pod, or nil if there is none that answers.
func (h hub) guardOf(ctx context.Context, namespace, name string) (*v1alpha1.TargetReference, error) {
	pod := &corev1.Pod{}
	if found, err := h.find(ctx, namespace, name, pod); !found || pod.DeletionTimestamp != nil || !translate.MayBeVirtual(pod.Spec.NodeName) {
		return nil, err
	}
	tree, err := h.tree(ctx)
	if err != nil {
		return nil, err
	}
	assignments, err := lookup.LiveAssignments(ctx, h.client, namespace)
	i := slices.IndexFunc(assignments, func(a v1alpha1.Assignment) bool { return translate.NodeName(a.Spec.TargetRef) == pod.Spec.NodeName })
	if i < 0 {
		return nil, err
	}
	a := &assignments[i]
	if _, isMirror := translate.MirrorOf(pod); a.Ending() || (!isMirror && !tree.HubPolicy().TargetGuardsEviction(a)) {
		return nil, nil
	}
	target, err := lookup.TargetOf(ctx, h.client, tree, a)
	if target == nil || !retention.Writable(target) {
		return nil, err
	}
	return &a.Spec.TargetRef, nil
}
