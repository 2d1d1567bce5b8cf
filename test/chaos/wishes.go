package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const (
	// wishRate is the share of a writer's turns in which it changes its Overrides or its division.
	wishRate = 0.1
	// siteKey is the key that an Override adds to ConfigMaps.
	siteKey = "site"
	// maxWeight keeps each share within one of its quota, although every target gets a replica before any gets two.
	maxWeight = 3
)

// omittable holds the kinds that an Override omits: one with state, and one without.
var omittable = []*kind{configMaps, statefulSets}

// wish is how a user wants one namespace to differ between targets. Its zero value asks for no difference.
type wish struct {
	// edition is part of the value under siteKey. With 0 there is no such Override.
	edition int
	// omittedOn is the target that is to have none of the omittable kinds, or "".
	omittedOn string
	// heavy is the target that has a weight other than 1. With "", replicas are not divided.
	heavy  string
	weight int32
}

// site returns what a ConfigMap is to have under siteKey on a target.
func (w wish) site(target string) string {
	if w.edition == 0 {
		return ""
	}
	return fmt.Sprintf("%s.%s.%d", target, target, w.edition)
}

func (w wish) omits(k *kind, target string) bool {
	return w.omittedOn == target && slices.Contains(omittable, k)
}

func (w wish) divides(k *kind) bool { return w.heavy != "" && k == deployments }

func (w wish) weightOf(target string) int64 {
	if target == w.heavy {
		return int64(w.weight)
	}
	return 1
}

// wishers returns the changes that a writer can make to its wish.
func (w *writer) wishers() (all []func(context.Context) error) {
	if w.regional {
		all = append(all, w.changeSite)
	}
	if w.omitting {
		all = append(all, w.changeOmit)
	}
	// A hub that keeps its Deployments refuses to divide them.
	if w.divided && w.truth.sent(deployments) {
		all = append(all, w.changeDivision)
	}
	return all
}

// changeWish records a change, and returns the result.
func (w *writer) changeWish(change func(*wish)) (next wish) {
	w.counts.wishes++
	w.truth.record(func() {
		next = w.truth.wishes[w.namespace]
		change(&next)
		w.truth.setWish(w.namespace, next)
	})
	return next
}

// changeSite writes the Override that has variables, and now and then deletes it.
func (w *writer) changeSite(ctx context.Context) error {
	next := w.changeWish(func(next *wish) {
		if next.edition++; next.edition > 1 && w.random.IntN(4) == 0 {
			next.edition = 0
		}
	})
	var spec v1alpha1.OverrideSpec
	if next.edition > 0 {
		patch := fmt.Appendf(nil, `{"data":{%q:"$(target.name).$(target.labels.%s).%d"}}`, siteKey, targetLabel, next.edition)
		spec.Rules = []v1alpha1.OverrideRule{{Match: v1alpha1.OverrideMatch{Kind: configMaps.name}, Merge: &apiextensionsv1.JSON{Raw: patch}}}
	}
	return w.setOverride(ctx, "site", spec)
}

// changeOmit omits on one target, or ends that.
func (w *writer) changeOmit(ctx context.Context) error {
	next := w.changeWish(func(next *wish) {
		if next.omittedOn == "" || w.random.IntN(3) == 0 {
			next.omittedOn = pick(w.random, targetNames)
		} else {
			next.omittedOn = ""
		}
	})
	var spec v1alpha1.OverrideSpec
	if next.omittedOn != "" {
		spec.LocationSelectors = among([]string{next.omittedOn})
		for _, k := range omittable {
			spec.Rules = append(spec.Rules, v1alpha1.OverrideRule{Match: v1alpha1.OverrideMatch{Kind: k.name}, Omit: true})
		}
	}
	err := w.setOverride(ctx, "omit", spec)
	w.truth.record(func() { w.truth.endOmits(w.namespace) })
	return err
}

// setOverride writes an Override, or deletes it if the spec has no rule.
func (w *writer) setOverride(ctx context.Context, name string, spec v1alpha1.OverrideSpec) error {
	return insist(ctx, "writing Override "+w.namespace+"/"+name, func(ctx context.Context) error {
		o := &v1alpha1.Override{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: name}}
		if len(spec.Rules) == 0 {
			return client.IgnoreNotFound(w.hub.Delete(ctx, o))
		}
		_, err := controllerutil.CreateOrUpdate(ctx, w.hub, o, func() error { o.Spec = spec; return nil })
		return err
	})
}

// changeDivision gives the Placement other weights, and now and then has it stop dividing.
func (w *writer) changeDivision(ctx context.Context) error {
	next := w.changeWish(func(next *wish) {
		if next.heavy != "" && w.random.IntN(5) == 0 {
			next.heavy = ""
		} else {
			next.heavy, next.weight = pick(w.random, targetNames), 1+w.random.Int32N(maxWeight)
		}
	})
	var divide *v1alpha1.Divide
	if next.heavy != "" {
		divide = &v1alpha1.Divide{Weights: []v1alpha1.TargetWeight{{Selector: oneOf(targetLabel, []string{next.heavy}), Weight: next.weight}}}
	}
	step := edit(w.placement.name, func(spec *v1alpha1.PlacementSpec) { spec.Divide = divide })
	return insist(ctx, "dividing "+w.namespace, func(ctx context.Context) error { return step(ctx, w.hub) })
}

// site is a namespace on a target.
type site struct{ namespace, target string }

// setWish takes a wish that is about to be written. An earlier omit may be in force until endOmits. The caller holds the lock.
func (t *truth) setWish(namespace string, next wish) {
	t.wishes[namespace] = next
	here := site{namespace, next.omittedOn}
	if next.omittedOn != "" && !slices.ContainsFunc(t.omits[here], func(s span) bool { return s.to.IsZero() }) {
		t.omits[here] = append(t.omits[here], span{from: time.Now()})
	}
}

// endOmits notes that the hub has a namespace's latest wish, and no other. The caller holds the lock.
func (t *truth) endOmits(namespace string) {
	for at, spans := range t.omits {
		if last := &spans[len(spans)-1]; at.namespace == namespace && at.target != t.wishes[namespace].omittedOn && last.to.IsZero() {
			last.to = time.Now()
		}
	}
}

// omitted reports whether an Override kept an original off a target at any time between two moments.
func (t *truth) omitted(o *original, target string, from, to time.Time) bool {
	return slices.Contains(omittable, o.kind) && slices.ContainsFunc(t.omits[site{o.namespace, target}], func(s span) bool { return s.touches(from, to) })
}
