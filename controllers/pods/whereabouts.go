package pods

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// perNamespace builds a controller whose requests are namespaces. It is woken by every change that bears on
// where their Pods should run, except the passing of time and the targets' health, for which it must poll.
func perNamespace(mgr manager.Manager, store *originals.Store, name string) *builder.Builder {
	return builder.ControllerManagedBy(mgr).Named(name).For(&corev1.Namespace{}).WithOptions(trigger.OnLeader(4)).
		Watches(&v1alpha1.Assignment{}, trigger.AssignedNamespace, builder.WithPredicates(trigger.IgnoreCounts)).
		WatchesRawSource(trigger.Originals(store, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if kind != translate.Pods || !changesFate(c) {
				return nil
			}
			return []reconcile.Request{trigger.Request("", c.New.GetNamespace())}
		}))
}

// changesFate reports whether a change of a Pod could change what is to be done with it. Most changes are to its status, and cannot.
func changesFate(c watchcache.Change) bool {
	if c.New == nil {
		return false
	}
	pod, unfinished := schedule.PodOf(c.New)
	switch {
	case !unfinished || pod.OnHub():
		return false
	case c.Old == nil:
		return true
	case pod.Node == "" && !pod.Diverted:
		return false
	}
	was, _ := schedule.PodOf(c.Old)
	return was.UID != pod.UID || was.Node != pod.Node || was.Controller != pod.Controller
}

// whereabouts reads which targets a namespace is on. It returns nil for a namespace that is gone or going, whose Pods go with it.
func whereabouts(ctx context.Context, workspaces lookup.Workspaces, from client.Reader, namespace string) (*schedule.Whereabouts, error) {
	var ns corev1.Namespace
	if err := from.Get(ctx, client.ObjectKey{Name: namespace}, &ns); err != nil || ns.DeletionTimestamp != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var list v1alpha1.AssignmentList
	tree, err := workspaces.Tree(ctx, from)
	if err = errors.Join(err, from.List(ctx, &list, client.MatchingFields{lookup.ByNamespace: namespace})); err != nil {
		return nil, fmt.Errorf("reading where namespace %s is placed: %w", namespace, err)
	}
	w := &schedule.Whereabouts{
		Labelled:    metav1.HasLabel(ns.ObjectMeta, v1alpha1.WorkspaceLabel) && !tree.Reserved(namespace),
		Assignments: lookup.WithoutPredecessors(&ns, list.Items),
		Targets:     map[v1alpha1.TargetReference]*v1alpha1.SyncTarget{},
	}
	for i := range w.Assignments {
		a := &w.Assignments[i]
		if w.Targets[a.Spec.TargetRef], err = lookup.TargetOf(ctx, from, tree, a); err != nil {
			return nil, fmt.Errorf("reading SyncTarget %s: %w", a.Spec.TargetRef, err)
		}
	}
	return w, nil
}
