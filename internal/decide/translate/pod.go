package translate

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// What a cluster hub's admission gives a Pod of a placed namespace. None of it is sent to the target.
const (
	// SchedulerName keeps the hub's scheduler away.
	SchedulerName = "holdfast"
	// AddedTolerationAnnotation is "true" on a Pod whose HubToleration is not its user's own.
	AddedTolerationAnnotation = v1alpha1.GroupName + "/added-toleration"
)

// HubToleration keeps the hub's taint eviction away, if it is the first of a Pod's tolerations.
func HubToleration() corev1.Toleration {
	return corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute}
}

// NodeOf returns the Node that a Pod is bound to, or "".
func NodeOf(pod *Object) string { return nested.At[string](pod.Object, "spec", "nodeName") }

// VirtualNodePattern matches every result of NodeName. An admission policy knows a Node by nothing but its name.
const VirtualNodePattern = `^holdfast-.*-[0-9a-f]{10}$`

var virtualNodeName = regexp.MustCompile(VirtualNodePattern)

// MayBeVirtual reports whether a Node's name has the form that NodeName gives.
func MayBeVirtual(node string) bool { return virtualNodeName.MatchString(node) }

// Gated reports whether a Pod has scheduling gates, with which it cannot be bound.
func Gated(pod *Object) bool { return len(nested.Items(pod.Object, "spec", "schedulingGates")) > 0 }

// podPrepare takes out the volume that the hub's admission added for its ServiceAccount, so that the spec
// is like a template's, the label keys that the hub has already merged into its selectors, and the stand-ins.
func podPrepare(spec fields, labels map[string]string) {
	dropMergedLabelKeys(spec, labels)
	dropItems(spec, "ephemeralContainers", isStandIn)
	for _, volume := range nested.Items(spec, "volumes") {
		if name := nested.At[string](volume, "name"); strings.HasPrefix(name, "kube-api-access-") && projectsToken(volume) {
			dropVolume(spec, name)
		}
	}
}

func podDown(c *Copy, original *Object, _ Destination) error {
	spec := c.spec()
	// The target works these out from its own classes, and refuses any other value.
	for _, computed := range []string{"nodeName", "priority", "preemptionPolicy", "overhead"} {
		delete(spec, computed)
	}
	dropDefaultPriorityClass(spec, original)
	restoreScheduler(spec, original)
	added := Annotation(original, AddedTolerationAnnotation) == "true"
	dropItems(spec, "tolerations", func(t fields) bool {
		ours := added && digest(t) == digest(fields{"operator": HubToleration().Operator, "effect": HubToleration().Effect})
		added = added && !ours
		return ours
	})
	if node := NodeOf(original); node != "" {
		unpin(spec, node)
	}
	return nil
}

// dropDefaultPriorityClass drops the name of the hub's default class, which the target need not have.
func dropDefaultPriorityClass(spec fields, original *Object) {
	if !setByUser(original, "f:spec", "f:priorityClassName") {
		delete(spec, "priorityClassName")
	}
}

// unpin drops the node selectors and affinities that name the virtual Node, such as a DaemonSet's.
// The hub has met them by binding the Pod, and no node of the target could.
func unpin(spec fields, node string) {
	if selector := nested.At[fields](spec, "nodeSelector"); selector[corev1.LabelHostname] == node {
		delete(selector, corev1.LabelHostname)
	}
	const required = "requiredDuringSchedulingIgnoredDuringExecution"
	affinity := nested.At[fields](spec, "affinity", "nodeAffinity")
	for _, term := range nested.Items(affinity, required, "nodeSelectorTerms") {
		had := len(term)
		for _, list := range []string{"matchFields", "matchExpressions"} {
			dropItems(term, list, func(demand fields) bool {
				return demand["operator"] == string(corev1.NodeSelectorOpIn) && slices.Contains(nested.At[[]any](demand, "values"), any(node))
			})
		}
		// An empty term matches no node, where this one should now match all.
		if had > 0 && len(term) == 0 {
			delete(affinity, required)
		}
	}
}
