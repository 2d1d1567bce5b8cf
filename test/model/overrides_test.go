package model

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
)

// siteAnnotation is what an Override sets on workloads.
const siteAnnotation = "site"

// variation is an Override as its user means it. On some targets it omits one object, or else gives the workloads a site.
type variation struct {
	targets []string
	omits   string
	edition int
}

// overrides are one namespace's. They are replaced, and never changed.
type overrides struct {
	// meant is what the judges read, by the Overrides' names, and set is what the runners read.
	meant map[string]variation
	set   *override.Set
}

func (v variation) object(name string) v1alpha1.Override {
	rule := v1alpha1.OverrideRule{Match: v1alpha1.OverrideMatch{Name: v.omits}, Omit: true}
	if v.omits == "" {
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"$(target.name)-%d"}}}`, siteAnnotation, v.edition)
		rule = v1alpha1.OverrideRule{Match: v1alpha1.OverrideMatch{Kind: "Deployment"}, Merge: &apiextensionsv1.JSON{Raw: patch}}
	}
	return v1alpha1.Override{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.OverrideSpec{LocationSelectors: []metav1.LabelSelector{named(v.targets)}, Rules: []v1alpha1.OverrideRule{rule}},
	}
}

func (w *world) editOverrides(edit func(map[string]variation)) {
	namespace := pick(w, "namespace", namespaceNames...)
	if ns := w.namespaces[namespace]; ns == nil || ns.DeletionTimestamp != nil {
		return
	}
	meant := map[string]variation{}
	maps.Copy(meant, w.overrides[namespace].meant)
	edit(meant)
	var objects []v1alpha1.Override
	for name, v := range meant {
		objects = append(objects, v.object(name))
	}
	w.overrides[namespace] = overrides{meant, override.Compile(objects)}
}

func (w *world) someTargets() []string {
	return pick(w, "targets", []string{w.anyTarget()}, targetNames[:2], targetNames)
}

func (w *world) omit() {
	v := variation{targets: w.someTargets(), omits: pick(w, "object", "web", "api", statefulName)}
	w.editOverrides(func(meant map[string]variation) { meant["omit"] = v })
}

func (w *world) vary() {
	v := variation{targets: w.someTargets(), edition: w.step}
	w.editOverrides(func(meant map[string]variation) { meant["site"] = v })
}

func (w *world) deleteOverride() {
	name := pick(w, "override", "omit", "omit", "site")
	w.editOverrides(func(meant map[string]variation) { delete(meant, name) })
}

// omitted tells the judges whether a live Override keeps an object off a target.
func (w *world) omitted(k key, target string) bool {
	v := w.overrides[k.namespace].meant["omit"]
	return v.omits == k.name && slices.Contains(v.targets, target)
}

// site tells the judges what a copy's annotation should be.
func (w *world) site(k key, target string) string {
	if v := w.overrides[k.namespace].meant["site"]; k.workload() && slices.Contains(v.targets, target) {
		return fmt.Sprint(target, "-", v.edition)
	}
	return ""
}

// cachedOverrides returns the operator's cache of Overrides.
func (w *world) cachedOverrides() map[string]overrides {
	if w.staleOverrides != nil {
		return w.staleOverrides
	}
	return w.overrides
}

// omits is the runner's answer, from the hub or from its cache.
func (r runner) omits(from map[string]overrides, k key) bool {
	rules := from[k.namespace].set.For(r.target)
	return rules != nil && rules.OmittedBy(k.kind(), k.object(original{})) != ""
}
