package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// ExemptionName is the name of the match condition that Holdfast adds to each webhook that runs on a target.
const ExemptionName = v1alpha1.GroupName + "/exempt"

// Operator is who must be able to write while a webhook is down.
type Operator struct {
	// User is empty while it is not known.
	User      string
	Namespace string
}

// releasedAnnotation lists the webhooks of a configuration that failed closed until an uninstall. A new install gives them that back.
const releasedAnnotation = v1alpha1.GroupName + "/failed-closed"

// Survey is what bears on all of a hub's webhook configurations.
type Survey struct {
	// OnTargets reports whether the pods of a Service can only be on targets.
	OnTargets func(Port) bool
	// Gatekeepers are, on a hub that makes Pods itself, the namespaces of the webhooks on targets that can refuse a Pod.
	// Each must let the others' Pods be made, or none would come back from a target that they shared.
	Gatekeepers []string
}

// NewSurvey takes the configurations of both kinds.
func NewSurvey(policy workspace.HubPolicy, configurations []*translate.Object, onTargets func(Port) bool) Survey {
	s := Survey{OnTargets: onTargets}
	for _, configuration := range configurations {
		for _, webhook := range nested.Items(configuration.Object, "webhooks") {
			if port, there := s.portOf(webhook); there && policy.RunsControllers && slices.ContainsFunc(nested.Items(webhook, "rules"), coversNewPods) {
				s.Gatekeepers = append(s.Gatekeepers, port.Namespace)
			}
		}
	}
	return s
}

// portOf returns a webhook's Service, and whether its pods are on targets.
func (s Survey) portOf(webhook fields) (Port, bool) {
	port, named := portIn(nested.At[fields](webhook, "clientConfig"))
	return port, named && s.OnTargets(port)
}

// exemption returns a match condition that is false for the writes which bring back a webhook in those namespaces, or the way to it.
// It must not change with the state of the webhook: some operators record their configuration once, and then keep putting that back.
func (o Operator) exemption(namespaces []string) string {
	return fmt.Sprintf(`!(request.userInfo.username == %q || request.?namespace.orValue('') == %q || request.resource.group == %q`+
		// With this the operator learns its user name.
		` || request.resource.group == 'authentication.k8s.io' && request.resource.resource == 'selfsubjectreviews'`+
		// Helm deletes the operator's roles, and makes one for the Job that releases the webhook.
		` || request.resource.resource in ['clusterroles', 'clusterrolebindings']`+
		` && (request.?name.orValue('') == 'holdfast-uninstall' || request.operation == 'DELETE' && request.?name.orValue('').startsWith('holdfast-'))`+
		// A hub's own controllers make the webhook's Pods, for which they need their Leases and tokens.
		` || (request.userInfo.username in ['system:kube-controller-manager', 'system:kube-scheduler'] || 'system:serviceaccounts:kube-system' in request.userInfo.?groups.orValue([]))`+
		` && (request.?namespace.orValue('') in %s || request.?namespace.orValue('') == 'kube-system' && request.resource.resource in ['leases', 'serviceaccounts']))`,
		o.User, o.Namespace, v1alpha1.GroupName, nested.Encode(slices.Compact(slices.Sorted(slices.Values(namespaces)))))
}

// ExemptionPatch returns the strategic merge patch that gives the exemption to those of a configuration's
// webhooks that run on targets, and takes it from the others. It returns nil if there is nothing to do.
func (o Operator) ExemptionPatch(configuration *translate.Object, s Survey) []byte {
	released := strings.Split(translate.Annotation(configuration, releasedAnnotation), ",")
	return patchWebhooks(configuration, func() string { return "" }, func(webhook fields) fields {
		change, want := fields{}, ""
		if port, there := s.portOf(webhook); there {
			want = o.exemption(append([]string{port.Namespace}, s.Gatekeepers...))
		}
		if have := exemptionIn(webhook); have != want && want == "" {
			change["matchConditions"] = dropExemption
		} else if have != want {
			change["matchConditions"] = []fields{{"name": ExemptionName, "expression": want}}
		}
		if slices.Contains(released, nested.At[string](webhook, "name")) {
			change["failurePolicy"] = "Fail"
		}
		return change
	})
}

// ReleasePatch returns the strategic merge patch for a hub without Holdfast, which can no longer reach the webhooks
// that run on targets: they lose the exemption, and fail open. It returns nil if there is nothing to do.
func ReleasePatch(configuration *translate.Object, s Survey) []byte {
	released := strings.FieldsFunc(translate.Annotation(configuration, releasedAnnotation), func(r rune) bool { return r == ',' })
	return patchWebhooks(configuration, func() string { return strings.Join(released, ",") }, func(webhook fields) fields {
		change, exempt := fields{}, exemptionIn(webhook) != ""
		if exempt {
			change["matchConditions"] = dropExemption
		}
		if _, there := s.portOf(webhook); (there || exempt) && webhook["failurePolicy"] != "Ignore" {
			change["failurePolicy"], released = "Ignore", append(released, nested.At[string](webhook, "name"))
		}
		return change
	})
}

var dropExemption = []fields{{"name": ExemptionName, "$patch": "delete"}}

func exemptionIn(webhook fields) string {
	conditions := nested.Items(webhook, "matchConditions")
	if i := slices.IndexFunc(conditions, func(c fields) bool { return c["name"] == ExemptionName }); i >= 0 {
		return nested.At[string](conditions[i], "expression")
	}
	return ""
}

// patchWebhooks gathers the changes of single webhooks, each of which may be empty. After them it asks for the value of releasedAnnotation.
func patchWebhooks(configuration *translate.Object, released func() string, change func(webhook fields) fields) []byte {
	var changes, order []fields
	for _, webhook := range nested.Items(configuration.Object, "webhooks") {
		order = append(order, fields{"name": webhook["name"]})
		if changed := change(webhook); len(changed) > 0 {
			changed["name"] = webhook["name"]
			changes = append(changes, changed)
		}
	}
	if changes == nil {
		return nil
	}
	annotations := fields{releasedAnnotation: nil}
	if names := released(); names != "" {
		annotations[releasedAnnotation] = names
	}
	metadata := fields{"resourceVersion": configuration.GetResourceVersion(), "annotations": annotations}
	// Mutating webhooks are called in their order, which a patch would otherwise be free to change.
	return nested.Encode(fields{"metadata": metadata, "$setElementOrder/webhooks": order, "webhooks": changes})
}
