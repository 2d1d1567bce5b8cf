package binding

import (
	"cmp"
	"maps"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/engine/tokens"
)

// maxFailures is the length of v1alpha1.AssignmentStatus.Failures at most.
const maxFailures = 10

// Kinds says what is synced to the target.
type Kinds interface {
	// Syncs reports whether a kind is to be sent, and Serves whether the target also has that kind.
	Syncs(kind *translate.Kind) bool
	Serves(kind *translate.Kind) bool
}

// Tally sums up a Binding.
type Tally struct {
	TargetNamespace string
	// Unread is true while a cache is not filled, or an object has had no step.
	Unread     bool
	HoldsState bool

	// counts is of the objects that have not failed.
	counts     map[Progress]int32
	failures   []v1alpha1.Failure
	warnings   []v1alpha1.Warning
	tombstones []v1alpha1.TombstoneStatus
	// blocked is true while the namespace or a token could not be written yet.
	blocked   bool
	withdrawn bool
}

// Fail adds a failure.
func (t *Tally) Fail(resource v1alpha1.GroupResource, name, message string) {
	t.failures = append(t.failures, v1alpha1.Failure{GroupResource: resource, Name: name, Message: message})
}

// Count adds the Binding's namespace, objects and tokens to a Tally. It leaves
// out, and returns, the objects of kinds that are to be sent and that the target does not have.
func (b *Binding) Count(t *Tally, kinds Kinds) (unserved []Key) {
	t.counts = map[Progress]int32{}
	b.locked(func() {
		t.TargetNamespace, t.withdrawn = b.now.TargetNamespace, b.withdrawn == b.now.Assignment.Generation
		t.Unread = t.Unread || !b.now.same(b.visited) || b.namespaceOutcome.Progress == Unvisited
		t.blocked = b.namespaceOutcome.Progress == Waiting
		if b.namespaceOutcome.Failed() {
			t.Fail(v1alpha1.GroupResource(target.Namespaces.GroupResource()), b.Namespace, b.namespaceOutcome.Failure.Message)
		}
		for key, e := range b.entries {
			if kinds.Serves(key.Kind) {
				t.add(key, e)
			} else if kinds.Syncs(key.Kind) {
				unserved = append(unserved, key)
			}
		}
		for _, uid := range slices.Sorted(maps.Keys(b.tombstones)) {
			t.tombstones = append(t.tombstones, v1alpha1.TombstoneStatus{UID: uid, State: b.tombstones[uid]})
		}
	})
	report := b.tokenReport(kinds)
	t.Unread, t.blocked = t.Unread || report.Unvisited, t.blocked || report.Waiting
	for secret, f := range report.Failures {
		t.Fail(translate.Secrets.Ref(), secret, f.Message)
	}
	return unserved
}

func (t *Tally) add(key Key, e *Entry) {
	if e.Failed() {
		t.failures = append(t.failures, v1alpha1.Failure{GroupResource: key.Kind.Ref(), Name: key.Name, Reason: e.Reason, Message: e.Failure.Message})
	} else {
		t.counts[e.Progress]++
		t.Unread = t.Unread || e.Progress == Unvisited
	}
	for _, w := range e.Warnings.List {
		name := v1alpha1.ObjectName{GroupResource: key.Kind.Ref(), Name: key.Name}
		t.warnings = append(t.warnings, v1alpha1.Warning{ObjectName: name, Reason: w.Reason, Message: w.Message})
	}
	t.HoldsState = t.HoldsState || e.StatefulCopy
}

// tokenReport returns where the tokens stand. Read it after the entries: a step asks for its tokens
// before it finishes, so in that order a finished step's tokens are never missed.
func (b *Binding) tokenReport(kinds Kinds) tokens.Report {
	if !kinds.Serves(translate.Secrets) {
		return tokens.Report{}
	}
	return b.Tokens.Report()
}

// AllAt reports whether every object has come to rest at one of those points, and no token needs work.
func (b *Binding) AllAt(kinds Kinds, points ...Progress) bool {
	resting := false
	b.locked(func() {
		for key, e := range b.entries {
			if kinds.Serves(key.Kind) && (e.Queued || e.Running || e.Failed() || !slices.Contains(points, e.Progress)) {
				return
			}
		}
		resting = b.now.same(b.visited)
	})
	return resting && b.tokenReport(kinds).Idle()
}

// Refusals returns the messages with which the target has refused to authorize the Binding's writes.
func (b *Binding) Refusals(kinds Kinds) (messages []string) {
	note := func(f target.Failure) {
		if f.Unauthorized {
			messages = append(messages, f.Message)
		}
	}
	b.locked(func() {
		note(b.namespaceOutcome.Failure)
		for key := range b.unauthorized {
			if kinds.Syncs(key.Kind) {
				note(b.entries[key].Failure)
			}
		}
	})
	for _, f := range b.tokenReport(kinds).Failures {
		note(f)
	}
	return messages
}

// Write fills in an Assignment's status, but for whether it holds state.
func (t *Tally) Write(status *v1alpha1.AssignmentStatus, ending, paused bool) {
	// Causes come before what waits for them. An Override's status learns of its failures only from this list.
	rank := map[v1alpha1.FailureReason]int{v1alpha1.FailureOverride: -1, v1alpha1.FailureDependency: 1}
	slices.SortFunc(t.failures, func(a, b v1alpha1.Failure) int {
		return cmp.Or(rank[a.Reason]-rank[b.Reason], cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Name, b.Name))
	})
	t.failures = slices.Compact(t.failures) // Claims and autoscalers have two watches each, which fail alike.
	status.TargetNamespace = cmp.Or(t.TargetNamespace, status.TargetNamespace)
	status.Synced, status.Ready = t.counts[Applied]+t.counts[Current], t.counts[Current]
	status.Failed, status.Failures = int32(len(t.failures)), t.failures[:min(len(t.failures), maxFailures)]
	status.Warnings, status.Tombstones = firstByName(t.warnings, v1alpha1.MaxWarnings), t.tombstones
	status.State = t.state(ending, paused)
}

func (t *Tally) state(ending, paused bool) v1alpha1.AssignmentState {
	behind := t.Unread || t.blocked || t.counts[Waiting] > 0
	switch {
	case t.withdrawn:
		return v1alpha1.AssignmentWithdrawn
	case len(t.failures) > 0:
		return v1alpha1.AssignmentFailing
	case paused && (behind || ending || t.counts[Leaving] > 0):
		return v1alpha1.AssignmentPaused
	case ending:
		return v1alpha1.AssignmentWithdrawing
	case behind || t.counts[Applied] > 0:
		return v1alpha1.AssignmentSyncing
	}
	return v1alpha1.AssignmentAvailable
}
