package retention

import (
	"k8s.io/apimachinery/pkg/types"
)

// The reasons of DecideMirrored.
const (
	MirrorDeleted   Reason = "MirrorDeleted"
	MirrorCollected Reason = "MirrorCollected"
)

// MirrorFacts are what is known, from live reads, about the mirror of a Pod that was
// born on a target. The zero value is no evidence, and keeps the Pod.
type MirrorFacts struct {
	// UID is that of the Pod on the target.
	UID     types.UID
	Hub     Hub
	Deleted bool

	// Each of the rest is an explanation of that deletion that needs no user.

	// Retired is true if Holdfast deleted it.
	Retired bool
	// OwnerGoing is true if one of its owners is gone or going, and NamespaceGoing if its namespace is.
	OwnerGoing, NamespaceGoing bool
	// Disrupted is true if the hub's scheduler, taint eviction or pod garbage collector took it, or may have.
	Disrupted bool
	// Leaving is true if its Assignment is ending, or its SyncTarget is being deleted.
	Leaving bool
}

// DeletedByUser reports whether the mirror was deleted, and nothing but a user's request explains that.
func (f MirrorFacts) DeletedByUser() bool {
	explained := f.Retired || f.OwnerGoing || f.NamespaceGoing || f.Disrupted || f.Leaving
	return f.Deleted && !explained
}

// DecideMirrored says what becomes of a Pod that was born on a target. It is deleted only if a user deleted its mirror.
func DecideMirrored(f MirrorFacts) Verdict {
	switch {
	case f.Hub != HubNormal:
		return f.Hub.keep()
	case !f.Deleted:
		return rule(Keep, Wanted)
	case !f.DeletedByUser():
		return rule(Keep, MirrorCollected)
	}
	return Verdict{Delete, MirrorDeleted, f.UID}
}
