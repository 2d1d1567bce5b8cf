package translate

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func serviceDown(c *Copy, original *Object, to Destination) error {
	spec := c.spec()
	if to.Guest && len(nested.At[[]any](spec, "externalIPs")) > 0 {
		return errors.New("spec.externalIPs is not allowed on another workspace's target")
	}
	if spec["clusterIP"] != corev1.ClusterIPNone {
		delete(spec, "clusterIP")
	}
	delete(spec, "clusterIPs")
	delete(spec, "ipFamilies")
	restoreLoadBalancerClass(spec, original)
	if !setByUser(original, "f:spec", "f:healthCheckNodePort") {
		delete(spec, "healthCheckNodePort")
	}
	for _, port := range nested.Items(spec, "ports") {
		key := nested.Encode(fields{"port": port["port"], "protocol": port["protocol"]})
		if !setByUser(original, "f:spec", "f:ports", "k:"+string(key), "f:nodePort") {
			delete(port, "nodePort")
		}
	}
	return nil
}

// serviceKeep repeats the target's health check port, which cannot change. On
// a hub restored from manifests, one that the hub allocated looks chosen.
func serviceKeep(c *Copy, existing *Object) {
	const port = "healthCheckNodePort"
	if theirs := nested.At[int64](existing.Object, "spec", port); theirs != 0 && c.spec()[port] != nil {
		c.spec()[port] = theirs
	}
}
