package admission

import (
	"context"
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// createRule and matchingCreates fill in what the hub would default, so that a stored policy that is right compares equal.
func createRule(group string, resources ...string) registrationv1.NamedRuleWithOperations {
	return registrationv1.NamedRuleWithOperations{RuleWithOperations: registrationv1.RuleWithOperations{
		Operations: []registrationv1.OperationType{registrationv1.Create},
		Rule:       registrationv1.Rule{APIGroups: []string{group}, APIVersions: []string{"v1"}, Scope: new(registrationv1.AllScopes), Resources: resources},
	}}
}

func matchingCreates(rules ...registrationv1.NamedRuleWithOperations) *registrationv1.MatchResources {
	return &registrationv1.MatchResources{
		NamespaceSelector: &metav1.LabelSelector{}, ObjectSelector: &metav1.LabelSelector{}, MatchPolicy: new(registrationv1.Equivalent), ResourceRules: rules,
	}
}

// ensurePolicy gives the hub a policy, and a binding of the same name.
func ensurePolicy(ctx context.Context, hub client.Client, policy *registrationv1.ValidatingAdmissionPolicy, action registrationv1.ValidationAction) error {
	binding := &registrationv1.ValidatingAdmissionPolicyBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: registrationv1.SchemeGroupVersion.String(), Kind: "ValidatingAdmissionPolicyBinding"},
		ObjectMeta: metav1.ObjectMeta{Name: policy.Name},
		Spec:       registrationv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: policy.Name, ValidationActions: []registrationv1.ValidationAction{action}},
	}
	var (
		storedPolicy  registrationv1.ValidatingAdmissionPolicy
		storedBinding registrationv1.ValidatingAdmissionPolicyBinding
	)
	if _, err := ensurePart(ctx, hub, policy, &storedPolicy, policy.Spec, &storedPolicy.Spec); err != nil {
		return fmt.Errorf("registering ValidatingAdmissionPolicy %q: %w", binding.Name, err)
	}
	if _, err := ensurePart(ctx, hub, binding, &storedBinding, binding.Spec, &storedBinding.Spec); err != nil {
		return fmt.Errorf("registering ValidatingAdmissionPolicyBinding %q: %w", binding.Name, err)
	}
	return nil
}
