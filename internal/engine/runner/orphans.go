package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// maxLocators is the length of v1alpha1.Orphans.Namespaces at most.
const maxLocators = 1000

// orphanage indexes the cached copies that are marked as orphans.
type orphanage struct {
	mu     sync.Mutex
	marked map[*translate.Kind]map[types.UID]*translate.Object
}

// note follows a copy's change, and reports whether the set of orphans changed.
func (o *orphanage) note(kind *translate.Kind, c watchcache.Change) bool {
	was, is := c.Old != nil && translate.OrphanReason(c.Old) != "", c.New != nil && translate.OrphanReason(c.New) != ""
	if !was && !is {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.marked[kind] == nil {
		o.marked[kind] = map[types.UID]*translate.Object{}
	}
	if was {
		delete(o.marked[kind], c.Old.GetUID())
	}
	if is {
		o.marked[kind][c.New.GetUID()] = c.New
	}
	return was != is || c.Old.GetUID() != c.New.GetUID()
}

func (o *orphanage) forget(kind *translate.Kind) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.marked, kind)
}

// listOrphans returns the orphans as the SyncTarget's status shows them.
func (r *Runner) listOrphans() v1alpha1.Orphans {
	var all []v1alpha1.Orphan
	r.orphans.mu.Lock()
	for kind, marked := range r.orphans.marked {
		for _, o := range marked {
			_, located := r.surroundings.hubNamespace(o.GetNamespace())
			if _, ours := r.conn.Owner.OriginOf(o); ours && located && o.GetDeletionTimestamp() == nil {
				reason := translate.OrphanReason(o)
				all = append(all, v1alpha1.Orphan{
					GroupResource: kind.Ref(), Namespace: o.GetNamespace(), Name: o.GetName(), UID: o.GetUID(),
					Reason: reason[:min(len(reason), 64)],
				})
			}
		}
	}
	r.orphans.mu.Unlock()
	slices.SortFunc(all, func(a, b v1alpha1.Orphan) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Name, b.Name))
	})

	var unassigned []string
	for namespace := range r.surroundings.located() {
		if r.binding(namespace) == nil {
			unassigned = append(unassigned, namespace)
		}
	}
	slices.Sort(unassigned)
	return v1alpha1.Orphans{
		Count:      int32(len(all)),
		Sample:     all[:min(len(all), v1alpha1.MaxOrphanSample)],
		Namespaces: unassigned[:min(len(unassigned), maxLocators)],
	}
}

// mark makes a copy an orphan, or with no reason, ends that.
func (r *Runner) mark(ctx context.Context, kind *translate.Kind, o *translate.Object, reason retention.Reason) (*translate.Object, error) {
	if r.Target().Spec.Paused {
		return nil, errPaused
	}
	value := &reason
	if reason == "" {
		value = nil
	}
	type metadata struct {
		UID         types.UID                    `json:"uid"`
		Annotations map[string]*retention.Reason `json:"annotations"`
	}
	patch, err := json.Marshal(map[string]metadata{"metadata": {o.GetUID(), map[string]*retention.Reason{v1alpha1.OrphanAnnotation: value}}})
	if err != nil {
		return nil, err
	}
	marked, err := r.cluster.dynamic.Resource(kind.GroupVersionResource).Namespace(o.GetNamespace()).
		Patch(ctx, o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: translate.FieldManager})
	switch {
	case apierrors.IsNotFound(err):
		return nil, errAgain
	case err != nil:
		return nil, fmt.Errorf("marking %s: %w", describeObject(o), err)
	case reason == "":
		r.source.Events.Eventf(r.Target(), o, corev1.EventTypeNormal, "Adopted", "Adopt", "%s has its original again.", describeObject(o))
	default:
		r.source.Events.Eventf(r.Target(), o, corev1.EventTypeWarning, "Orphaned", "Orphan",
			"%s is left running as an orphan: %s.", describeObject(o), reason)
	}
	return marked, nil
}

// abandon marks the copies of a namespace that has no Assignment on this target.
func (r *Runner) abandon(ctx context.Context, namespace string, ns *translate.Object) error {
	unmarked := map[*translate.Object]*translate.Kind{}
	for _, l := range r.allLanes() {
		for _, o := range l.copies.List(ns.GetName()) {
			if _, ours := r.conn.Owner.OriginOf(o); ours && translate.OrphanReason(o) == "" && o.GetDeletionTimestamp() == nil {
				unmarked[o] = l.kind
			}
		}
	}
	if len(unmarked) == 0 {
		return nil
	}
	assignments, err := lookup.LiveAssignments(ctx, r.source.Live, namespace)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(assignments, func(a v1alpha1.Assignment) bool { return a.Spec.TargetRef == r.ref }) {
		return errAgain
	}
	// The deletion of a home namespace, which must touch no target, takes its Assignments too.
	homes, err := r.homesOf(ctx, namespace)
	if err != nil {
		return err
	}
	target, hub, err := r.hubState(ctx, homes...)
	verdict := retention.Decide(retention.Facts{Hub: hub, Original: retention.OriginalUnassigned})
	if verdict.Action() != retention.Orphan || target.DeletionTimestamp != nil {
		return cmp.Or(err, errAgain)
	}
	var errs []error
	for o, kind := range unmarked {
		_, err := r.mark(ctx, kind, o, verdict.Reason())
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// homesOf returns the home of the workspace that a hub namespace belongs to, or is the home of.
func (r *Runner) homesOf(ctx context.Context, namespace string) ([]string, error) {
	tree, err := r.source.Workspaces.Tree(ctx, r.source.Cache)
	if err != nil {
		return nil, err
	}
	if tree.ByHome(namespace) != nil {
		return []string{namespace}, nil
	}
	var ns corev1.Namespace
	if err := r.source.Cache.Get(ctx, types.NamespacedName{Name: namespace}, &ns); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if w := tree.Of(&ns); w != nil {
		return []string{w.Spec.Namespace}, nil
	}
	return nil, nil
}
