package preview

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/sides"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// View is a Draft from its target, once all replicas have arrived where they belong.
type View struct {
	// Caveat says what the shares assume, or is empty.
	Caveat string

	ref     v1alpha1.TargetReference
	rules   *override.Rules
	setting divide.Setting
}

// View works out the target's rules and its place in the division.
func (d *Draft) View() View {
	set, byKind := override.Compile(d.Overrides), map[*translate.Kind][]*translate.Object{}
	for _, o := range d.Originals() {
		byKind[o.Kind] = append(byKind[o.Kind], o.Object)
	}
	division, caveat := d.division()
	own := d.settled(d.Ref, division, set, byKind[translate.Deployments])
	v := View{Caveat: caveat, ref: d.Ref, rules: set.For(d.Target), setting: divide.Setting{
		Assignment: own, Own: own.Copy, Originals: func(kind *translate.Kind) []*translate.Object { return byKind[kind] },
	}}
	if division != nil {
		for _, m := range division.Members {
			v.setting.Sides = append(v.setting.Sides, sides.NewSide(d.settled(m.TargetReference, division, set, byKind[translate.Deployments]), nil))
		}
	}
	return v
}

// settled returns the Assignment that a target would have once it runs its shares. It omits what the Draft's Overrides do, which need not be what it reports today.
func (d *Draft) settled(ref v1alpha1.TargetReference, division *v1alpha1.Division, set *override.Set, deployments []*translate.Object) *v1alpha1.Assignment {
	a := &v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{TargetRef: ref, Division: division}}
	if division == nil {
		return a
	}
	omits := func(*translate.Object, v1alpha1.ObjectName) bool { return false }
	if i := slices.IndexFunc(d.Targets, func(t v1alpha1.SyncTarget) bool { return d.refOf(&t) == ref }); i >= 0 {
		rules := set.For(&d.Targets[i])
		omits = func(o *translate.Object, _ v1alpha1.ObjectName) bool {
			return !takes(&d.Targets[i], translate.Deployments) || rules.OmittedBy(translate.Deployments, o) != ""
		}
	} else if stored := d.assignmentOn(ref); stored != nil {
		side := sides.NewSide(stored, nil)
		omits = func(_ *translate.Object, name v1alpha1.ObjectName) bool { return side.Omits(name) }
	}
	digest := divide.Digest(division)
	for _, o := range deployments {
		name := v1alpha1.ObjectName{GroupResource: translate.Deployments.Ref(), Name: o.GetName()}
		report := v1alpha1.CopyReport{ObjectName: name, Original: o.GetUID(), State: v1alpha1.CopyCurrent, Division: digest, Grown: true}
		if omits(o, name) {
			report.State = v1alpha1.CopyOmitted
		}
		a.Status.Copies = append(a.Status.Copies, report)
	}
	return a
}

// division returns the target's or, if it does not have the namespace, the one that it would have on joining the others.
func (d *Draft) division() (_ *v1alpha1.Division, caveat string) {
	if own := d.assignmentOn(d.Ref); own != nil {
		return own.Spec.Division, ""
	}
	var governor *v1alpha1.Placement
	for i := range d.Placements {
		p := &d.Placements[i]
		if p.Spec.Divide != nil && schedule.Selects(d.Tree, p, d.Namespace) && (governor == nil || p.CreationTimestamp.Before(&governor.CreationTimestamp)) {
			governor = p
		}
	}
	if governor == nil {
		return nil, ""
	}
	i := slices.IndexFunc(d.Assignments, func(a v1alpha1.Assignment) bool { return a.Spec.Division != nil && a.Spec.Withdrawal == nil })
	if i < 0 {
		return nil, fmt.Sprintf("Placement %s divides replicas, and has given the namespace no targets yet, so no share is shown", governor.Name)
	}
	division := d.Assignments[i].Spec.Division.DeepCopy()
	division.Members = append(division.Members, v1alpha1.Member{TargetReference: d.Ref, Weight: weightOf(governor.Spec.Divide, d.Target)})
	slices.SortFunc(division.Members, func(a, b v1alpha1.Member) int {
		return cmp.Or(cmp.Compare(a.Workspace, b.Workspace), cmp.Compare(a.Name, b.Name))
	})
	return division, fmt.Sprintf("target %s does not have the namespace, so its shares are those that it would get on joining the others", d.Ref)
}

func weightOf(divide *v1alpha1.Divide, target *v1alpha1.SyncTarget) int32 {
	for _, w := range divide.Weights {
		if selector, err := metav1.LabelSelectorAsSelector(&w.Selector); err == nil && selector.Matches(labels.Set(target.Labels)) {
			return w.Weight
		}
	}
	return 1
}
