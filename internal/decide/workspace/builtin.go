package workspace

import "github.com/holdfast-dev/holdfast/api/v1alpha1"

// BuiltIn returns the workspaces that the operator creates, by name.
func BuiltIn() map[string]v1alpha1.WorkspaceSpec {
	return map[string]v1alpha1.WorkspaceSpec{
		v1alpha1.RootWorkspaceName:    {Path: v1alpha1.RootPath, Namespace: v1alpha1.RootNamespace, PublishAPIGroups: []string{v1alpha1.AllAPIGroups}},
		v1alpha1.ComputeWorkspaceName: {Path: v1alpha1.ComputePath, Namespace: v1alpha1.ComputeNamespace},
	}
}
