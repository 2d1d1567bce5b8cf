package v1alpha1

import (
	"slices"
	"strings"
)

// AllAPIGroups is the wildcard of WorkspaceSpec.PublishAPIGroups.
const AllAPIGroups = "*"

// Publishes reports whether the workspace's targets may install CRDs of a group on the hub.
func (w *Workspace) Publishes(group string) bool {
	if group == GroupName {
		return false
	}
	reserved := strings.HasSuffix("."+group, ".k8s.io") || strings.HasSuffix("."+group, ".kubernetes.io")
	return slices.Contains(w.Spec.PublishAPIGroups, group) || (!reserved && slices.Contains(w.Spec.PublishAPIGroups, AllAPIGroups))
}
