package retention

// The reasons of DecideMirrored.
const (
	MirrorDeleted   Reason = "MirrorDeleted"
	MirrorCollected Reason = "MirrorCollected"
)

// MirrorFacts are what is known, from live reads, about the mirror of a Pod that was
// born on a target. The zero value describes a mirror that nobody has deleted.
type MirrorFacts struct {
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

// DecideMirrored says what becomes of a Pod that was born on a target. It is
// deleted only if nothing but a user's wish explains the deletion of its mirror.
func DecideMirrored(f MirrorFacts) Verdict {
	switch {
	case f.Hub == HubRemoving:
		return Verdict{Keep, Removal}
	case f.Hub == HubUnreachable:
		return Verdict{Keep, NoEvidence}
	case !f.Deleted:
		return Verdict{Keep, Wanted}
	case f.Retired || f.OwnerGoing || f.NamespaceGoing || f.Disrupted || f.Leaving:
		return Verdict{Keep, MirrorCollected}
	}
	return Verdict{Delete, MirrorDeleted}
}
