package v1alpha1

// The marks of a virtual Node, which stands for one target on the hub.
const (
	// VirtualNodeLabel is "true" on every virtual Node. It is also the key of their taint.
	VirtualNodeLabel = GroupName + "/virtual-node"

	// SyncTargetAnnotation on a virtual Node names its SyncTarget, as "<namespace>/<name>".
	SyncTargetAnnotation = GroupName + "/sync-target"
)
