package targets

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/support"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// writeVersionUnsupported says if the target's Kubernetes is too old. That bears neither on Ready
// nor on the heartbeat: what serves there is better off being synced than being moved or frozen.
func writeVersionUnsupported(target *v1alpha1.SyncTarget) {
	version := target.Status.KubernetesVersion
	if !support.TargetTooOld(version) {
		meta.RemoveStatusCondition(&target.Status.Conditions, v1alpha1.ConditionVersionUnsupported)
		return
	}
	conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionVersionUnsupported, metav1.ConditionTrue, v1alpha1.ReasonTooOld,
		fmt.Sprintf("The target runs Kubernetes %s, and Holdfast supports %s or later. It is still synced, but some objects or their status may fail. Upgrade the cluster.",
			version, support.OldestTarget))
}
