package workspace

import "github.com/holdfast-dev/holdfast/api/v1alpha1"

// HubKind says whether the hub is a bare control plane or an ordinary cluster. HubPolicy has what follows from that.
type HubKind string

// The kinds of hub.
const (
	// ControlPlaneHub has no workload controllers, and sends whole workloads.
	ControlPlaneHub HubKind = "control-plane"
	// ClusterHub is an ordinary cluster, and sends the Pods that its own controllers make.
	ClusterHub HubKind = "cluster"
)

// Known reports whether k is one of the kinds of hub.
func (k HubKind) Known() bool { return k == ControlPlaneHub || k == ClusterHub }

// HubKind returns the kind that the root Workspace records. A hub that is older than the record is a control plane.
func (t Tree) HubKind() HubKind {
	if root := t.byName[v1alpha1.RootWorkspaceName]; root != nil && root.Annotations[v1alpha1.HubKindAnnotation] != "" {
		return HubKind(root.Annotations[v1alpha1.HubKindAnnotation])
	}
	return ControlPlaneHub
}
