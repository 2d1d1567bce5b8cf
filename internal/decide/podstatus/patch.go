package podstatus

import (
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// patch is one write to a Pod's status.
type patch struct {
	// status holds the changes to all but conditions.
	status map[string]json.RawMessage
	set    []corev1.PodCondition
	remove []corev1.PodConditionType
	// record is the Pod's RelayedAnnotation after the write.
	record relayed
	// exclusive makes the write fail if anyone else has written since the Pod was read.
	// Most writes do without, so that a busy Pod cannot starve them.
	exclusive bool
}

// wholeCondition says null where PodCondition leaves a field out, which in a patch would keep the old value.
type wholeCondition struct {
	Type               corev1.PodConditionType `json:"type"`
	Status             corev1.ConditionStatus  `json:"status"`
	ObservedGeneration *int64                  `json:"observedGeneration"`
	LastProbeTime      metav1.Time             `json:"lastProbeTime"`
	LastTransitionTime metav1.Time             `json:"lastTransitionTime"`
	Reason             *string                 `json:"reason"`
	Message            *string                 `json:"message"`
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// encode returns the strategic merge patch, or nil if it would change nothing.
func (p patch) encode(pod *corev1.Pod) []byte {
	var conditions []json.RawMessage
	for _, c := range p.set {
		conditions = append(conditions, nested.Encode(wholeCondition{
			Type: c.Type, Status: c.Status, ObservedGeneration: orNull(c.ObservedGeneration),
			LastProbeTime: c.LastProbeTime, LastTransitionTime: c.LastTransitionTime, Reason: orNull(c.Reason), Message: orNull(c.Message),
		}))
	}
	for _, t := range p.remove {
		conditions = append(conditions, nested.Encode(map[string]string{"type": string(t), "$patch": "delete"}))
	}
	status := map[string]json.RawMessage{}
	maps.Copy(status, p.status)
	if len(conditions) > 0 {
		status["conditions"] = nested.Encode(conditions)
	}

	metadata := map[string]json.RawMessage{"uid": nested.Encode(pod.UID)}
	if !maps.Equal(p.record, relayedTo(pod)) {
		metadata["annotations"] = nested.Encode(map[string]*string{RelayedAnnotation: orNull(p.record.String())})
	} else if len(status) == 0 {
		return nil
	}
	if p.exclusive {
		metadata["resourceVersion"] = nested.Encode(pod.ResourceVersion)
	}
	return nested.Encode(map[string]map[string]json.RawMessage{"metadata": metadata, "status": status})
}
