package v1alpha1

// Annotations with which a user says how an original is to be sent.
const (
	// InitialFieldsAnnotation lists fields that are sent only when they change on the hub, so that the target may change or
	// remove them. It has paths such as "spec.replicas", with commas between. A dot within a key is written "\.".
	InitialFieldsAnnotation = GroupName + "/initial-fields"

	// NamespaceSelectorsAnnotation on a NetworkPolicy or a workload holds a SelectorScope.
	NamespaceSelectorsAnnotation = GroupName + "/namespace-selectors"
)

// SelectorScope says whose namespaces an object's namespace selectors mean.
type SelectorScope string

// The values of NamespaceSelectorsAnnotation.
const (
	// SelectHubNamespaces is the default: they select the copies of the hub's namespaces that they match, and the target's kube-system.
	SelectHubNamespaces SelectorScope = "Hub"
	// SelectTargetNamespaces sends them as they are, so that they go by the names and labels that the target's namespaces have there.
	SelectTargetNamespaces SelectorScope = "Target"
)

// Annotations that Holdfast writes on an original.
const (
	// NodePortsAnnotation on a Service lists the node ports that serve on the primary target in place of the hub's, as in "80/TCP=31234".
	NodePortsAnnotation = GroupName + "/node-ports"

	// AdoptedByAnnotation on a Pod or a ReplicaSet holds the UID of an owner whose copy has adopted its own on the target.
	AdoptedByAnnotation = GroupName + "/adopted-by"

	// RunOfAnnotation says which object RunOnAnnotation was written for, so that it does not hold for one that is made from that object's export.
	RunOfAnnotation = GroupName + "/run-of"

	// DefaultsAnnotation on a "kubernetes" export says that it has been given the current default resources. One that is removed afterwards stays out.
	DefaultsAnnotation = GroupName + "/defaults"
)

// Marks on a target's objects.
const (
	// DisplacedPortsAnnotation on a Service lists the hub's node ports for which it has others, as in "80/TCP=30080".
	DisplacedPortsAnnotation = GroupName + "/displaced-ports"

	// PullSecretsAnnotation on a pod template lists the pull secrets that it has from its ServiceAccount on the hub.
	PullSecretsAnnotation = GroupName + "/pull-secrets"

	// AffinityAnnotation on a pod template holds its affinity as it was written, in JSON, if the namespaces in that were translated.
	AffinityAnnotation = GroupName + "/affinity"
)

// Warning is an object that is applied, and does not run as it would on a plain cluster.
type Warning struct {
	ObjectName `json:",inline"`

	// Reason names the cause for programs: FieldNotSent, MissingClass, NamespaceSelector, RenamedNamespace, AwaitsRollout, NodeAgent or NoShare.
	Reason WarningReason `json:"reason"`

	// Message says what differs, and what to do.
	Message string `json:"message"`
}

// MaxWarnings is the length of AssignmentStatus.Warnings at most.
const MaxWarnings = 10

// WarningReason names the cause of a Warning. It is also the reason of the event on the original.
type WarningReason string

// The causes of a Warning.
const (
	// WarningFieldNotSent means that the copy lacks a field of the original, or has another value.
	WarningFieldNotSent WarningReason = "FieldNotSent"
	// WarningMissingClass means that the target lacks a class that the object names.
	WarningMissingClass WarningReason = "MissingClass"
	// WarningNamespaceSelector means that a namespace selector may select less on the target than its author meant.
	WarningNamespaceSelector WarningReason = "NamespaceSelector"
	// WarningRenamedNamespace means that the object has a Service's DNS name, whose namespace has another name on the target.
	WarningRenamedNamespace WarningReason = "RenamedNamespace"
	// WarningAwaitsRollout means that a workload's pods get a change only when they are next replaced.
	WarningAwaitsRollout WarningReason = "AwaitsRollout"
	// WarningNodeAgent means that a DaemonSet's pods look for their node on the hub, which does not have it.
	WarningNodeAgent WarningReason = "NodeAgent"
	// WarningNoShare means that a divided number is too small for each target to get one.
	WarningNoShare WarningReason = "NoShare"
)
