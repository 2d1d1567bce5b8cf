package translate

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func serviceDown(c *Copy, original *Object, to Destination) error {
	spec := c.spec()
	if to.Guest && len(nested.At[[]any](spec, "externalIPs")) > 0 {
		return errors.New("spec.externalIPs is not allowed on another workspace's target")
	}
	if address := nested.At[string](spec, "clusterIP"); address != corev1.ClusterIPNone {
		if delete(spec, "clusterIP"); address != "" && setByUser(original, "f:spec", "f:clusterIP") {
			c.Warn(v1alpha1.WarningFieldNotSent, "spec.clusterIP is an address of the hub's, and the target gives the Service one of its own; reach it by its name")
		}
	}
	delete(spec, "clusterIPs")
	// The hub adds a second family where it has one, which the target need not have.
	if families := nested.At[[]any](spec, "ipFamilies"); len(families) == 0 || !setByUser(original, "f:spec", "f:ipFamilies") {
		delete(spec, "ipFamilies")
	} else if spec["ipFamilyPolicy"] != string(corev1.IPFamilyPolicyRequireDualStack) {
		spec["ipFamilies"] = families[:1]
	}
	restoreLoadBalancerClass(spec, original)
	c.ports.chosen = chosenPorts(original)
	return nil
}

// serviceKeep repeats the target's primary IP family, which cannot change. Unless the
// Service is to have one family, it repeats the second too: a target refuses to drop that.
func serviceKeep(c *Copy, existing *Object) {
	want, have := nested.At[[]any](c.spec(), "ipFamilies"), nested.At[[]any](existing.Object, "spec", "ipFamilies")
	switch policy := corev1.IPFamilyPolicy(nested.At[string](c.spec(), "ipFamilyPolicy")); {
	case len(want) == 0 || len(have) == 0:
	case policy == "" || policy == corev1.IPFamilyPolicySingleStack:
		c.spec()["ipFamilies"] = have[:1]
	case len(have) >= len(want):
		c.spec()["ipFamilies"] = have
	case want[0] != have[0]:
		c.spec()["ipFamilies"] = []any{have[0], want[0]}
	}
}

// HasSelector reports whether a cluster works out a Service's backends by itself.
func HasSelector(service *Object) bool {
	return len(nested.At[fields](service.Object, "spec", "selector")) > 0 && nested.At[string](service.Object, "spec", "type") != string(corev1.ServiceTypeExternalName)
}
