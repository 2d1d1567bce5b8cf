package workspace

// HubKind is what the hub's API server has beside it.
type HubKind string

// The kinds of hub.
const (
	// ControlPlaneHub has no workload controllers, and sends whole workloads.
	ControlPlaneHub HubKind = "control-plane"
	// ClusterHub is an ordinary cluster, and sends the Pods that its own controllers make.
	ClusterHub HubKind = "cluster"
)
