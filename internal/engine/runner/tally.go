package runner

import (
	"cmp"
	"maps"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// maxFailures is the length of v1alpha1.AssignmentStatus.Failures at most.
const maxFailures = 10

// AssignmentReport is what a runner has made of an Assignment.
type AssignmentReport struct {
	// Status has all but the conditions. Where the runner knows no better, it repeats the Assignment's.
	Status v1alpha1.AssignmentStatus
	// Cause says why the target cannot be reached, if the runner knows.
	Cause string
}

// ReportAssignment returns what the runner has made of an Assignment. It
// returns false while the status that an earlier runner left is the better guess.
func (r *Runner) ReportAssignment(a *v1alpha1.Assignment) (AssignmentReport, bool) {
	report := AssignmentReport{Status: *a.Status.DeepCopy()}
	status := &report.Status
	b := r.binding(a.Spec.Namespace)
	if b == nil || b.view().assignment.UID != a.UID {
		status.State, status.ObservedGeneration = v1alpha1.AssignmentPending, a.Generation
		return report, true
	}
	if b.view().assignment.Generation != a.Generation {
		return report, false
	}
	status.ObservedGeneration = a.Generation

	state := r.link.state()
	if r.cluster != nil {
		problem := r.watchProblem(state)
		if !state.up() && problem.Reason == v1alpha1.ReasonConnecting {
			status.State = v1alpha1.AssignmentPending
			return report, !b.resumed
		}
		report.Cause = problem.Message
	}
	if !state.up() {
		// What failed as the link went down is no fault of those objects.
		status.State, status.Failed, status.Failures = v1alpha1.AssignmentUnreachable, 0, nil
		return report, true
	}

	t := r.tally(b)
	if t.unread && b.resumed && !b.reported.Load() && len(t.failures) == 0 {
		return report, false
	}
	b.reported.Store(true)
	t.write(status, a, r.Target().Spec.Paused)

	// Absence from the caches is no evidence that the state has gone.
	switch {
	case t.holdsState:
		b.stateless.Store(false)
		b.doubted.Store(false)
	case status.HoldsState && !t.unread && !b.doubted.Swap(true):
		r.chores.Add(chore{stateTask, b.namespace})
	}
	status.HoldsState = t.holdsState || (status.HoldsState && !b.stateless.Load())
	return report, true
}

// tally sums up a binding.
type tally struct {
	view
	counts     map[progress]int32
	failures   []v1alpha1.Failure
	tombstones []v1alpha1.TombstoneStatus
	// unread is true while a cache is not filled, or an object has had no step.
	unread     bool
	holdsState bool
	withdrawn  bool
}

func (r *Runner) tally(b *binding) tally {
	t := tally{counts: map[progress]int32{}}
	for _, w := range r.watches() {
		if err := w.cache.Err(r.Target().HeartbeatTimeout()); err != nil && !unserved(w.cache) {
			t.failures = append(t.failures, v1alpha1.Failure{GroupResource: w.resource, Name: "*", Message: "cannot watch: " + describe(err)})
		} else if err == nil && !w.cache.Synced() {
			t.unread = true
		}
	}
	t.failures = slices.Compact(slices.SortedFunc(slices.Values(t.failures), compareFailures))

	lanes := r.syncing()
	b.locked(func() {
		t.view, t.withdrawn = b.now, b.withdrawn == b.now.assignment.Generation
		t.unread = t.unread || !b.now.same(b.visited) || b.namespaceOutcome.progress == unvisited
		t.counts[b.namespaceOutcome.progress]++
		t.counts[current] = 0
		if failure := b.namespaceOutcome.failure; failure != "" {
			t.failures = append(t.failures, v1alpha1.Failure{GroupResource: namespacesRef, Name: b.namespace, Message: failure})
		}
		for key, e := range b.entries {
			switch l := lanes[key.kind]; {
			case l == nil:
			case !unserved(l.copies):
				t.add(key, e)
			default:
				if o := r.source.Originals.Get(key.kind, b.namespace, key.name); o != nil && !translate.Detached(o) && !key.kind.NeverSent(o) {
					t.fail(key, "the target does not serve "+key.kind.GroupVersion().String()+" "+key.kind.Name)
				}
			}
		}
		for _, uid := range slices.Sorted(maps.Keys(b.tombstones)) {
			t.tombstones = append(t.tombstones, v1alpha1.TombstoneStatus{UID: uid, State: b.tombstones[uid]})
		}
	})
	t.holdsState = t.holdsState || slices.ContainsFunc(r.surroundings.claims.List(t.targetNamespace), r.surroundings.keepsState)
	slices.SortFunc(t.failures, compareFailures)
	return t
}

func (t *tally) add(key objectKey, e *entry) {
	if e.failure != "" {
		t.fail(key, e.failure)
		t.failures[len(t.failures)-1].Reason = e.reason
	} else {
		t.counts[e.progress]++
		t.unread = t.unread || e.progress == unvisited
	}
	t.holdsState = t.holdsState || e.statefulCopy
}

func (t *tally) fail(key objectKey, message string) {
	t.failures = append(t.failures, v1alpha1.Failure{GroupResource: key.kind.Ref(), Name: key.name, Message: message})
}

func compareFailures(a, b v1alpha1.Failure) int {
	return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Name, b.Name))
}

func (t *tally) write(status *v1alpha1.AssignmentStatus, a *v1alpha1.Assignment, paused bool) {
	status.TargetNamespace = cmp.Or(t.targetNamespace, status.TargetNamespace)
	status.Synced, status.Ready = t.counts[applied]+t.counts[current], t.counts[current]
	status.Failed, status.Failures = int32(len(t.failures)), t.failures[:min(len(t.failures), maxFailures)]
	status.Tombstones = t.tombstones

	behind := t.unread || t.counts[waiting] > 0
	switch {
	case t.withdrawn:
		status.State = v1alpha1.AssignmentWithdrawn
	case len(t.failures) > 0:
		status.State = v1alpha1.AssignmentFailing
	case paused && (behind || a.Ending() || t.counts[leaving] > 0):
		status.State = v1alpha1.AssignmentPaused
	case a.Ending():
		status.State = v1alpha1.AssignmentWithdrawing
	case behind || t.counts[applied] > 0:
		status.State = v1alpha1.AssignmentSyncing
	default:
		status.State = v1alpha1.AssignmentAvailable
	}
}

// drained reports whether the lanes have nothing more to do for the binding.
func (b *binding) drained(lanes map[*translate.Kind]*lane) bool {
	return b.every(lanes, func(e *entry) bool { return e.progress == withheld || e.progress == absent })
}

// onlyTerminating reports whether all that the binding waits for is the target's own finalizers.
func (b *binding) onlyTerminating(lanes map[*translate.Kind]*lane) bool {
	return b.every(lanes, func(e *entry) bool {
		return e.progress == withheld || e.progress == absent || e.progress == terminating
	})
}

func (b *binding) every(lanes map[*translate.Kind]*lane, holds func(*entry) bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, e := range b.entries {
		if l := lanes[key.kind]; l != nil && !unserved(l.copies) && (e.queued || e.running || e.failure != "" || !holds(e)) {
			return false
		}
	}
	return b.now.same(b.visited)
}
