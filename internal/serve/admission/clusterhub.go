package admission

// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings,resourceNames=holdfast-nodes;holdfast-advice,verbs=get;list;watch;create;update;patch;delete

import (
	"context"
	"fmt"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/webhooks"
)

// NodePolicyName is the name of the ValidatingAdmissionPolicy, and of its binding, that keeps a
// workspace's Pods off a cluster hub's own Nodes, and all other Pods off the virtual ones.
// The hub enforces it by itself, so it holds while the operator is down.
const NodePolicyName = "holdfast-nodes"

// adaptTo drops the webhooks that only a hub with its own Nodes needs. On such a hub it limits them to the namespaces that can be in a workspace.
func (r *registration) adaptTo(hubPolicy workspace.HubPolicy, operatorNamespace string) {
	forCluster := func(w registrationv1.MutatingWebhook) bool {
		return strings.HasSuffix(w.Name, webhooks.ClusterHubSuffix)
	}
	if !hubPolicy.HasNodes {
		r.mutating.Webhooks = slices.DeleteFunc(r.mutating.Webhooks, forCluster)
		return
	}
	inWorkspace := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: v1alpha1.WorkspaceLabel, Operator: metav1.LabelSelectorOpExists},
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{operatorNamespace}},
	}}
	for i := range r.mutating.Webhooks {
		if w := &r.mutating.Webhooks[i]; forCluster(*w) {
			w.NamespaceSelector = inWorkspace
			w.MatchConditions = append(w.MatchConditions, registrationv1.MatchCondition{Name: "not-reserved", Expression: "!request.namespace.startsWith('kube-')"})
		}
	}
	for i := range r.validating.Webhooks {
		if w := &r.validating.Webhooks[i]; w.Name == webhooks.EvictionName || w.Name == webhooks.UnexportedName {
			w.NamespaceSelector = inWorkspace
		}
	}
}

// labelledForWorkspace returns an expression that is true in the namespaces which a cluster hub's workspaces can have.
func labelledForWorkspace(operatorNamespace string) string {
	return fmt.Sprintf(
		"has(namespaceObject.metadata.labels) && '%s' in namespaceObject.metadata.labels && !request.namespace.startsWith('kube-') && request.namespace != '%s'",
		v1alpha1.WorkspaceLabel, operatorNamespace)
}

// nodePolicy has what the hub would default, so that a stored policy that is right compares equal.
func nodePolicy(operatorNamespace string) *registrationv1.ValidatingAdmissionPolicy {
	forbidden := new(metav1.StatusReasonForbidden)
	return &registrationv1.ValidatingAdmissionPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: registrationv1.SchemeGroupVersion.String(), Kind: "ValidatingAdmissionPolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: NodePolicyName},
		Spec: registrationv1.ValidatingAdmissionPolicySpec{
			FailurePolicy:    new(registrationv1.Fail),
			MatchConstraints: matchingCreates(createRule("", "pods", "pods/binding", "bindings")),
			Variables: []registrationv1.Variable{
				{Name: "node", Expression: "request.kind.kind == 'Binding' ? dyn(object).target.?name.orValue('') : dyn(object).spec.?nodeName.orValue('')"},
				{Name: "virtual", Expression: fmt.Sprintf("string(variables.node).matches('%s')", translate.VirtualNodePattern)},
				{Name: "inWorkspace", Expression: labelledForWorkspace(operatorNamespace)},
			},
			Validations: []registrationv1.Validation{{
				Expression: "variables.node == '' || variables.virtual || !variables.inWorkspace", Reason: forbidden,
				Message: "the Pods of a workspace run on its targets, never on the hub's own Nodes; use a namespace without the label " + v1alpha1.WorkspaceLabel,
			}, {
				Expression: "!variables.virtual || variables.inWorkspace", Reason: forbidden,
				Message: "this Node stands for a target, and takes only the Pods of namespaces with the label " + v1alpha1.WorkspaceLabel,
			}},
		},
	}
}

// ensureNodePolicy gives a cluster hub the policy, and takes it from a hub that has become a control plane.
func ensureNodePolicy(ctx context.Context, hub client.Client, hubPolicy workspace.HubPolicy, operatorNamespace string) error {
	if hubPolicy.HasNodes {
		return ensurePolicy(ctx, hub, nodePolicy(operatorNamespace), registrationv1.Deny)
	}
	for _, stored := range []client.Object{&registrationv1.ValidatingAdmissionPolicyBinding{}, &registrationv1.ValidatingAdmissionPolicy{}} {
		err := hub.Get(ctx, client.ObjectKey{Name: NodePolicyName}, stored)
		if err == nil {
			err = hub.Delete(ctx, stored)
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("removing admission policy %q: %w", NodePolicyName, err)
		}
	}
	return nil
}
