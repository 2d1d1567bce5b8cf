package preview

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
)

// ErrNoTarget means that none of a Draft's Targets has the name that was asked for.
var ErrNoTarget = errors.New("no SyncTarget that you may read is called")

// Aim chooses the target, by NAME or WORKSPACE/NAME. Of several with one name, it takes the one that has the namespace.
func (d *Draft) Aim(typed string) error {
	var known, matching []string
	for i := range d.Targets {
		t := &d.Targets[i]
		ref := d.refOf(t)
		if known = append(known, ref.String()); (typed != t.Name && typed != ref.String()) || slices.Contains(matching, ref.String()) {
			continue
		}
		if matching = append(matching, ref.String()); len(matching) == 1 || d.assignmentOn(ref) != nil {
			d.Target, d.Ref = t, ref
		}
	}
	assigned := slices.DeleteFunc(slices.Clone(d.Assignments), func(a v1alpha1.Assignment) bool {
		return typed != a.Spec.TargetRef.Name && typed != a.Spec.TargetRef.String()
	})
	switch {
	case len(assigned) == 1 && assigned[0].Spec.TargetRef != d.Ref:
		return fmt.Errorf("the labels of SyncTarget %s decide which rules apply, and you may not read it, or it is gone", assigned[0].Spec.TargetRef)
	case len(matching) == 0 && len(known) == 0:
		return fmt.Errorf("%w %q", ErrNoTarget, typed)
	case len(matching) == 0:
		return fmt.Errorf("%w %q; there is %s", ErrNoTarget, typed, display.Sorted(slices.Compact(slices.Sorted(slices.Values(known)))))
	case len(matching) > 1 && len(assigned) != 1:
		return fmt.Errorf("several targets are called %s; give one of %s", typed, display.Sorted(matching))
	}
	return nil
}

// HomesFor returns the home of the workspace that a target's name starts with, if there is one.
func (d *Draft) HomesFor(typed string) []string {
	if path, _, _ := strings.Cut(typed, "/"); d.Tree.ByPath(path) != nil {
		return []string{d.Tree.ByPath(path).Spec.Namespace}
	}
	return nil
}

func (d *Draft) refOf(t *v1alpha1.SyncTarget) v1alpha1.TargetReference {
	if w := d.Tree.ByHome(t.Namespace); w != nil {
		return v1alpha1.TargetReference{Workspace: w.Spec.Path, Name: t.Name}
	}
	return v1alpha1.TargetReference{Workspace: "(" + t.Namespace + ")", Name: t.Name}
}

func (d *Draft) assignmentOn(ref v1alpha1.TargetReference) *v1alpha1.Assignment {
	if i := slices.IndexFunc(d.Assignments, func(a v1alpha1.Assignment) bool { return a.Spec.TargetRef == ref && !a.Ending() }); i >= 0 {
		return &d.Assignments[i]
	}
	return nil
}
