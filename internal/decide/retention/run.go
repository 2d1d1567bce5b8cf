package retention

// Run is what one target's runner knows of a Job or Pod. Before a runner creates the copy, it records
// its target on the original. That record is what keeps the object from running twice.
type Run struct {
	Record Record
	// Started and Finished are by the original's status.
	Started, Finished bool
	HasCopy           bool
	// Primary is true if this target speaks for the namespace, and StartsHere if new runs are its to start.
	Primary, StartsHere bool
	// NeverSent is true if this runner wrote the record, and knows that no create has reached the target since.
	NeverSent bool
	// NamespaceFound is true once the namespace on the target is known.
	NamespaceFound bool
}

// Record says which target an original's run is recorded for.
type Record int

// The records.
const (
	NotRecorded Record = iota
	RecordedHere
	RecordedElsewhere
)

// RunStep is what to do next about a Job or Pod.
type RunStep int

// The steps of a run.
const (
	// SkipRun does nothing: the run is over, or is another target's.
	SkipRun RunStep = iota
	// SendRun creates the copy, or updates it.
	SendRun
	// RecordRun restores the record of a copy that is here, and then updates it.
	RecordRun
	// AwaitNamespace waits, since the copy may be in a namespace that has yet to be found.
	AwaitNamespace
	// LookForCopy reads the target live, and fails the run if its copy is missing.
	LookForCopy
	// LookForTarget fails the run if its namespace has left the target on which it was recorded.
	LookForTarget
)

// anothers reports whether the run is another target's, and leaves nothing for this one to do.
func (r Run) anothers() bool { return r.Record == RecordedElsewhere && (r.Finished || !r.Primary) }

// Next returns the step to take. Only a run that provably never began is sent without a copy.
func (r Run) Next() RunStep {
	fresh := r.Record == NotRecorded && !r.Started
	switch {
	case r.anothers():
		return SkipRun
	case r.Record == RecordedElsewhere:
		return LookForTarget
	case r.HasCopy && r.Record == NotRecorded:
		return RecordRun
	case r.HasCopy:
		return SendRun
	case r.Finished, fresh && !r.StartsHere:
		return SkipRun
	case fresh, r.NeverSent:
		return SendRun
	case !r.NamespaceFound:
		return AwaitNamespace
	}
	return LookForCopy
}
