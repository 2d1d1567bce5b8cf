package retention

// Lineage is what a runner knows of the original that a copy was made from.
type Lineage struct {
	// Namesake is the object on the hub that has the copy's name.
	Namesake Namesake
	// Parted is nil if there is no copy, or if the namesake is its original.
	Parted *Parted
}

// Namesake describes an object on the hub. The zero value means that there is none.
type Namesake struct {
	Exists bool
	// Detached is true if its user has told it to stay on the hub.
	Detached bool
	// Deleting is true if it has a deletion timestamp.
	Deleting bool
	// Taken is true if the hub, and not a user, asked for that deletion.
	Taken bool
	// Finalizing is true if other controllers' finalizers hold it, and may still need its copy.
	Finalizing bool
}

// Parted describes an original that is no longer on the hub, while its copy is still on the target.
type Parted struct {
	// Detached, Taken and Deleted say how it was seen to go, by this runner or by a tombstone.
	Detached, Taken, Deleted bool
	// DeletedEarlier is true if this process saw it deleted before the runner began.
	DeletedEarlier bool
	// Stateful, RunOnce and Orphan describe the copy. Inherited is true if an earlier Assignment or CRD made it.
	Stateful, RunOnce, Orphan, Inherited bool
	// OtherRun is true if the namesake is a Job or Pod that a user has made to run anew, or that has run on another target.
	OtherRun bool
	// NamespaceDeleted is true if the hub namespace was deleted, so that any namesake is in a new one.
	NamespaceDeleted bool
}

// State says what became of the original. A namesake that has simply taken
// its place, as after a restore of the hub, counts as the original.
func (l Lineage) State() Original {
	n := l.Namesake
	if p := l.Parted; p != nil {
		switch seenGo := p.Detached || p.Taken || p.Deleted; {
		case seenGo && p.Orphan && n.Exists:
			// How the original went has been acted on. A new one adopts the orphan, unless that is an earlier run.
			if n.Deleting || p.NamespaceDeleted || (p.RunOnce && !n.Detached) {
				return OriginalUncached
			}
		case p.Detached:
			return OriginalDetached
		case p.Taken:
			return OriginalTaken
		case p.Deleted:
			return OriginalDeleted
		case p.DeletedEarlier && !n.Exists && !p.Stateful && !p.RunOnce && !p.Inherited:
			// The replica that made the copy may have died before it could act on the deletion.
			return OriginalDeleted
		case n.Deleting || p.OtherRun || p.NamespaceDeleted:
			return OriginalUncached
		}
	}
	switch {
	case !n.Exists:
		return OriginalUncached
	case n.Detached:
		return OriginalDetached
	case !n.Deleting:
		return OriginalPresent
	case n.Taken:
		return OriginalTaken
	case n.Finalizing:
		return OriginalFinalizing
	}
	return OriginalDeleted
}

// Confirmation compares what the caches said of an original with a live read of the hub.
type Confirmation struct {
	Cached, Live Original
	// NamespaceDeleted and Restored are from live reads too. Restored is as in Facts.
	NamespaceDeleted, Restored bool
}

// State returns the state to judge the copy by. It is OriginalUncached, which keeps the copy, unless the two agree.
func (c Confirmation) State() Original {
	switch {
	case c.Live != c.Cached:
		return OriginalUncached // The hub has moved on, or its watch is stale.
	case c.Live != OriginalUncached:
		return c.Live
	case c.NamespaceDeleted && !c.Restored:
		return OriginalDeleted
	}
	return OriginalMissing
}
