package v1alpha1

import "k8s.io/apimachinery/pkg/types"

// CopyState sums up one copy.
// +kubebuilder:validation:Enum=Current;InProgress;Stalled;Refused;Omitted
type CopyState string

// The states of a copy.
const (
	// CopyCurrent means that it has reached what its spec asks for.
	CopyCurrent CopyState = "Current"
	// CopyInProgress means that it has not yet, or is yet to be written.
	CopyInProgress CopyState = "InProgress"
	// CopyStalled means that its controller has given up, as a Deployment's does at its progress deadline.
	CopyStalled CopyState = "Stalled"
	// CopyRefused means that the original's latest version cannot be applied.
	CopyRefused CopyState = "Refused"
	// CopyOmitted means that an Override keeps the object off the target.
	CopyOmitted CopyState = "Omitted"
)

// Scaler is where the autoscaler of a divided Deployment comes from.
// +kubebuilder:validation:Enum=Hub;Target
type Scaler string

// The places.
const (
	// ScaledByHub means that the autoscaler is an original, whose bounds are divided.
	ScaledByHub Scaler = "Hub"
	// ScaledByTarget means that it was made on the target, as KEDA's are, and goes by its own bounds.
	ScaledByTarget Scaler = "Target"
)

// MaxCopies is the length of AssignmentStatus.Copies at most.
const MaxCopies = 2000

// CopyCounts are a workload's pods on one target. An autoscaler and a disruption budget use some of the fields for their own numbers.
type CopyCounts struct {
	// Wanted is how many it should have.
	// +optional
	Wanted int32 `json:"wanted,omitempty"`

	// Replicas is how many it has, of any version.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`

	// Updated is how many are of the latest version.
	// +optional
	Updated int32 `json:"updated,omitempty"`

	// Ready is how many are ready.
	// +optional
	Ready int32 `json:"ready,omitempty"`

	// Available is how many have been ready for long enough.
	// +optional
	Available int32 `json:"available,omitempty"`
}

// CopyReport is how one object stands on one of its namespace's several targets.
type CopyReport struct {
	ObjectName `json:",inline"`
	CopyCounts `json:",inline"`

	// Original is the UID of the object on the hub.
	Original types.UID `json:"original"`

	// Observed is the original's generation, once the target has that version and its controller has seen it.
	// +optional
	Observed int64 `json:"observed,omitempty"`

	// State sums the copy up.
	State CopyState `json:"state"`

	// Message says why it is Stalled or Refused.
	// +optional
	Message string `json:"message,omitempty"`

	// Holds lists which of the conditions Available and Ready are true.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2
	// +optional
	Holds []string `json:"holds,omitempty"`

	// Revision is the target's own number or name for a workload's latest version.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Addresses lists the IP addresses and host names of a Service's or an Ingress's load balancer.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Addresses []string `json:"addresses,omitempty"`

	// NodePorts lists those of a Service.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +optional
	NodePorts []int32 `json:"nodePorts,omitempty"`

	// Division identifies the spec.division from which a Deployment has its share.
	// +optional
	Division string `json:"division,omitempty"`

	// Scaler says who sets a divided Deployment's replicas, if its original does not.
	// +optional
	Scaler Scaler `json:"scaler,omitempty"`

	// Grown is true once it has as many available pods as that share.
	// +optional
	Grown bool `json:"grown,omitempty"`
}

// Copy returns what an Assignment reports of an object, or nil.
func (a *Assignment) Copy(name ObjectName) *CopyReport {
	for i := range a.Status.Copies {
		if a.Status.Copies[i].ObjectName == name {
			return &a.Status.Copies[i]
		}
	}
	return nil
}
