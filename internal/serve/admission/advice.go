package admission

import (
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// AdvicePolicyName is the name of the ValidatingAdmissionPolicy, and of its binding, that warns whoever installs something which
// cannot work through the hub. It refuses nothing. A webhook would not do: the hub calls none for a webhook configuration.
const AdvicePolicyName = "holdfast-advice"

const hasPodWebhook = `request.resource.group == 'admissionregistration.k8s.io' && request.name != '` + ConfigurationName + `' && ` +
	`dyn(object).?webhooks.orValue([]).exists(w, w.?rules.orValue([]).exists(r, r.operations.exists(o, o in ['CREATE', '*']) && ` +
	`r.apiGroups.exists(g, g in ['', '*']) && r.resources.exists(x, x in ['pods', '*', '*/*'])))`

// isNodeAgent is translate's test, as far as the object itself tells.
const isNodeAgent = `request.resource.resource == 'daemonsets' && ` +
	`dyn(object).spec.template.spec.?serviceAccountName.orValue('default') != 'default' && ` +
	`dyn(object).spec.template.spec.?automountServiceAccountToken.orValue(true) && ` +
	`![dyn(object).spec.template, dyn(object), dyn(namespaceObject)].exists(o, o.?metadata.?annotations[?'` + v1alpha1.APIServerAnnotation + `'].orValue('') == 'Target') && ` +
	`dyn(object).spec.template.spec.containers.exists(c, c.?env.orValue([]).exists(e, e.?valueFrom.?fieldRef.?fieldPath.orValue('') == 'spec.nodeName'))`

func advicePolicy(hubPolicy workspace.HubPolicy, operatorNamespace string) *registrationv1.ValidatingAdmissionPolicy {
	warn := func(when, message string) registrationv1.Validation {
		return registrationv1.Validation{Expression: fmt.Sprintf("!(%s)", when), Message: message}
	}
	daemonSets := createRule("apps", "daemonsets")
	spec := registrationv1.ValidatingAdmissionPolicySpec{
		FailurePolicy:    new(registrationv1.Ignore),
		MatchConstraints: matchingCreates(daemonSets, createRule(registrationv1.GroupName, route.Mutating.Resource, route.Validating.Resource)),
		Validations: []registrationv1.Validation{
			warn(hasPodWebhook, "it is installed, but "+route.PodWebhookAdvice),
			warn(isNodeAgent, "it is installed, but "+translate.NodeAgentAdvice),
		},
	}
	if hubPolicy.RunsControllers {
		spec.MatchConstraints = matchingCreates(daemonSets)
		spec.Validations = []registrationv1.Validation{warn(labelledForWorkspace(operatorNamespace),
			"it is installed, but a DaemonSet in a workspace runs nowhere: a node agent cannot work through the hub. Install it on the target")}
	}
	return &registrationv1.ValidatingAdmissionPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: registrationv1.SchemeGroupVersion.String(), Kind: "ValidatingAdmissionPolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: AdvicePolicyName},
		Spec:       spec,
	}
}
