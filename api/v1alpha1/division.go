package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Divide shares Deployments' replicas out among a Placement's targets.
type Divide struct {
	// Selector selects Deployments by label. Absent means all.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Weights gives each target the weight of the first entry that selects it, and otherwise 1.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +optional
	Weights []TargetWeight `json:"weights,omitempty"`
}

// TargetWeight is the weight of some targets.
type TargetWeight struct {
	// Selector selects SyncTargets by label.
	Selector metav1.LabelSelector `json:"selector"`

	// Weight is their part, against the other targets' weights. With 0 they get no replica.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	Weight int32 `json:"weight"`
}

// MaxMembers is the number of targets at most among which replicas are divided.
const MaxMembers = 1000

// Division is all that a target needs to work out its share of a namespace's replicas.
type Division struct {
	// Selector is the Placement's.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Members lists, in order, the targets that have a share. One that is leaving or has expired is not among them.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	Members []Member `json:"members"`
}

// Member is a target that has a share.
type Member struct {
	TargetReference `json:",inline"`

	// Weight is its part, against the other members' weights.
	Weight int32 `json:"weight"`
}
