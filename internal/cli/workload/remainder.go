package workload

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

// remainder is what a drained target still has.
type remainder struct {
	// count is the number of namespaces yet to move. Each has a line in moving or in stuck.
	count         int
	moving, stuck []string
	// deferred names namespaces that have moved, but whose old copies cannot be reached.
	deferred []string
	// hidden names workspaces whose Assignments the user may not list.
	hidden []string
}

func (op *operation) remainder(ctx context.Context) (remainder, error) {
	assignments, hidden, err := op.assignments(ctx)
	if err != nil {
		return remainder{}, err
	}
	left := remainder{hidden: hidden}
	outOfReach := op.target.Spec.Paused || heartbeat.Recorded(op.target).Silent()
	placements := placementReader{hub: op.hub, read: map[client.ObjectKey]*metav1.Condition{}}
	for i := range assignments {
		a := &assignments[i]
		if a.Ending() && outOfReach {
			left.deferred = append(left.deferred, a.Spec.Namespace)
			continue
		}
		left.count++
		if a.Ending() {
			left.moving = append(left.moving, fmt.Sprintf("%s: %s", a.Spec.Namespace, session.ReadyMessage(a.Status.Conditions)))
			continue
		}
		why, cannotMove, err := placements.explain(ctx, a)
		if err != nil {
			return remainder{}, err
		}
		if line := a.Spec.Namespace + ": " + why; cannotMove {
			left.stuck = append(left.stuck, line)
		} else {
			left.moving = append(left.moving, line)
		}
	}
	return left, nil
}

// assignments lists the target's Assignments in every workspace that the user
// can see, and names the other workspaces.
func (op *operation) assignments(ctx context.Context) (found []v1alpha1.Assignment, hidden []string, err error) {
	list := func(home string) error {
		var assignments v1alpha1.AssignmentList
		if err := op.hub.List(ctx, &assignments, client.InNamespace(home), client.MatchingFields{v1alpha1.AssignmentTargetField: op.ref.Name}); err != nil {
			return fmt.Errorf("listing the Assignments of %s: %w", op.ref.Name, err)
		}
		// Another workspace may have a target of the same name.
		found = append(found, slices.DeleteFunc(assignments.Items, func(a v1alpha1.Assignment) bool { return a.Spec.TargetRef != op.ref })...)
		return nil
	}
	if err := list(metav1.NamespaceAll); !apierrors.IsForbidden(err) {
		return found, nil, err
	}
	var workspaces v1alpha1.WorkspaceList
	if err := op.hub.List(ctx, &workspaces); err != nil {
		return nil, nil, fmt.Errorf("listing workspaces: %w", err)
	}
	for i := range workspaces.Items {
		w := workspaces.Items[i].Spec
		if err := list(w.Namespace); apierrors.IsForbidden(err) && w.Path != op.ref.Workspace {
			hidden = append(hidden, w.Path)
		} else if err != nil {
			return nil, nil, err
		}
	}
	return found, hidden, nil
}

// placementReader reads each Placement once, however many namespaces it has.
type placementReader struct {
	hub client.Client
	// read holds each Placement's Ready condition, or nil if that is unreadable or out of date.
	read map[client.ObjectKey]*metav1.Condition
}

// explain says what an Assignment waits for before its copies can be removed.
func (p placementReader) explain(ctx context.Context, a *v1alpha1.Assignment) (why string, cannotMove bool, err error) {
	why = "Waiting for its placement to start moving."
	if a.Spec.Withdrawal != nil {
		why = schedule.Leaving(a)
	}
	for _, name := range a.Spec.Placements {
		ready, err := p.ready(ctx, client.ObjectKey{Namespace: a.Namespace, Name: name})
		if err != nil {
			return "", false, err
		}
		// If this Assignment is already being withdrawn, the condition may be about another, unless it has nowhere to go.
		if w := a.Spec.Withdrawal; ready == nil || ready.Status == metav1.ConditionTrue || (w != nil && w.Awaited != schedule.AwaitedTarget) {
			continue
		}
		why = fmt.Sprintf("Placement %s/%s: %s", a.Namespace, name, ready.Message)
		if ready.Reason == v1alpha1.ReasonCannotMove {
			return why, true, nil
		}
	}
	return why, false, nil
}

func (p placementReader) ready(ctx context.Context, key client.ObjectKey) (*metav1.Condition, error) {
	if ready, known := p.read[key]; known {
		return ready, nil
	}
	var placement v1alpha1.Placement
	if err := p.hub.Get(ctx, key, &placement); err != nil && !session.IsPermanent(err) {
		return nil, fmt.Errorf("reading Placement %s: %w", key, err)
	}
	p.read[key] = nil
	if placement.Status.ObservedGeneration == placement.Generation {
		p.read[key] = meta.FindStatusCondition(placement.Status.Conditions, v1alpha1.ConditionReady)
	}
	return p.read[key], nil
}
