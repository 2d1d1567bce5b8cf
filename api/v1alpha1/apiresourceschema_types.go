package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// APIResourceNames are the names of a resource, as in a CustomResourceDefinition.
type APIResourceNames struct {
	// Plural is the lower-case name in the resource's URL, such as "deployments".
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Plural string `json:"plural"`

	// Singular is the lower-case name of one object.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Singular string `json:"singular,omitempty"`

	// ShortNames are the abbreviations that kubectl takes.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	ShortNames []string `json:"shortNames,omitempty"`

	// Kind is the kind of one object, such as "Deployment".
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// ListKind is the kind of a list of objects.
	// +kubebuilder:validation:MaxLength=67
	// +optional
	ListKind string `json:"listKind,omitempty"`

	// Categories are the groups of resources that this one is in, such as "all".
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Categories []string `json:"categories,omitempty"`
}

// APIResourceVersion is one version of a resource.
type APIResourceVersion struct {
	// Name is the version, such as "v1".
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Served says whether objects can be read and written in this version.
	Served bool `json:"served"`

	// Storage marks the one version in which objects are stored. If the target
	// does not serve that one, it marks the most mature version that it serves.
	Storage bool `json:"storage"`

	// Schema is the version's structural OpenAPI v3 schema.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +structType=atomic
	Schema runtime.RawExtension `json:"schema"`

	// Subresources says whether the version has status and scale.
	// +optional
	Subresources *apiextensionsv1.CustomResourceSubresources `json:"subresources,omitempty"`

	// AdditionalPrinterColumns are the columns that kubectl shows.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	AdditionalPrinterColumns []apiextensionsv1.CustomResourceColumnDefinition `json:"additionalPrinterColumns,omitempty"`
}

// APIResourceSchemaSpec describes a resource as a target serves it.
type APIResourceSchemaSpec struct {
	// Group is the API group, empty for the core group.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Group string `json:"group"`

	// Names are the resource's names.
	Names APIResourceNames `json:"names"`

	// Scope says whether objects are in a namespace.
	// +kubebuilder:validation:Enum=Namespaced;Cluster
	Scope apiextensionsv1.ResourceScope `json:"scope"`

	// Versions are the resource's versions, the most mature first.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	Versions []APIResourceVersion `json:"versions"`
}

// APIResourceSchema is one revision of a resource's schema. It is immutable and
// named for its content, rev-<hash>.<plural>.<group|core>, so that equal targets
// share one.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=holdfast
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.names.kind`
// +kubebuilder:printcolumn:name="Storage",type=string,JSONPath=`.spec.versions[?(@.storage==true)].name`
// +kubebuilder:printcolumn:name="Scope",type=string,JSONPath=`.spec.scope`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type APIResourceSchema struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec describes the resource.
	// +required
	Spec APIResourceSchemaSpec `json:"spec"`
}

// APIResourceSchemaList is a list of APIResourceSchemas.
//
// +kubebuilder:object:root=true
type APIResourceSchemaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []APIResourceSchema `json:"items"`
}
