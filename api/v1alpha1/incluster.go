package v1alpha1

// APIServerAnnotation on a pod template, its workload or its namespace chooses the
// APIServer that a pod's in-cluster config leads to. The one nearest to the pod counts.
const APIServerAnnotation = GroupName + "/api-server"

// APIServer is a value of APIServerAnnotation.
type APIServer string

// The values of APIServerAnnotation.
const (
	// APIServerHub is the default: the pod gets a hub token for its ServiceAccount on the hub.
	APIServerHub APIServer = "Hub"
	// APIServerTarget leaves the pod with a ServiceAccount that the target's administrator made.
	APIServerTarget APIServer = "Target"
)

// Marks of in-cluster config on a target.
const (
	// InClusterAnnotation on a pod template says, in JSON, what was changed to give it in-cluster config.
	InClusterAnnotation = GroupName + "/in-cluster"

	// NamespaceAnnotation and ServiceAccountAnnotation on a pod template hold the hub's names, for the downward API.
	NamespaceAnnotation      = GroupName + "/namespace"
	ServiceAccountAnnotation = GroupName + "/service-account"

	// TokenAnnotation on a Secret says, in JSON, when the hub token in it was issued.
	TokenAnnotation = GroupName + "/token"
)

// TokenAnchorSecretType is the type of the empty hub Secret to which one target's tokens
// for one namespace are bound. Deleting it revokes them.
const TokenAnchorSecretType = GroupName + "/token-anchor"

// ConditionInClusterConfig on a SyncTarget says whether its pods get in-cluster config that leads to the hub.
const ConditionInClusterConfig = "InClusterConfig"

// The reasons of ConditionInClusterConfig.
const (
	ReasonLeadsToHub    = "LeadsToHub"
	ReasonNoHubURL      = "NoHubURL"
	ReasonHubOnLoopback = "HubOnLoopback"
)
