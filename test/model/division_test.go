package model

import (
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/desired"
	"github.com/holdfast-dev/holdfast/internal/decide/divide"
	"github.com/holdfast-dev/holdfast/internal/decide/sides"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

func (w *world) editPlacement(edit func(*v1alpha1.PlacementSpec)) {
	if p := w.placements[pick(w, "placement", "p", "p", "p", "q")]; p != nil {
		edit(&p.Spec)
	}
}

// divide turns division on, or changes its weights. Now and then it asks for all targets, to have more to divide among.
func (w *world) divide() {
	w.editPlacement(func(spec *v1alpha1.PlacementSpec) {
		spec.Divide = &v1alpha1.Divide{Weights: []v1alpha1.TargetWeight{{Selector: named(w.someTargets()), Weight: pick[int32](w, "weight", 1, 3, 0, 7)}}}
		if pick(w, "on all", false, true) {
			spec.Scheduling = v1alpha1.Scheduling{Type: v1alpha1.SchedulingAll}
		}
	})
}

func (w *world) scale() {
	k := key{pick(w, "namespace", namespaceNames...), pick(w, "workload", workloadNames...)}
	if o, exists := w.originals[k]; exists {
		o.version, o.replicas = o.version+1, pick[int32](w, "replicas", 10, 1, 2, 5, 0)
		w.originals[k] = o
	}
}

// divided tells the judges whether a user asks for a namespace's replicas to be divided.
func (w *world) divided(namespace string) bool {
	return slices.ContainsFunc(sorted(w.placements), func(p *v1alpha1.Placement) bool { return p.Spec.Divide != nil && w.places(p, namespace) })
}

// kind is that of an object which an Override may match.
func (k key) kind() *translate.Kind {
	if k.workload() {
		return translate.Deployments
	}
	return translate.Claims
}

func (k key) objectName() v1alpha1.ObjectName {
	if k.workload() {
		return v1alpha1.ObjectName{GroupResource: translate.Deployments.Ref(), Name: k.name}
	}
	return v1alpha1.ObjectName{Name: k.name}
}

func (k key) object(o original) *translate.Object {
	return &translate.Object{Object: map[string]any{
		"apiVersion": k.kind().GroupVersion().String(), "kind": k.kind().Name,
		"metadata": map[string]any{"namespace": k.namespace, "name": k.name, "uid": string(o.uid)},
		"spec":     map[string]any{"replicas": int64(o.replicas)},
	}}
}

// setting is an Assignment's place among its namespace's targets.
func (r runner) setting(a *v1alpha1.Assignment) divide.Setting {
	s := divide.Setting{Assignment: a, Own: a.Copy, Originals: func(*translate.Kind) []*translate.Object { return nil }}
	if a.Spec.Division != nil {
		var all []*sides.Side
		for _, other := range r.assignmentsOf(a.Spec.Namespace) {
			all = append(all, sides.NewSide(other, r.targets[other.Spec.TargetRef.Name]))
		}
		s.Sides = sides.Of(all)
	}
	return s
}

// shape gives a copy what Overrides and division make of its original, and returns its share, or nil.
func (r runner) shape(a *v1alpha1.Assignment, k key, o original, c *running) (share *divide.Share) {
	replicas, site := o.replicas, ""
	if rules := r.cachedOverrides()[k.namespace].set.For(r.target); k.workload() && (rules != nil || a.Spec.Division != nil) {
		shaped, err := desired.Shape(k.kind(), k.object(o), k.object(original{replicas: c.replicas}), rules, r.setting(a))
		if err != nil {
			r.fail("%v cannot be shaped for %s: %v", k, r.target.Name, err)
		}
		replicas, site = translate.Replicas(shaped.Content), nested.At[string](shaped.Content.Object, "metadata", "annotations", siteAnnotation)
		if shaped.Part != nil {
			share = shaped.Part.Share
		}
	}
	// A user who lowers the total asks for pods to go.
	if replicas < c.ready && o.replicas >= c.total {
		r.judgeShrink(k, c, replicas)
	}
	c.total, c.replicas, c.ready, c.site = o.replicas, replicas, min(c.ready, replicas), site
	if k.workload() {
		c.serves = c.ready > 0
	}
	return share
}

// reportOf tells the namespace's other targets how a workload stands. c and share may be nil.
func reportOf(k key, o original, c *running, share *divide.Share) v1alpha1.CopyReport {
	report := v1alpha1.CopyReport{ObjectName: k.objectName(), Original: o.uid, State: v1alpha1.CopyOmitted}
	if c != nil {
		report.State, report.CopyCounts = v1alpha1.CopyInProgress, v1alpha1.CopyCounts{Wanted: c.replicas, Ready: c.ready, Available: c.ready}
	}
	if share != nil {
		share.Mark(&report, false)
	}
	return report
}

// noteReport replaces what an Assignment says of one workload.
func noteReport(a *v1alpha1.Assignment, report v1alpha1.CopyReport) {
	if last := a.Copy(report.ObjectName); last != nil {
		*last = report
	} else {
		a.Status.Copies = append(a.Status.Copies, report)
	}
}
