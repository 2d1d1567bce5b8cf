package v1alpha1

// Condition types.
const (
	// ConditionReady sums up an object of any kind.
	ConditionReady = "Ready"
	// ConditionStalled is present while only a change by the user can make an object Ready.
	ConditionStalled = "Stalled"

	// ConditionHeartbeatHealthy has a SyncTarget's HeartbeatState as its reason.
	ConditionHeartbeatHealthy = "HeartbeatHealthy"
	// ConditionSyncerAuthorized is False while the target refuses Holdfast a verb.
	ConditionSyncerAuthorized = "SyncerAuthorized"
	// ConditionAPIsCompatible is True when every exported resource is accepted.
	ConditionAPIsCompatible = "APIsCompatible"
	// ConditionAPIsDiscovered is False while some of a target's APIs cannot be
	// read. Their resources keep the states that they had.
	ConditionAPIsDiscovered = "APIsDiscovered"
	// ConditionMassLoss is present on a target that was lost together with most
	// of its workspace's targets. It then fails over only on drain.
	ConditionMassLoss = "MassLoss"
	// ConditionVersionUnsupported is present on a target whose Kubernetes is older than Holdfast supports. It is synced all the same.
	ConditionVersionUnsupported = "VersionUnsupported"
	// ConditionDeletionWaiting is present on a SyncTarget or an Assignment while
	// a deletion on the hub waits for the target, and says until when.
	ConditionDeletionWaiting = "DeletionWaiting"
	// ConditionMatched is False while an Override selects no target, or one of its rules matches no object.
	ConditionMatched = "Matched"
)

// Reasons shared by several kinds.
const (
	ReasonReady             = "Ready"
	ReasonWorkspaceNotFound = "WorkspaceNotFound"
	ReasonWaitingForTarget  = "WaitingForTarget"
)

// Reasons of a Workspace.
const (
	ReasonHomeUnavailable = "HomeUnavailable"
	ReasonConflict        = "Conflict"
)

// Reasons of a SyncTarget.
const (
	ReasonConnecting           = "Connecting"
	ReasonAgentUnsupported     = "AgentUnsupported"
	ReasonWaitingForAgent      = "WaitingForAgent"
	ReasonSecretNotFound       = "SecretNotFound"
	ReasonInvalidKubeconfig    = "InvalidKubeconfig"
	ReasonUnreachable          = "Unreachable"
	ReasonUnauthorized         = "Unauthorized"
	ReasonForbidden            = "Forbidden"
	ReasonAuthorized           = "Authorized"
	ReasonWatchFailed          = "WatchFailed"
	ReasonOtherCluster         = "OtherCluster"
	ReasonDuplicateTarget      = "DuplicateTarget"
	ReasonTargetIsHub          = "TargetIsHub"
	ReasonExportNotFound       = "ExportNotFound"
	ReasonResourcesAccepted    = "ResourcesAccepted"
	ReasonResourcesPending     = "ResourcesPending"
	ReasonResourceIncompatible = "ResourceIncompatible"
	ReasonDiscovered           = "Discovered"
	ReasonDiscoveryFailed      = "DiscoveryFailed"
	ReasonLostTogether         = "LostTogether"
	ReasonTooOld               = "TooOld"
)

// Reasons of an APIExport.
const (
	ReasonSchemaNotFound = "SchemaNotFound"
	ReasonCRDConflict    = "CRDConflict"
	ReasonNotPublished   = "NotPublished"
)

// Reasons of a Placement.
const (
	ReasonInvalidSelector   = "InvalidSelector"
	ReasonNotEnoughTargets  = "NotEnoughTargets"
	ReasonAssignmentRefused = "AssignmentRefused"
	ReasonCannotMove        = "CannotMove"
	ReasonNothingSelected   = "NothingSelected"
	ReasonBindRevoked       = "BindRevoked"
	ReasonMoving            = "Moving"
	ReasonTargetNotReady    = "TargetNotReady"
	ReasonTooManyTargets    = "TooManyTargets"
)

// Reasons of an Override.
const (
	ReasonRuleFailed     = "RuleFailed"
	ReasonMatched        = "Matched"
	ReasonNoTarget       = "NoTarget"
	ReasonNothingMatched = "NothingMatched"
)

// ReasonOutcomeUnknown fails a Job or a Pod whose copy may have run and is missing.
const ReasonOutcomeUnknown = "OutcomeUnknown"

// Other reasons for which a Pod fails without an outcome from its copy.
const (
	// ReasonCopyDeleted means that the copy was deleted or evicted on the target.
	ReasonCopyDeleted = "CopyDeleted"
	// ReasonWithdrawn means that the Pod's namespace has left the target.
	ReasonWithdrawn = "Withdrawn"
	// ReasonDeleted means that the Pod was deleted on the hub, where a finalizer waits for its outcome.
	ReasonDeleted = "Deleted"
)
