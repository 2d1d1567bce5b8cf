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
	if exit.Replacement, err = e.replacement(ctx, assignments, serving.Old{Serving: here, Resources: e.resourcesIn(targetNamespace)}); err != nil {
		return nil, err
	}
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

// replacement reports whether the namespace serves, or could serve, on another target that takes what it needs.
func (e Exits) replacement(ctx context.Context, assignments []v1alpha1.Assignment, here serving.Old) (retention.Replacement, error) {
	tree, err := e.Hub.Workspaces.Tree(ctx, e.Hub.Cache)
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
		var candidate v1alpha1.SyncTarget
		err := e.Hub.Live.Get(ctx, client.ObjectKey{Namespace: w.Spec.Namespace, Name: other.Spec.TargetRef.Name}, &candidate)
		if client.IgnoreNotFound(err) != nil {
			return retention.ReplacementNone, fmt.Errorf("reading SyncTarget %s: %w", other.Spec.TargetRef, err)
		}
		if candidate.HeartbeatState() != v1alpha1.HeartbeatHealthy || !candidate.Accepts(here.Resources...) {
			continue
		}
		if serving.Awaited(here, serving.Side{Assignment: other, Target: &candidate}) == "" {
			return retention.ReplacementAvailable, nil
		}
		state = retention.ReplacementPending
	}
	return state, nil
}
