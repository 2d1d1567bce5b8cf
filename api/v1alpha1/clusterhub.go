package v1alpha1

// HubKindAnnotation on the root Workspace records whether the hub is a
// "control-plane" or a "cluster". The operator writes it.
const HubKindAnnotation = GroupName + "/hub-kind"

// Marks on the Services of a cluster hub's workspaces.
const (
	// LoadBalancerClass is one that no provider on the hub answers to.
	LoadBalancerClass = GroupName + "/target"

	// LoadBalancerClassAnnotation holds the class that a Service was written with, which its copy gets.
	LoadBalancerClassAnnotation = GroupName + "/load-balancer-class"
)

// Marks on the Ingresses of a cluster hub's workspaces.
const (
	// IngressClass is one that no Ingress controller on the hub answers to.
	IngressClass = "target." + GroupName

	// IngressClassAnnotation holds, in JSON, the class that an Ingress was written with, which its copy gets.
	IngressClassAnnotation = GroupName + "/ingress-class"
)

// ConditionPodsOnHub is present on an Assignment while Pods that are older than
// their namespace's place in a workspace still run on the hub's own Nodes.
const ConditionPodsOnHub = "PodsOnHub"

// Reasons that only a cluster hub gives.
const (
	// ReasonOneTargetOnly is a Placement's, if it would give a namespace a second target.
	ReasonOneTargetOnly = "OneTargetOnly"
	// ReasonStartedOnHub is that of ConditionPodsOnHub.
	ReasonStartedOnHub = "StartedOnHub"
	// ReasonNotPlaced is why a Pod is not scheduled while its namespace has no target.
	ReasonNotPlaced = "NotPlaced"
	// ReasonDaemonSetPod is why the Pod of a workspace's DaemonSet is never scheduled.
	ReasonDaemonSetPod = "DaemonSetPod"
)
