package teardown

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/serving"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// ErrReplacementPending means that a namespace does not serve on the target which takes it over, or that a Job or Pod has yet to finish. It is a queue.ErrAgain.
var ErrReplacementPending = fmt.Errorf("%w: the replacement is pending", queue.ErrAgain)

// Exits checks withdrawals before they are carried out. A target that was away
// can learn of one long after the hub committed it.
type Exits struct {
	Hub       *Hub
	Originals *originals.Store
	Inventory *inventory.Inventory
	Inspector Inspector
	Writer    *target.Writer
}

// Check reads again, live, what a withdrawal was committed on: the Assignment, its replacement, and whether the namespace holds state.
// here is what serves on this target.
func (e Exits) Check(ctx context.Context, withdrawn *v1alpha1.Assignment, targetNamespace string, here *v1alpha1.Serving) (*retention.Exit, error) {
	namespace := withdrawn.Spec.Namespace
	assignments, err := lookup.LiveAssignments(ctx, e.Hub.Live, namespace)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(assignments, func(a v1alpha1.Assignment) bool { return a.UID == withdrawn.UID })
	if i < 0 || !assignments[i].Committed() || !e.Inventory.Settled() {
		return nil, queue.ErrAgain
	}
	exit := &retention.Exit{Committed: assignments[i].Spec.Withdrawal}
	if exit.Committed.LeaveRunning {
		return exit, nil
	}
	others, err := e.others(ctx, assignments)
	if err != nil {
		return nil, err
	}
	exit.Replacement = replacement(others, serving.Old{
		Target: withdrawn.Spec.TargetRef, Serving: here, ReadyPods: e.readyPods(targetNamespace), Resources: e.resourcesIn(targetNamespace),
	})
	if exit.Committed.Replaced && (exit.Replacement == retention.ReplacementPending || (exit.Replacement == retention.ReplacementAvailable && len(here.Running) > 0)) {
		return nil, cmp.Or(e.suspendCronJobs(ctx, targetNamespace), ErrReplacementPending)
	}
	// A kind that was once sent counts too: the target may no longer let its copies be listed.
	kinds := slices.DeleteFunc(slices.Clone(e.Originals.Kinds()), func(k *translate.Kind) bool {
		return !slices.Contains(translate.Kinds, k) && e.Inventory.Of(k) == nil && !slices.ContainsFunc(e.Originals.List(k, namespace), originals.Held)
	})
	if exit.HoldsState, err = e.Originals.HasStatefulLive(ctx, namespace, kinds); err == nil && !exit.HoldsState {
		exit.HoldsState, err = e.Inspector.HoldsState(ctx, targetNamespace)
	}
	return exit, err
}

// suspendCronJobs makes up for the handover that a target has missed while it was away. The new side's CronJobs run by now.
func (e Exits) suspendCronJobs(ctx context.Context, targetNamespace string) error {
	copies := e.Inventory.Of(translate.CronJobs)
	if copies == nil {
		return nil
	}
	for _, cronJob := range copies.List(targetNamespace) {
		if translate.Suspended(cronJob) || translate.OrphanReason(cronJob) != "" {
			continue
		}
		_, err := e.Writer.Patch(ctx, translate.CronJobs.GroupVersionResource, cronJob, types.MergePatchType, []byte(`{"spec":{"suspend":true}}`))
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// resourcesIn returns the exported resources that have a copy, other than an orphan, in a namespace of the target.
func (e Exits) resourcesIn(targetNamespace string) []v1alpha1.GroupResource {
	var resources []v1alpha1.GroupResource
	for _, c := range e.Inventory.All() {
		if c.Kind.NeedsExport() && slices.ContainsFunc(c.List(targetNamespace), func(o *translate.Object) bool { return translate.OrphanReason(o) == "" }) {
			resources = append(resources, c.Resource)
		}
	}
	return resources
}

// readyPods counts those of each Deployment here. The Assignment's own report may be from before the target was lost.
func (e Exits) readyPods(targetNamespace string) map[v1alpha1.ObjectName]int32 {
	copies := e.Inventory.Of(translate.Deployments)
	if copies == nil {
		return nil
	}
	ready := map[v1alpha1.ObjectName]int32{}
	for _, o := range copies.List(targetNamespace) {
		ready[v1alpha1.ObjectName{GroupResource: copies.Resource, Name: o.GetName()}] = int32(nested.At[int64](o.Object, "status", "readyReplicas"))
	}
	return ready
}

// others returns the namespace's sides that are not ending, with their SyncTargets read live.
func (e Exits) others(ctx context.Context, assignments []v1alpha1.Assignment) ([]serving.Side, error) {
	tree, err := e.Hub.Workspaces.Tree(ctx, e.Hub.Cache)
	if err != nil {
		return nil, err
	}
	var sides []serving.Side
	for i := range assignments {
		other := &assignments[i]
		w := tree.ByPath(other.Spec.TargetRef.Workspace)
		if other.Ending() || w == nil {
			continue
		}
		var candidate v1alpha1.SyncTarget
		err := e.Hub.Live.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: other.Spec.TargetRef.Name}, &candidate)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("reading SyncTarget %s: %w", other.Spec.TargetRef, err)
		}
		sides = append(sides, serving.Side{Assignment: other, Target: &candidate})
	}
	return sides, nil
}

// replacement reports whether the namespace serves, or could serve, on another target that takes what it needs.
func replacement(others []serving.Side, here serving.Old) retention.Replacement {
	// A side that gives its share up replaces nothing, and need not grow.
	others = slices.DeleteFunc(others, func(s serving.Side) bool {
		spec := s.Assignment.Spec
		return spec.Division != nil && spec.Withdrawal != nil && spec.Withdrawal.Replaced
	})
	grown := serving.SharesOf(others).Awaited(here) == ""
	state := retention.ReplacementNone
	for _, other := range others {
		if !other.Answers() || !other.Target.Accepts(here.Resources...) {
			continue
		}
		if grown && serving.Awaited(here, other) == "" {
			return retention.ReplacementAvailable
		}
		state = retention.ReplacementPending
	}
	return state
}
