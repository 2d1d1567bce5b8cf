package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// APIExportReference names an APIExport.
type APIExportReference struct {
	// Path is the workspace that holds the export. Empty means the workspace of
	// the object that refers to it.
	// +optional
	Path string `json:"path,omitempty"`

	// Export is the name of the APIExport.
	// +kubebuilder:default=kubernetes
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Export string `json:"export,omitempty"`
}

// TargetReference names a SyncTarget.
type TargetReference struct {
	// Workspace is the path of the workspace that holds the SyncTarget.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Workspace string `json:"workspace"`

	// Name is the name of the SyncTarget.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// String returns "<workspace>/<name>".
func (r TargetReference) String() string { return r.Workspace + "/" + r.Name }

// GroupResource names a resource, whatever its version.
type GroupResource struct {
	// Group is the API group, empty for the core group.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:default=""
	// +optional
	Group string `json:"group"`

	// Resource is the lower-case plural, such as "deployments".
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	Resource string `json:"resource"`
}

// String returns the name that kubectl takes, such as "deployments.apps".
func (r GroupResource) String() string { return schema.GroupResource(r).String() }
