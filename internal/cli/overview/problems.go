package overview

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
)

// The kinds of Problem.
const (
	kindOperator   = "Operator"
	kindWorkspace  = "Workspace"
	kindTarget     = "SyncTarget"
	kindPlacement  = "Placement"
	kindAssignment = "Assignment"
	kindService    = "Service"
	kindOverride   = "Override"
)

// OperatorDown says what follows from OperatorNotRunning.
const OperatorDown = "No operator is running. Copies keep running, nothing new is sent, and every status on the hub is as the operator left it."

func problem(kind string, id Identity, reason, message string) Problem {
	return Problem{Kind: kind, Identity: id, Reason: reason, Message: message}
}

// problems lists causes before their effects: a lost target before the Placements that it holds up.
func (b *builder) problems() []Problem {
	problems := []Problem{}
	if b.Operator == OperatorNotRunning {
		problems = append(problems, problem(kindOperator, Identity{Name: "holdfast"}, string(OperatorNotRunning), OperatorDown))
	}
	for _, w := range b.report.Workspaces {
		if !w.Ready {
			problems = append(problems, problem(kindWorkspace, Identity{Workspace: w.Path, Name: w.Name}, w.Reason, w.Message))
		}
	}
	conditions := map[Identity][]metav1.Condition{}
	for i := range b.Targets {
		conditions[b.identify(b.Targets[i].Namespace, b.Targets[i].Name)] = b.Targets[i].Status.Conditions
	}
	for _, t := range b.report.Targets {
		if reason, message := t.trouble(conditions[t.Identity]); reason != "" {
			problems = append(problems, problem(kindTarget, t.Identity, reason, message))
		}
	}
	for _, p := range b.report.Placements {
		if !p.Ready {
			problems = append(problems, problem(kindPlacement, p.Identity, p.Reason, p.Message))
		}
	}
	return append(problems, slices.Concat(b.routeProblems(), b.overrideProblems(), b.assignmentProblems())...)
}

// overrideProblems lists the Overrides that fail or match nothing. A status that is of an earlier spec says neither.
func (b *builder) overrideProblems() []Problem {
	var problems []Problem
	for i := range b.Overrides {
		o := &b.Overrides[i]
		for _, name := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionMatched} {
			if c := meta.FindStatusCondition(o.Status.Conditions, name); c != nil && c.Status == metav1.ConditionFalse && o.Status.ObservedGeneration == o.Generation {
				p := problem(kindOverride, b.identify(o.Namespace, o.Name), c.Reason, c.Message)
				p.Command = "kubectl edit override " + o.Name + " -n " + o.Namespace
				problems = append(problems, p)
				break
			}
		}
	}
	slices.SortStableFunc(problems, func(x, y Problem) int { return x.compare(y.Identity) })
	return problems
}

// routeProblems lists the Services that the hub's API server calls and cannot reach.
func (b *builder) routeProblems() []Problem {
	root := b.tree.ByName(v1alpha1.RootWorkspaceName)
	if root == nil {
		return nil
	}
	var problems []Problem
	for _, r := range root.Status.Routes {
		if r.Reason != v1alpha1.RouteRouted {
			p := problem(kindService, Identity{Namespace: r.Namespace, Name: r.Service}, string(r.Reason), route.Explain(r))
			p.Command = r.Command
			problems = append(problems, p)
		}
	}
	return problems
}

func (t Target) trouble(conditions []metav1.Condition) (reason, message string) {
	find := func(name string, status metav1.ConditionStatus) *metav1.Condition {
		if meta.IsStatusConditionPresentAndEqual(conditions, name, status) {
			return meta.FindStatusCondition(conditions, name)
		}
		return nil
	}
	switch together := find(v1alpha1.ConditionMassLoss, metav1.ConditionTrue); {
	case together != nil:
		return v1alpha1.ConditionMassLoss, together.Message
	case t.Heartbeat == v1alpha1.HeartbeatLost || t.Heartbeat == v1alpha1.HeartbeatExpired:
		if t.Ready {
			return string(t.Heartbeat), "The target does not answer."
		}
		return string(t.Heartbeat), t.Message
	case !t.Ready:
		return t.Reason, t.Message
	}
	if waiting := find(v1alpha1.ConditionDeletionWaiting, metav1.ConditionTrue); waiting != nil {
		return waiting.Type, waiting.Message
	}
	c := cmp.Or(find(v1alpha1.ConditionAPIsCompatible, metav1.ConditionFalse), find(v1alpha1.ConditionAPIsDiscovered, metav1.ConditionFalse),
		find(v1alpha1.ConditionMirrorsCurrent, metav1.ConditionFalse), find(v1alpha1.ConditionVersionUnsupported, metav1.ConditionTrue), &metav1.Condition{})
	return c.Reason, c.Message
}

// assignmentProblems leaves out the Assignments that only wait for a target, which has a problem of its own.
func (b *builder) assignmentProblems() []Problem {
	var problems []Problem
	for i := range b.Assignments {
		a := &b.Assignments[i]
		id, where := b.identify(a.Namespace, a.Name), "Namespace "+a.Spec.Namespace+" on "+a.Spec.TargetRef.Name+": "
		if a.Status.State == v1alpha1.AssignmentFailing {
			problems = append(problems, problem(kindAssignment, id, string(a.Status.State), where+ReadinessOf(a.Status.Conditions).Message))
		} else if waiting := meta.FindStatusCondition(a.Status.Conditions, v1alpha1.ConditionDeletionWaiting); waiting != nil {
			problems = append(problems, problem(kindAssignment, id, waiting.Type, where+waiting.Message))
		} else if a.Spec.Withdrawal != nil && !a.Ending() {
			problems = append(problems, problem(kindAssignment, id, v1alpha1.ReasonWithdrawalRequested, schedule.Leaving(a)))
		}
		for _, w := range a.Status.Warnings {
			if !a.Ending() {
				problems = append(problems, problem(kindAssignment, id, string(w.Reason), where+w.String()+": "+w.Message+"."))
			}
		}
	}
	slices.SortStableFunc(problems, func(x, y Problem) int { return x.compare(y.Identity) })
	return problems
}
