package v1alpha1

// DefaultMaxMirrors is the default of Upsync.MaxObjects.
const DefaultMaxMirrors = 5000

// ConditionMirrorsCurrent is False while something that a SyncTarget's upsync asks
// for is missing on the hub, or is behind. It has no bearing on Ready.
const ConditionMirrorsCurrent = "MirrorsCurrent"

// Reasons of ConditionMirrorsCurrent, besides ReasonForbidden and ReasonWatchFailed.
const (
	ReasonMirrored           = "Mirrored"
	ReasonResourceNotAllowed = "ResourceNotAllowed"
	ReasonBudgetExceeded     = "BudgetExceeded"
	ReasonMirrorFailed       = "MirrorFailed"
)

// MaxMirrors returns spec.upsync.maxObjects, or its default.
func (t *SyncTarget) MaxMirrors() int {
	if t.Spec.Upsync.MaxObjects == nil {
		return DefaultMaxMirrors
	}
	return int(*t.Spec.Upsync.MaxObjects)
}
