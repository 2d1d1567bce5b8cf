package copies

import (
	"context"
	"maps"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/engine/teardown"
	"github.com/holdfast-dev/holdfast/internal/engine/tokens"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Reporter sums up the work on a target's Assignments.
type Reporter struct {
	remote    Remote
	originals *originals.Store
	inspector teardown.Inspector
	bindings  *Bindings
	lanes     *lanes
	tasks     *queue.Queue[task]
}

// WriteStatus fills in the status of an Assignment whose target answers. It returns false,
// and changes nothing, while the status that an earlier runner left is the better guess.
func (r *Reporter) WriteStatus(b *Binding, a *v1alpha1.Assignment, status *v1alpha1.AssignmentStatus) bool {
	t := r.tally(b)
	if t.unread && b.resumed && !b.reported.Load() && len(t.failures) == 0 {
		return false
	}
	b.reported.Store(true)
	t.write(status, a, r.remote.Writer.Ready() != nil)

	// Absence from the caches is no evidence that the state has gone.
	switch {
	case t.holdsState:
		b.stateless.Store(false)
		b.stateDoubted.Store(false)
	case status.HoldsState && !t.unread && !b.stateDoubted.Swap(true):
		r.tasks.Add(task{toConfirmStateless, b.namespace})
	}
	status.HoldsState = t.holdsState || (status.HoldsState && !b.stateless.Load())
	return true
}

// confirmStateless lets an Assignment stop saying that it holds state, once a live read agrees with the caches.
func (r *Reporter) confirmStateless(ctx context.Context, b *Binding) error {
	holds := false
	if name := b.view().targetNamespace; name != "" {
		var err error
		if holds, err = r.inspector.HoldsState(ctx, name); err != nil {
			return err
		}
	}
	if b.stateless.Store(!holds); !holds {
		b.announce()
	} else if b.stateDoubted.Load() {
		r.tasks.AddAfter(task{toConfirmStateless, b.namespace}, r.remote.Target.Timeout())
	}
	return nil
}

// ForbiddenWrite returns the first, in alphabetical order, of the target's refusals to authorize a write, or "".
func (r *Reporter) ForbiddenWrite() string {
	var causes []string
	note := func(f target.Failure) {
		if f.Unauthorized {
			causes = append(causes, f.Message)
		}
	}
	lanes := r.lanes.all()
	for _, b := range r.bindings.All() {
		b.locked(func() {
			note(b.namespaceOutcome.failure)
			for key := range b.unauthorized {
				if lanes[key.kind] != nil {
					note(b.entries[key].failure)
				}
			}
		})
		for _, f := range tokenReport(b, lanes).Failures {
			note(f)
		}
	}
	if len(causes) == 0 {
		return ""
	}
	return slices.Min(causes)
}

// tokenReport returns where a Binding's tokens stand. Read it after the entries: a step asks for its tokens
// before it finishes, so in that order a finished step's tokens are never missed.
func tokenReport(b *Binding, lanes laneSet) tokens.Report {
	if !lanes.serves(translate.Secrets) {
		return tokens.Report{}
	}
	return b.tokens.Report()
}

func (r *Reporter) tally(b *Binding) tally {
	inv, lanes := r.remote.Inventory, r.lanes.all()
	t := tally{counts: map[progress]int32{}}
	for _, w := range inv.Watches() {
		if err := w.Err(r.remote.Target.Timeout()); err != nil && !w.Unserved() {
			t.fail(w.Resource, "*", "cannot watch: "+target.Describe(err))
		} else if err == nil && !w.Synced() {
			t.unread = true
		}
	}
	// Claims and autoscalers have two watches each, which fail alike.
	t.failures = slices.Compact(slices.SortedFunc(slices.Values(t.failures), compareFailures))

	b.locked(func() {
		t.targetNamespace, t.withdrawn = b.now.targetNamespace, b.withdrawn == b.now.assignment.Generation
		t.unread = t.unread || !b.now.same(b.visited) || b.namespaceOutcome.progress == unvisited
		t.waiting = b.namespaceOutcome.progress == waiting
		if b.namespaceOutcome.failed() {
			t.fail(inv.Namespaces.Resource, b.namespace, b.namespaceOutcome.failure.Message)
		}
		for key, e := range b.entries {
			if lanes.serves(key.kind) {
				t.add(key, e)
			} else if lanes[key.kind] != nil && r.wouldSend(b, key) {
				t.fail(key.kind.Ref(), key.name, "the target does not serve "+key.kind.GroupVersion().String()+" "+key.kind.Name)
			}
		}
		for _, uid := range slices.Sorted(maps.Keys(b.tombstones)) {
			t.tombstones = append(t.tombstones, v1alpha1.TombstoneStatus{UID: uid, State: b.tombstones[uid]})
		}
	})
	t.addTokens(tokenReport(b, lanes))
	t.holdsState = t.holdsState || slices.ContainsFunc(inv.Claims.List(t.targetNamespace), inv.IsState)
	slices.SortFunc(t.failures, compareFailures)
	return t
}

// wouldSend reports whether an object would go to the target, if that served its kind.
func (r *Reporter) wouldSend(b *Binding, key objectKey) bool {
	o := r.originals.Get(key.kind, b.namespace, key.name)
	return o != nil && !translate.Detached(o) && !key.kind.NeverSent(o)
}
