package targets

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// targetEvent is an Event to record for a SyncTarget.
type targetEvent struct{ severity, reason, message string }

// transitionEvents returns an event for a change of the heartbeat's state, and one for a change of the reason of Ready.
func transitionEvents(before, after *v1alpha1.SyncTarget) []targetEvent {
	var found []targetEvent
	for _, condition := range []struct{ name, prefix string }{{v1alpha1.ConditionHeartbeatHealthy, "Heartbeat"}, {v1alpha1.ConditionReady, ""}} {
		was, is := meta.FindStatusCondition(before.Status.Conditions, condition.name), meta.FindStatusCondition(after.Status.Conditions, condition.name)
		if is == nil || (was != nil && was.Reason == is.Reason) || is.Reason == v1alpha1.ReasonConnecting || is.Status == metav1.ConditionUnknown {
			continue
		}
		severity := corev1.EventTypeWarning
		if is.Status == metav1.ConditionTrue {
			severity = corev1.EventTypeNormal
		}
		found = append(found, targetEvent{severity, condition.prefix + is.Reason, is.Message})
	}
	return found
}
