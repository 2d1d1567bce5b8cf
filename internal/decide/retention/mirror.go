package retention

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// The reasons of DecideMirrored.
const (
	MirrorDeleted   Reason = "MirrorDeleted"
	MirrorCollected Reason = "MirrorCollected"
)

// MirrorFacts are what is known, from live reads, about the mirror of a Pod or a claim that
// was born on a target. The zero value is no evidence, and keeps the real object.
type MirrorFacts struct {
	// UID is that of the object on the target.
	UID     types.UID
	Hub     Hub
	Deleted bool
	// Lapsed is true if a claim's mirror was deleted too long ago: see RequestLapsed.
	Lapsed bool

	// Each of the rest is an explanation of that deletion that needs no user.

	// Retired is true if Holdfast deleted it.
	Retired bool
	// Released is true if a claim's mirror lacks Holdfast's finalizer, as when an uninstall deleted it.
	Released bool
	// OwnerGoing is true if one of its owners is gone or going, and NamespaceGoing if its namespace is.
	OwnerGoing, NamespaceGoing bool
	// Disrupted is true if the hub's scheduler, taint eviction or pod garbage collector took it, or may have.
	Disrupted bool
	// Leaving is true if its Assignment is ending, or its SyncTarget is being deleted.
	Leaving bool
}

// DeletedByUser reports whether the mirror was deleted, and nothing but a user's request explains that.
func (f MirrorFacts) DeletedByUser() bool {
	explained := f.Retired || f.Released || f.OwnerGoing || f.NamespaceGoing || f.Disrupted || f.Leaving
	return f.Deleted && !explained
}

// DecideMirrored says what becomes of a Pod or a claim that was born on a target. It is deleted only if a user deleted its mirror.
func DecideMirrored(f MirrorFacts) Verdict {
	switch {
	case f.Hub != HubNormal:
		return f.Hub.keep()
	case !f.Deleted:
		return rule(Keep, Wanted)
	case !f.DeletedByUser():
		return rule(Keep, MirrorCollected)
	case f.Lapsed:
		return rule(Keep, NoEvidence)
	}
	return Verdict{Delete, MirrorDeleted, f.UID}
}

// shortestRequestLife lets a request outlast a restart of the operator, however short its target's grace period is.
const shortestRequestLife = 10 * time.Minute

// RequestLapsed reports whether a request to delete a claim is too old to act on. The claim may have
// been put to use again since, or the request may have come back with a backup of the hub.
func RequestLapsed(age, gracePeriod time.Duration) bool {
	return age > RequestLife(gracePeriod)
}

// RequestLife returns the age at which a request to delete a claim lapses.
func RequestLife(gracePeriod time.Duration) time.Duration {
	return max(gracePeriod, shortestRequestLife)
}
