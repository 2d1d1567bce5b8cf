package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ExportedResource is one resource of an APIExport.
type ExportedResource struct {
	GroupResource `json:",inline"`

	// Schema pins the resource to the APIResourceSchema of this name, in the same
	// namespace. Without it, the schema is negotiated among the workspace's targets.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Schema string `json:"schema,omitempty"`
}

// APIExportSpec names a set of APIs.
type APIExportSpec struct {
	// Resources are sent to the targets that support this export. ConfigMaps and
	// Secrets need no export.
	// +listType=map
	// +listMapKey=group
	// +listMapKey=resource
	// +kubebuilder:validation:MaxItems=512
	// +optional
	Resources []ExportedResource `json:"resources,omitempty"`
}

// APIExportStatus says whether an export's resources can be sent.
type APIExportStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions include Ready, whose message says what is wrong while it is false.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// LatestResourceSchemas names the APIResourceSchema in force for each resource that has one.
	// +listType=set
	// +kubebuilder:validation:MaxItems=512
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	LatestResourceSchemas []string `json:"latestResourceSchemas,omitempty"`
}

// APIExport names a set of APIs that targets can support.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=holdfast
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type APIExport struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is what is wanted.
	// +optional
	Spec APIExportSpec `json:"spec,omitzero"`

	// Status is what the operator has observed.
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status APIExportStatus `json:"status,omitzero"`
}

// APIExportList is a list of APIExports.
//
// +kubebuilder:object:root=true
type APIExportList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []APIExport `json:"items"`
}
