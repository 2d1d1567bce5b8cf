package override

import (
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
)

// Findings are what the statuses of one namespace's Overrides are made from.
type Findings struct {
	// Set has all of the namespace's Overrides.
	Set *Set
	// Targets are those that the namespace is on.
	Targets []*v1alpha1.SyncTarget
	// Objects has, for each original that is sent, the rules that match it.
	Objects [][]Match
	// Failures has, by the name of an Override, one that it causes.
	Failures map[string]Failure
	// Refusals has, by the name of an Override, a copy that it matches and that cannot be written. The cause may be another.
	Refusals map[string]Refusal
	// Answering has the namespace's Assignments whose targets are not lost.
	Answering []*v1alpha1.Assignment
}

// Failure is an object that a rule fails on a target.
type Failure struct {
	// Object is such as "Deployment web".
	Object, Target string
	Err            *Error
}

// Refusal is an object whose rules apply, and whose copy fails all the same.
type Refusal struct{ Object, Target, Message string }

// SetStatus brings an Override's status up to date. One that applies to nothing is still Ready, or a tool that waits for it would never end.
func (f Findings) SetStatus(o *v1alpha1.Override) {
	status := &o.Status
	*status = v1alpha1.OverrideStatus{ObservedGeneration: o.Generation, Conditions: status.Conditions, Rules: make([]v1alpha1.OverrideRuleStatus, len(o.Spec.Rules))}
	for _, target := range f.Targets {
		if f.Set.Selects(o.Name, target) {
			status.Targets++
		}
	}
	own := func(m Match) bool { return m.Override == o.Name }
	for _, matches := range f.Objects {
		if slices.ContainsFunc(matches, own) {
			status.Objects++
		}
		for _, m := range matches {
			if own(m) {
				status.Rules[m.Index].Matched++
			}
		}
	}

	if failure, fails := f.Failures[o.Name]; fails {
		conditions.SetReady(&status.Conditions, o.Generation, v1alpha1.ReasonRuleFailed, fmt.Sprintf(
			"Rule %d cannot be applied to %s on target %s, so any copy there stays as it is: %.700v", failure.Err.Index+1, failure.Object, failure.Target, failure.Err.Cause))
	} else if slices.ContainsFunc(f.Answering, func(a *v1alpha1.Assignment) bool {
		return len(a.Status.Overrides) < v1alpha1.MaxOverrides && !slices.Contains(a.Status.Overrides, o.Version())
	}) {
		// A change of an Override alone raises no workload's generation, so this is all that a tool can wait for.
		message := "Some copies that it concerns are not current yet. `holdfast get` shows where."
		if refusal, refused := f.Refusals[o.Name]; refused {
			message = fmt.Sprintf("It applies to %s, whose copy on target %s fails: %.700s", refusal.Object, refusal.Target, refusal.Message)
		}
		conditions.SetReady(&status.Conditions, o.Generation, string(v1alpha1.AssignmentSyncing), message)
	} else {
		conditions.SetReady(&status.Conditions, o.Generation, v1alpha1.ReasonReady, "Every target that answers has followed it.")
	}
	matched, reason, message := f.matched(*status)
	conditions.Set(&status.Conditions, o.Generation, v1alpha1.ConditionMatched, matched, reason, message)
}

func (f Findings) matched(status v1alpha1.OverrideStatus) (_ metav1.ConditionStatus, reason, message string) {
	var idle []string
	for i, rule := range status.Rules {
		if rule.Matched == 0 {
			idle = append(idle, "rule "+strconv.Itoa(i+1))
		}
	}
	switch {
	case len(f.Targets) == 0:
		return metav1.ConditionFalse, v1alpha1.ReasonNoTarget, "The namespace is on no target."
	case status.Targets == 0:
		return metav1.ConditionFalse, v1alpha1.ReasonNoTarget, "Its locationSelectors select none of the namespace's targets."
	case len(idle) > 0:
		return metav1.ConditionFalse, v1alpha1.ReasonNothingMatched, "No object that is sent is matched by " + wording.FirstFew(idle) + "."
	}
	return metav1.ConditionTrue, v1alpha1.ReasonMatched, "It selects a target, and each rule matches an object."
}
