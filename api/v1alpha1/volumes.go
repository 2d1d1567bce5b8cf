package v1alpha1

// Marks of the inert PersistentVolumes that stand on the hub for a target's.
const (
	// InertLabel is "true" on such a volume, and on a StorageClass that exists only so that its claims may grow.
	InertLabel = GroupName + "/inert"

	// InertDriver is the CSI driver and the provisioner of both. Nothing answers to it.
	InertDriver = "inert." + GroupName

	// ClaimClassAnnotation on an inert volume names the StorageClass that its claim has on a cluster hub.
	ClaimClassAnnotation = GroupName + "/claim-class"

	// TargetDefaultClass is the class, on a cluster hub, of a claim that named none. Its copy gets the target's default.
	TargetDefaultClass = "holdfast-target-default"
)
