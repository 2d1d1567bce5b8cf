package standalone

import "github.com/holdfast-dev/holdfast/internal/kube/kubeconfig"

// reachOf goes by where users reach the hub, since the operator itself always does so over loopback.
// The demo targets are on loopback wherever the hub is.
func reachOf(hubURL string, targets []*demoTarget) *kubeconfig.Reach {
	reach := kubeconfig.ReachOf(hubURL)
	for _, target := range targets {
		reach.Except = append(reach.Except, target.linkAddress)
	}
	return &reach
}
