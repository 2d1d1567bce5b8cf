package targets

import (
	"fmt"
	"net"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/hubtoken"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// writeInClusterConfig says where the target's pods find their API server.
func writeInClusterConfig(target *v1alpha1.SyncTarget, address translate.HubAddress, audience hubtoken.Audience) {
	status, reason := metav1.ConditionTrue, v1alpha1.ReasonLeadsToHub
	message := fmt.Sprintf("Pods are led to the hub at https://%s.", net.JoinHostPort(address.Host, address.Port))
	switch {
	case address == translate.HubAddress{}:
		status, reason = metav1.ConditionFalse, v1alpha1.ReasonNoHubURL
		message = "Pods get no in-cluster config. Give the operator --hub-url, the address at which they can reach the hub."
	case !audience.Includes(target):
		status, reason = metav1.ConditionFalse, v1alpha1.ReasonHubOnLoopback
		message = "Pods get no in-cluster config, since the hub is on a loopback address, which they cannot reach. Give holdfast start an --external-hostname."
	case address.Loopback() && !audience.Limited:
		// Someone asked for this address, and may have a proxy on each node.
		status = metav1.ConditionUnknown
		message += " That is a loopback address, which works only for a pod on its node's network, with the hub or a proxy on that node. Otherwise change --hub-url."
	}
	conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionInClusterConfig, status, reason, message)
}
