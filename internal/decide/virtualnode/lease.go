package virtualnode

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1apply "k8s.io/client-go/applyconfigurations/coordination/v1"
	metav1apply "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// A kubelet's Lease lasts 40 seconds, and is renewed four times in them.
const (
	leaseDuration    = 40 * time.Second
	renewalsPerLease = 4
)

// RenewInterval is a kubelet's, or shorter for a target with a short heartbeat timeout.
func RenewInterval(target *v1alpha1.SyncTarget) time.Duration {
	return min(target.HeartbeatTimeout(), leaseDuration) / renewalsPerLease
}

// Lease tells the node lifecycle controller that the Node's status is being kept, whether or not it is Ready.
func Lease(node *corev1.Node, now time.Time) *coordinationv1apply.LeaseApplyConfiguration {
	return coordinationv1apply.Lease(node.Name, corev1.NamespaceNodeLease).
		WithOwnerReferences(metav1apply.OwnerReference().WithAPIVersion("v1").WithKind("Node").WithName(node.Name).WithUID(node.UID)).
		WithSpec(coordinationv1apply.LeaseSpec().
			WithHolderIdentity(node.Name).
			WithLeaseDurationSeconds(int32(leaseDuration.Seconds())).
			WithRenewTime(metav1.NewMicroTime(now)))
}
