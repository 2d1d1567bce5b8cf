package v1alpha1

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OverrideMatch chooses objects of the Override's namespace. All that it gives must hold.
type OverrideMatch struct {
	// Group is the API group, which is "" for the core one. Absent means any.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Group *string `json:"group,omitempty"`

	// Kind is the kind, such as Deployment. Absent means any but ResourceQuota, LimitRange, Endpoints and EndpointSlice.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Kind string `json:"kind,omitempty"`

	// Name is the object's name.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// LabelSelector selects by the original's labels.
	// +optional
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
}

// ImageRewrite moves images to another registry or repository.
type ImageRewrite struct {
	// Prefix is the start of an image's full name, in which nginx is docker.io/library/nginx. It matches whole steps of that name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Prefix string `json:"prefix"`

	// Replacement takes the place of the prefix.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Replacement string `json:"replacement"`
}

// PatchOperation is one step of a JSON patch.
type PatchOperation struct {
	// Op is add, remove, replace, move, copy or test.
	Op string `json:"op"`

	// Path is a JSON pointer, such as /spec/replicas.
	Path string `json:"path"`

	// From is the source of a move or a copy.
	// +optional
	From string `json:"from,omitempty"`

	// Value is that of an add, a replace or a test.
	// +optional
	Value *apiextensionsv1.JSON `json:"value,omitempty"`
}

// OverrideRule does one thing to the objects that it matches. In the strings of a patch or a replacement, $(target.name) and $(target.labels.KEY) are replaced.
type OverrideRule struct {
	// Match chooses the objects. Absent means all.
	// +optional
	Match OverrideMatch `json:"match,omitzero"`

	// Images rewrites the images of containers, each by the first entry that fits.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Images []ImageRewrite `json:"images,omitempty"`

	// Merge is a strategic merge patch for a built-in kind, and a JSON merge patch for any other.
	// +optional
	Merge *apiextensionsv1.JSON `json:"merge,omitempty"`

	// JSONPatch is a JSON patch.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +optional
	JSONPatch []PatchOperation `json:"jsonPatch,omitempty"`

	// Omit keeps the objects off the target. A copy that is there is withdrawn, and if it holds state, left as an orphan.
	// +optional
	Omit bool `json:"omit,omitempty"`
}

// OverrideSpec is what differs on some targets.
type OverrideSpec struct {
	// LocationSelectors select SyncTargets by label; one match is enough. Absent means all.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	LocationSelectors []metav1.LabelSelector `json:"locationSelectors,omitempty"`

	// Rules apply in their order, after those of the Overrides whose names come first.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	Rules []OverrideRule `json:"rules"`
}

// OverrideRuleStatus is what one rule has found.
type OverrideRuleStatus struct {
	// Matched is the number of originals that it applies to.
	Matched int32 `json:"matched"`
}

// OverrideStatus is what an Override applies to.
type OverrideStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions include Ready, which is false until the targets have followed the spec, and Matched, which is false if a rule applies to nothing.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Targets is the number of the namespace's targets that it selects.
	// +optional
	Targets int32 `json:"targets"`

	// Objects is the number of originals that any rule applies to.
	// +optional
	Objects int32 `json:"objects"`

	// Rules has an entry for each of spec.rules.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Rules []OverrideRuleStatus `json:"rules,omitempty"`
}

// Override changes the copies of its namespace's objects on some targets. The originals stay as they are.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=holdfast
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Matched",type=string,JSONPath=`.status.conditions[?(@.type=="Matched")].status`
// +kubebuilder:printcolumn:name="Targets",type=integer,JSONPath=`.status.targets`
// +kubebuilder:printcolumn:name="Objects",type=integer,JSONPath=`.status.objects`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Override struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is what is wanted.
	Spec OverrideSpec `json:"spec"`

	// Status is what the operator has observed.
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status OverrideStatus `json:"status,omitzero"`
}

// MaxOverrides is the length of AssignmentStatus.Overrides at most.
const MaxOverrides = 1000

// Version is how an Assignment's status names this spec of the Override.
func (o *Override) Version() string { return fmt.Sprintf("%s/%d", o.UID, o.Generation) }

// OverrideList is a list of Overrides.
//
// +kubebuilder:object:root=true
type OverrideList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Override `json:"items"`
}
