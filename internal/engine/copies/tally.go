package copies

import (
	"cmp"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/tokens"
)

// maxFailures is the length of v1alpha1.AssignmentStatus.Failures at most.
const maxFailures = 10

// tally sums up a Binding.
type tally struct {
	targetNamespace string
	// counts is of the objects that have not failed.
	counts     map[progress]int32
	failures   []v1alpha1.Failure
	tombstones []v1alpha1.TombstoneStatus
	// unread is true while a cache is not filled, or an object has had no step.
	unread bool
	// waiting is true while the namespace or a token could not be written yet.
	waiting    bool
	holdsState bool
	withdrawn  bool
}

func (t *tally) add(key objectKey, e *entry) {
	if e.failed() {
		t.failures = append(t.failures, v1alpha1.Failure{GroupResource: key.kind.Ref(), Name: key.name, Reason: e.reason, Message: e.failure.Message})
	} else {
		t.counts[e.progress]++
		t.unread = t.unread || e.progress == unvisited
	}
	t.holdsState = t.holdsState || e.statefulCopy
}

func (t *tally) addTokens(report tokens.Report) {
	t.unread, t.waiting = t.unread || report.Unvisited, t.waiting || report.Waiting
	for secret, f := range report.Failures {
		t.fail(translate.Secrets.Ref(), secret, f.Message)
	}
}

func (t *tally) fail(resource v1alpha1.GroupResource, name, message string) {
	t.failures = append(t.failures, v1alpha1.Failure{GroupResource: resource, Name: name, Message: message})
}

func compareFailures(a, b v1alpha1.Failure) int {
	return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Name, b.Name))
}

func (t *tally) write(status *v1alpha1.AssignmentStatus, a *v1alpha1.Assignment, paused bool) {
	status.TargetNamespace = cmp.Or(t.targetNamespace, status.TargetNamespace)
	status.Synced, status.Ready = t.counts[applied]+t.counts[current], t.counts[current]
	status.Failed, status.Failures = int32(len(t.failures)), t.failures[:min(len(t.failures), maxFailures)]
	status.Tombstones = t.tombstones
	status.State = t.state(a.Ending(), paused)
}

func (t *tally) state(ending, paused bool) v1alpha1.AssignmentState {
	behind := t.unread || t.waiting || t.counts[waiting] > 0
	switch {
	case t.withdrawn:
		return v1alpha1.AssignmentWithdrawn
	case len(t.failures) > 0:
		return v1alpha1.AssignmentFailing
	case paused && (behind || ending || t.counts[leaving] > 0):
		return v1alpha1.AssignmentPaused
	case ending:
		return v1alpha1.AssignmentWithdrawing
	case behind || t.counts[applied] > 0:
		return v1alpha1.AssignmentSyncing
	}
	return v1alpha1.AssignmentAvailable
}
