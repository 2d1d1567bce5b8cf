package main

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// act is something that a user does to where namespaces run, and undoes after a while.
type act struct {
	trouble trouble
	// moves lists the namespaces that it gives a cause to move.
	moves    []string
	do, undo []userStep
}

// userStep is one write to the hub. It can be repeated.
type userStep func(context.Context, client.Client) error

var acts = []act{
	{"edit of a Placement's targets", []string{"api", "cache"},
		[]userStep{onTargets("api", "north", "west"), onTargets("cache", "west")}, []userStep{onTargets("api"), onTargets("cache")}},
	{"Placement replaced", []string{"blog"},
		[]userStep{create("blog", "second-blog", "north"), remove("blog")}, []userStep{create("blog", "blog"), remove("second-blog")}},
	{"Placement with state deleted, and made for another target", nil,
		[]userStep{remove("database"), create("database", "second-database", "west")}, []userStep{remove("second-database"), create("database", "database")}},
	{"Placements swapped", []string{"shop", "checkout", "search"},
		[]userStep{selects("store", "store", "search"), selects("search", "store"), selects("store", "search")},
		[]userStep{selects("store", "store", "search"), selects("search", "search"), selects("store", "store")}},
	{"namespace selector mistyped", nil, []userStep{selects("ingress", "ingerss")}, []userStep{selects("ingress", "ingress")}},
	{"label changed", []string{"checkout"}, []userStep{label("checkout", placementLabel, "search")}, []userStep{label("checkout", placementLabel, "store")}},
	{"workspace changed", []string{"shop"},
		[]userStep{label("shop", v1alpha1.WorkspaceLabel, guest), label("database", v1alpha1.WorkspaceLabel, guest)},
		[]userStep{label("shop", v1alpha1.WorkspaceLabel, home), label("database", v1alpha1.WorkspaceLabel, home)}},
}

func oneOf(key string, values []string) metav1.LabelSelector {
	return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: key, Operator: metav1.LabelSelectorOpIn, Values: values}}}
}

// among selects those targets, or with none all.
func among(targets []string) []metav1.LabelSelector {
	if len(targets) == 0 {
		return nil
	}
	return []metav1.LabelSelector{oneOf(targetLabel, targets)}
}

func edit(name string, change func(*v1alpha1.PlacementSpec)) userStep {
	return func(ctx context.Context, hub client.Client) error {
		p := &v1alpha1.Placement{}
		if err := hub.Get(ctx, client.ObjectKey{Namespace: home, Name: name}, p); err != nil {
			return err
		}
		patch := client.MergeFrom(p.DeepCopy())
		change(&p.Spec)
		return hub.Patch(ctx, p, patch)
	}
}

func onTargets(name string, targets ...string) userStep {
	return edit(name, func(spec *v1alpha1.PlacementSpec) { spec.LocationSelectors = among(targets) })
}

func selects(name string, labels ...string) userStep {
	return edit(name, func(spec *v1alpha1.PlacementSpec) { spec.NamespaceSelector = new(oneOf(placementLabel, labels)) })
}

// create makes a Placement like that of a namespace.
func create(namespace, name string, targets ...string) userStep {
	return func(ctx context.Context, hub client.Client) error {
		p := applicationOf(namespace).placement.object()
		p.Name, p.Spec.LocationSelectors = name, among(targets)
		return client.IgnoreAlreadyExists(hub.Create(ctx, p))
	}
}

func remove(name string) userStep {
	return func(ctx context.Context, hub client.Client) error {
		return client.IgnoreNotFound(hub.Delete(ctx, &v1alpha1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: name}}))
	}
}

func label(namespace, key, value string) userStep {
	return func(ctx context.Context, hub client.Client) error {
		patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:%q}}}`, key, value)
		return hub.Patch(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, client.RawPatch(types.MergePatchType, patch))
	}
}

// perform does an act, and undoes it when the fault is over.
func (s *saboteur) perform(ctx context.Context, f fault) error {
	a := acts[slices.IndexFunc(acts, func(a act) bool { return a.trouble == f.trouble })]
	s.truth.record(func() {
		for _, namespace := range a.moves {
			s.truth.round.askedToMove[namespace] = true
		}
	})
	for i, step := range slices.Concat(a.do, a.undo) {
		if i == len(a.do) {
			pause(ctx, f.length)
		}
		if err := insist(ctx, string(a.trouble), func(ctx context.Context) error { return step(ctx, s.Hub.Client) }); err != nil {
			return err
		}
	}
	return nil
}
