package translate

import (
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// NodeAgentAdvice says why a DaemonSet that looks for its node on the hub cannot work.
const NodeAgentAdvice = "its pods are told their node's name and talk to the hub, which has neither the target's Nodes nor its Pods' UIDs, " +
	"so a node agent cannot work through it. Install it on the target, or give it the annotation " + v1alpha1.APIServerAnnotation + ": Target"

// daemonSetDown warns of a node agent: a DaemonSet that has an account of its own on the hub, and asks for the name of its node.
func daemonSetDown(c *Copy, _ *Object, _ Destination) error {
	template := c.kind.template(c.object)
	asksForNode := slices.ContainsFunc(allContainers(nested.At[fields](template, "spec")), func(container fields) bool {
		return slices.ContainsFunc(nested.Items(container, "env"), func(variable fields) bool {
			return nested.At[string](variable, "valueFrom", "fieldRef", "fieldPath") == "spec.nodeName"
		})
	})
	if record := recordOf(template); asksForNode && record.Mounted && record.Account != "" && record.Account != DefaultAccount {
		c.Warn(v1alpha1.WarningNodeAgent, NodeAgentAdvice)
	}
	return nil
}
