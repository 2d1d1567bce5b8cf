package mirror

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// podSpecUp changes a real Pod's spec into its mirror's. The containers stay as
// they are, since the hub serves logs only of those that its own Pod names.
func podSpecUp(spec fields, target v1alpha1.TargetReference) {
	spec["nodeName"] = translate.NodeName(target)
	// The first toleration that matches a taint counts, so this one keeps the hub from ever evicting the mirror.
	spec["tolerations"] = append([]any{fields{"operator": string(corev1.TolerationOpExists)}}, nested.At[[]any](spec, "tolerations")...)
	// The hub refuses both in a new Pod that has a node.
	delete(spec, "schedulingGates")
	delete(spec, "ephemeralContainers")
}

// DropTargetsClasses removes from a Pod's manifest the ServiceAccount, PriorityClass and RuntimeClass, which may exist
// only on the target, and for which the hub's admission would then refuse the Pod. It reports whether that changed anything.
func DropTargetsClasses(pod *Object) bool {
	spec := nested.At[fields](pod.Object, "spec")
	before := Digest(spec)
	// The hub's admission demands an account, and so does a Pod that projects a token.
	spec["serviceAccountName"], spec["serviceAccount"] = translate.DefaultAccount, translate.DefaultAccount
	for _, name := range []string{"priorityClassName", "priority", "preemptionPolicy", "runtimeClassName", "overhead"} {
		delete(spec, name)
	}
	return Digest(spec) != before
}

// HasGates reports whether a Pod has readiness gates.
func HasGates(pod *Object) bool {
	return len(nested.At[[]any](pod.Object, "spec", "readinessGates")) > 0
}

// Finished reports whether a Pod has an outcome.
func Finished(pod *Object) bool {
	return podstatus.Finished(corev1.PodPhase(nested.At[string](pod.Object, "status", "phase")))
}

// EphemeralPatch returns the strategic merge patch, for that subresource, of the ephemeral containers that a mirror lacks, or nil.
func EphemeralPatch(realObj, existing *Object) []byte {
	missing := slices.DeleteFunc(nested.Items(realObj.Object, "spec", "ephemeralContainers"), func(c fields) bool {
		return indexOf(nested.Items(existing.Object, "spec", "ephemeralContainers"), "name", nested.At[string](c, "name")) >= 0
	})
	if len(missing) == 0 {
		return nil
	}
	return nested.Encode(fields{"metadata": fields{"uid": existing.GetUID()}, "spec": fields{"ephemeralContainers": missing}})
}

func indexOf(list []fields, key, value string) int {
	return slices.IndexFunc(list, func(item fields) bool { return nested.At[string](item, key) == value })
}

// relayedGates returns the conditions of a real Pod that were set on the hub.
func relayedGates(realObj *Object) []fields {
	var relayed map[string]json.RawMessage
	if json.Unmarshal([]byte(translate.Annotation(realObj, podstatus.RelayedAnnotation)), &relayed) != nil {
		return nil
	}
	return slices.DeleteFunc(nested.Items(realObj.Object, "status", "conditions"), func(c fields) bool { return relayed[nested.At[string](c, "type")] == nil })
}

// GatesPatch returns the strategic merge patch for pods/status that gives a new mirror the readiness gates' conditions that were
// set on an earlier one, and clears the mark's AwaitsGates. Without it, a mirror that is made again would look
// as if a user had removed those conditions, and the real Pod would turn unready.
func GatesPatch(realObj, existing *Object, mark translate.MirrorMark) []byte {
	mark.AwaitsGates = false
	conditions := []fields{}
	for _, c := range relayedGates(realObj) {
		if indexOf(nested.Items(existing.Object, "status", "conditions"), "type", nested.At[string](c, "type")) < 0 {
			conditions = append(conditions, c)
		}
	}
	return nested.Encode(fields{
		"metadata": fields{"resourceVersion": existing.GetResourceVersion(), "annotations": fields{v1alpha1.MirrorAnnotation: mark.String()}},
		"status":   fields{"conditions": conditions},
	})
}
