package targets

import (
	"fmt"
	"net"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// writeInClusterConfig says where the target's pods find their API server.
func writeInClusterConfig(target *v1alpha1.SyncTarget, address translate.HubAddress) {
	status, reason := metav1.ConditionTrue, v1alpha1.ReasonLeadsToHub
	message := fmt.Sprintf("Pods are led to the hub at https://%s.", net.JoinHostPort(address.Host, address.Port))
	switch {
	case address == translate.HubAddress{}:
		status, reason = metav1.ConditionFalse, v1alpha1.ReasonNoHubURL
		message = "Pods get no in-cluster config. Give the operator --hub-url, the address at which they can reach the hub."
	case address.Host == "localhost" || net.ParseIP(address.Host).IsLoopback():
		message += " That is a loopback address, which a real pod cannot reach: set --hub-url, or start's --external-hostname."
	}
	conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionInClusterConfig, status, reason, message)
}
