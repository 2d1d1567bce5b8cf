package session

// The names of the operator's own objects on the hub. They are repeated here
// because client commands do not import the operator; a test keeps them equal.
const (
	// OperatorNamespace holds the operator's Leases and its address for agents.
	OperatorNamespace = "holdfast-system"
	// LeaderLease is the Lease that the leading replica holds.
	LeaderLease = "holdfast-leader"
	// CanaryDeployment is how the operator notices workload controllers on the hub.
	CanaryDeployment = "holdfast-canary"
)
