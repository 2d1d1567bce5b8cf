package placements

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// refusal is a write of an Assignment that the hub has turned down.
type refusal struct {
	assignment *v1alpha1.Assignment
	err        error
}

// refusals are those of one plan.
type refusals []refusal

// take keeps the error of a write if it is a refusal, and otherwise returns it.
func (rs *refusals) take(a *v1alpha1.Assignment, doing string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s Assignment %s: %w", doing, a.Name, err)
	if !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
		return err
	}
	*rs = append(*rs, refusal{a, err})
	return nil
}

// in reports whether a write for a hub namespace has been refused.
func (rs refusals) in(namespace string) bool {
	return slices.ContainsFunc(rs, func(r refusal) bool { return r.assignment.Spec.Namespace == namespace })
}

// report corrects the planned status of a Placement, if one of its Assignments was refused.
func (rs refusals) report(before, planned *v1alpha1.Placement) {
	i := slices.IndexFunc(rs, func(r refusal) bool { return slices.Contains(r.assignment.Spec.Placements, planned.Name) })
	if i < 0 {
		return
	}
	// Starting from the stored condition keeps its transition time, so that the same refusal is not written again.
	if stored := meta.FindStatusCondition(before.Status.Conditions, v1alpha1.ConditionReady); stored != nil {
		if ready := meta.FindStatusCondition(planned.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
			*ready = *stored
		}
	}
	spec := rs[i].assignment.Spec
	conditions.SetReady(&planned.Status.Conditions, planned.Generation, v1alpha1.ReasonAssignmentRefused,
		fmt.Sprintf("The hub refuses what namespace %s needs on target %s, while %.700s. It is tried again.", spec.Namespace, spec.TargetRef, rs[i].err.Error()))
}

// err returns the first refusal, so that the plan is tried again.
func (rs refusals) err() error {
	if len(rs) == 0 {
		return nil
	}
	return rs[0].err
}
