package v1alpha1

// Reasons of the events about an Assignment.
const (
	// ReasonWithdrawalRequested means that its namespace is to leave the target, which can still be called off.
	ReasonWithdrawalRequested = "WithdrawalRequested"
	// ReasonHandedOver means that the target starts no new Jobs or Pods of its namespace, which serves elsewhere.
	ReasonHandedOver = "HandedOver"
	// ReasonWithdrawalCommitted means that its namespace leaves the target for certain.
	ReasonWithdrawalCommitted = "WithdrawalCommitted"
	// ReasonWithdrawalCalledOff means that its namespace stays on the target after all.
	ReasonWithdrawalCalledOff = "WithdrawalCalledOff"
)

// Reasons of the events about a cluster hub's Pod.
const (
	// ReasonEvicted means that it was removed because its namespace is leaving its target.
	ReasonEvicted = "Evicted"
	// ReasonDiscarded means that it was removed because no target runs it any more.
	ReasonDiscarded = "Discarded"
	// ReasonEvictionFailed means that it could not be removed.
	ReasonEvictionFailed = "EvictionFailed"
)

// Reasons of the events that answer a SyncTarget's request to prune.
const (
	// ReasonPruneRefused means that its orphans are not those that the user saw.
	ReasonPruneRefused = "PruneRefused"
	// ReasonPruneFailed means that one of them could not be deleted.
	ReasonPruneFailed = "PruneFailed"
)
