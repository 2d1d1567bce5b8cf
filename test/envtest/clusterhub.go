package envtest

import (
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

// HubKind is a value of the operator's --hub-kind.
type HubKind = workspace.HubKind

// The kinds of hub.
const (
	// ControlPlaneHub is started with Housekeeping.
	ControlPlaneHub = workspace.ControlPlaneHub
	// ClusterHub is started with every controller, the default admission, a scheduler and two
	// simulated nodes. It gives up on a Node and its Pods within seconds.
	ClusterHub = workspace.ClusterHub
)

// The timers of a ClusterHub.
const (
	// NodeGrace is how long a Node may go without renewing its Lease. The operator renews
	// a target's four times per heartbeat timeout, so give each target a short one.
	NodeGrace = localhub.NodeGrace
	// DefaultToleration is how long a Pod stays on a failed Node, unless it says otherwise.
	DefaultToleration = localhub.DefaultToleration
)

func controllersOf(kind HubKind) Controllers {
	if kind == ClusterHub {
		return localhub.Impatient
	}
	return Housekeeping
}
