package v1alpha1

// The reasons of a hub Pod's Ready condition while its target cannot say whether it is ready. The condition is then False.
const (
	// ReasonTargetLost holds for as long as the target is lost.
	ReasonTargetLost = "TargetLost"
	// ReasonTargetBack holds from its return until it has reported on the Pod.
	ReasonTargetBack = "TargetBack"
)
