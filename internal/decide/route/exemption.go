package route

import (
	"fmt"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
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

// exemption returns a match condition that is false for the writes which bring back a webhook in that namespace, or the way to it.
// It must not change with the state of the webhook: some operators record their configuration once, and then keep putting that back.
func (o Operator) exemption(namespace string) string {
	return fmt.Sprintf(`!(request.userInfo.username == %q || request.?namespace.orValue('') == %q || request.resource.group == %q`+
		// With this the operator learns its user name.
		` || request.resource.group == 'authentication.k8s.io' && request.resource.resource == 'selfsubjectreviews'`+
		// A hub's own controllers make the webhook's Pods, for which they need their Leases and tokens.
		` || (request.userInfo.username in ['system:kube-controller-manager', 'system:kube-scheduler'] || 'system:serviceaccounts:kube-system' in request.userInfo.?groups.orValue([]))`+
		` && (request.?namespace.orValue('') == %q || request.?namespace.orValue('') == 'kube-system' && request.resource.resource in ['leases', 'serviceaccounts']))`,
		o.User, o.Namespace, v1alpha1.GroupName, namespace)
}

// ExemptionPatch returns the strategic merge patch that gives the exemption to those of a configuration's
// webhooks that run on targets, and takes it from the others. It returns nil if there is nothing to do.
func (o Operator) ExemptionPatch(configuration *translate.Object, onTargets func(Port) bool) []byte {
	return patchWebhooks(configuration, func(webhook fields) fields {
		port, named := portIn(nested.At[fields](webhook, "clientConfig"))
		switch have := exemptionIn(webhook); {
		case named && onTargets(port):
			if want := o.exemption(port.Namespace); have != want {
				return fields{"matchConditions": []fields{{"name": ExemptionName, "expression": want}}}
			}
		case have != "":
			return fields{"matchConditions": dropExemption}
		}
		return nil
	})
}

// ReleasePatch returns the strategic merge patch for a hub without Holdfast, which can no longer reach the webhooks
// that run on targets: they lose the exemption, and fail open. It returns nil if there is nothing to do.
func ReleasePatch(configuration *translate.Object, onTargets func(Port) bool) []byte {
	return patchWebhooks(configuration, func(webhook fields) fields {
		port, named := portIn(nested.At[fields](webhook, "clientConfig"))
		switch {
		case exemptionIn(webhook) != "":
			return fields{"failurePolicy": "Ignore", "matchConditions": dropExemption}
		case named && onTargets(port) && webhook["failurePolicy"] != "Ignore":
			return fields{"failurePolicy": "Ignore"}
		}
		return nil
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

// patchWebhooks gathers the changes of single webhooks, each of which may be nil.
func patchWebhooks(configuration *translate.Object, change func(webhook fields) fields) []byte {
	var changes, order []fields
	for _, webhook := range nested.Items(configuration.Object, "webhooks") {
		order = append(order, fields{"name": webhook["name"]})
		if changed := change(webhook); changed != nil {
			changed["name"] = webhook["name"]
			changes = append(changes, changed)
		}
	}
	if changes == nil {
		return nil
	}
	// Mutating webhooks are called in their order, which a patch would otherwise be free to change.
	return nested.Encode(fields{"metadata": fields{"resourceVersion": configuration.GetResourceVersion()}, "$setElementOrder/webhooks": order, "webhooks": changes})
}
