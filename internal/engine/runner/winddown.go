package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
)

// windDown finishes an Assignment whose withdrawal is committed, or whose hub
// namespace was deleted. The lanes deal with the copies; this checks before
// they start, and clears up after them. ns is nil if the target has none.
func (r *Runner) windDown(ctx context.Context, b *binding, ns *translate.Object) error {
	v := b.view()
	a, tombstone := v.assignment, v.assignment.NamespaceTombstone()
	if ns != nil && !b.isWithdrawn() {
		if tombstone == nil && v.exit == nil {
			exit, err := r.checkExit(ctx, b, ns.GetName())
			if err != nil {
				return err
			}
			b.locked(func() {
				if b.now.epoch == v.epoch {
					b.now.exit = exit
				}
			})
			r.open(b, ns)
		}
		if err := r.clearUp(ctx, b, ns.GetName()); err != nil {
			return err
		}
	}
	if tombstone != nil {
		b.answer(tombstone.UID, v1alpha1.TombstoneDone)
	}
	b.locked(func() { b.withdrawn = a.Generation })
	b.changed()
	return nil
}

func (b *binding) isWithdrawn() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.withdrawn == b.now.assignment.Generation
}

// checkExit reads again, live, what a withdrawal was committed on: the
// Assignment, its replacement, and whether the namespace holds state.
func (r *Runner) checkExit(ctx context.Context, b *binding, targetNamespace string) (*retention.Exit, error) {
	assignments, err := lookup.LiveAssignments(ctx, r.source.Live, b.namespace)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(assignments, func(a v1alpha1.Assignment) bool { return a.UID == b.view().assignment.UID })
	if i < 0 || !assignments[i].Committed() || !r.cachesSettled() {
		return nil, errAgain
	}
	exit := &retention.Exit{Committed: assignments[i].Spec.Withdrawal}
	if exit.Committed.LeaveRunning {
		return exit, nil
	}
	if exit.Replacement, err = r.replacement(ctx, assignments, r.resourcesIn(targetNamespace)); err != nil {
		return nil, err
	}
	if exit.Committed.Replaced && exit.Replacement == retention.ReplacementPending {
		r.chores.AddAfter(namespaceChore(b.namespace), r.source.Timings.ReplacementPoll)
		return nil, errAgain
	}
	// A kind that was once sent counts too: the target may no longer let its copies be listed.
	kinds := slices.DeleteFunc(slices.Clone(r.source.Originals.Kinds()), func(k *translate.Kind) bool {
		return !slices.Contains(translate.Kinds, k) && r.lane(k) == nil && !slices.ContainsFunc(r.source.Originals.List(k, b.namespace), originals.Held)
	})
	if exit.HoldsState, err = r.source.Originals.HasStatefulLive(ctx, b.namespace, kinds); err == nil && !exit.HoldsState {
		exit.HoldsState, err = r.holdsState(ctx, targetNamespace)
	}
	return exit, err
}

// resourcesIn returns the exported resources that have a copy, other than an orphan, in a namespace of the target.
func (r *Runner) resourcesIn(targetNamespace string) []v1alpha1.GroupResource {
	var resources []v1alpha1.GroupResource
	for _, l := range r.allLanes() {
		if l.kind.NeedsExport() && slices.ContainsFunc(l.copies.List(targetNamespace), func(o *translate.Object) bool { return translate.OrphanReason(o) == "" }) {
			resources = append(resources, l.kind.Ref())
		}
	}
	return resources
}

// replacement reports whether the namespace is, or could be, available on another target that takes what it needs.
func (r *Runner) replacement(ctx context.Context, assignments []v1alpha1.Assignment, needs []v1alpha1.GroupResource) (retention.Replacement, error) {
	tree, err := r.source.Workspaces.Tree(ctx, r.source.Cache)
	if err != nil {
		return retention.ReplacementNone, err
	}
	state := retention.ReplacementNone
	for i := range assignments {
		other := &assignments[i]
		w := tree.ByPath(other.Spec.TargetRef.Workspace)
		if other.Ending() || w == nil {
			continue
		}
		var target v1alpha1.SyncTarget
		err := r.source.Live.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: other.Spec.TargetRef.Name}, &target)
		if client.IgnoreNotFound(err) != nil {
			return retention.ReplacementNone, fmt.Errorf("reading SyncTarget %s: %w", other.Spec.TargetRef, err)
		}
		if target.HeartbeatState() != v1alpha1.HeartbeatHealthy || !target.Accepts(needs...) {
			continue
		}
		if other.Status.State == v1alpha1.AssignmentAvailable {
			return retention.ReplacementAvailable, nil
		}
		state = retention.ReplacementPending
	}
	return state, nil
}

// clearUp waits for the lanes, and then removes what is left of the namespace.
func (r *Runner) clearUp(ctx context.Context, b *binding, targetNamespace string) error {
	v := b.view()
	tombstone := v.assignment.NamespaceTombstone()
	if !r.cachesSettled() || !b.drained(r.syncing()) {
		if tombstone != nil && b.onlyTerminating(r.syncing()) {
			b.answer(tombstone.UID, v1alpha1.TombstoneDeleting)
		}
		return errAgain
	}
	if tombstone == nil && v.exit == nil {
		return errAgain
	}
	if tombstone == nil && v.exit.Committed.LeaveRunning {
		return nil
	}
	orphans, err := r.onlyOrphansLeft(ctx, targetNamespace)
	if err != nil || orphans > 0 {
		return err
	}

	found, err := r.gather(ctx, b)
	facts := retention.Facts{Hub: found.hub}
	switch {
	case found.hub != retention.HubNormal:
		return cmp.Or(err, errAgain)
	case found.assignment.NamespaceTombstone() != nil:
		facts.Original = retention.OriginalDeleted
	case found.assignment.Committed() && v.exit != nil:
		facts.Exit = *v.exit
	}
	verdict := retention.Decide(facts)
	if verdict.Action() != retention.Delete {
		return nil
	}
	if facts.Original == retention.OriginalDeleted {
		if err := r.removeClaims(ctx, verdict, targetNamespace); err != nil {
			return err
		}
	}
	return r.removeNamespace(ctx, verdict, targetNamespace)
}

// onlyOrphansLeft counts, live, the orphans in a namespace. It fails with errAgain if it finds any other copy.
func (r *Runner) onlyOrphansLeft(ctx context.Context, targetNamespace string) (int, error) {
	orphans := 0
	for _, l := range r.allLanes() {
		if unserved(l.copies) {
			continue
		}
		copies, err := r.cluster.list(ctx, l.kind.GroupVersionResource, targetNamespace, r.selector())
		if err != nil {
			return 0, err
		}
		for i := range copies {
			if _, ours := r.conn.Owner.OriginOf(&copies[i]); !ours {
				continue
			}
			if translate.OrphanReason(&copies[i]) == "" {
				return 0, errAgain
			}
			orphans++
		}
	}
	return orphans, nil
}

// removeClaims deletes the claims born in a namespace, and fails with errAgain until they have gone.
func (r *Runner) removeClaims(ctx context.Context, verdict retention.Verdict, targetNamespace string) error {
	claims, err := r.cluster.list(ctx, translate.Claims.GroupVersionResource, targetNamespace, "")
	if err != nil {
		return err
	}
	for i := range claims {
		if _, isCopy := r.conn.Owner.OriginOf(&claims[i]); isCopy {
			continue // Its kind is not synced, so it stays, and with it the namespace.
		}
		err = errAgain
		if claims[i].GetDeletionTimestamp() == nil {
			if err := r.delete(ctx, verdict, translate.Claims.GroupVersionResource, &claims[i]); err != nil {
				return err
			}
		}
	}
	return err
}
