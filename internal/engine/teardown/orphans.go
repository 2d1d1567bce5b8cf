package teardown

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// maxLocators is the length of v1alpha1.Orphans.Namespaces at most.
const maxLocators = 1000

// Orphans keeps an index of the copies that are marked as orphans, and marks those whose namespace has no Assignment.
type Orphans struct {
	Hub       *Hub
	Target    *target.Target
	Writer    *target.Writer
	Inventory *inventory.Inventory
	// Assigned reports whether the runner has an Assignment for a hub namespace.
	Assigned func(namespace string) bool

	mu     sync.Mutex
	marked map[*translate.Kind]map[types.UID]*translate.Object
}

// Note follows a copy's change, and reports whether the set of orphans changed.
func (o *Orphans) Note(kind *translate.Kind, c watchcache.Change) bool {
	was, is := c.Old != nil && translate.OrphanReason(c.Old) != "", c.New != nil && translate.OrphanReason(c.New) != ""
	if !was && !is {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.marked == nil {
		o.marked = map[*translate.Kind]map[types.UID]*translate.Object{}
	}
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

// Forget drops the orphans of a kind that is no longer synced.
func (o *Orphans) Forget(kind *translate.Kind) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.marked, kind)
}

// List returns the orphans as the SyncTarget's status shows them.
func (o *Orphans) List() v1alpha1.Orphans {
	all := o.all()
	slices.SortFunc(all, func(a, b v1alpha1.Orphan) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Name, b.Name))
	})
	var unassigned []string
	for _, namespace := range o.Inventory.Located() {
		if !o.Assigned(namespace) {
			unassigned = append(unassigned, namespace)
		}
	}
	return v1alpha1.Orphans{
		Count:      int32(len(all)),
		Sample:     all[:min(len(all), v1alpha1.MaxOrphanSample)],
		Namespaces: unassigned[:min(len(unassigned), maxLocators)],
	}
}

func (o *Orphans) all() []v1alpha1.Orphan {
	o.mu.Lock()
	defer o.mu.Unlock()
	var all []v1alpha1.Orphan
	for kind, marked := range o.marked {
		for _, orphan := range marked {
			_, located := o.Inventory.HubNamespace(orphan.GetNamespace())
			if _, ours := o.Target.Owner.OriginOf(orphan); ours && located && orphan.GetDeletionTimestamp() == nil {
				reason := translate.OrphanReason(orphan)
				all = append(all, v1alpha1.Orphan{
					GroupResource: kind.Ref(), Namespace: orphan.GetNamespace(), Name: orphan.GetName(), UID: orphan.GetUID(),
					Reason: reason[:min(len(reason), 64)],
				})
			}
		}
	}
	return all
}

// Abandon marks the copies of a hub namespace as orphans, if a live read confirms that it has no Assignment on this target.
func (o *Orphans) Abandon(ctx context.Context, namespace string) error {
	unmarked := o.unmarkedIn(namespace)
	if len(unmarked) == 0 {
		return nil
	}
	assignments, err := lookup.LiveAssignments(ctx, o.Hub.Live, namespace)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(assignments, func(a v1alpha1.Assignment) bool { return a.Spec.TargetRef == o.Target.Ref }) {
		return queue.ErrAgain
	}
	// The deletion of a home namespace, which must touch no target, takes its Assignments too.
	homes, err := o.Hub.homesOf(ctx, namespace)
	if err != nil {
		return err
	}
	syncTarget, state, err := o.Hub.state(ctx, homes...)
	var errs []error
	for abandoned, kind := range unmarked {
		verdict := retention.Decide(retention.Facts{UID: abandoned.GetUID(), Hub: state, Original: retention.OriginalUnassigned})
		if verdict.Action() != retention.Orphan || syncTarget.DeletionTimestamp != nil {
			return cmp.Or(err, queue.ErrAgain)
		}
		_, err := o.Writer.MarkOrphan(ctx, kind, abandoned, verdict.Reason())
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// unmarkedIn returns the cached copies of a hub namespace that are neither orphans nor terminating.
func (o *Orphans) unmarkedIn(namespace string) map[*translate.Object]*translate.Kind {
	ns := o.Inventory.Locate(namespace)
	if ns == nil {
		return nil
	}
	unmarked := map[*translate.Object]*translate.Kind{}
	for _, c := range o.Inventory.All() {
		for _, found := range c.List(ns.GetName()) {
			if _, ours := o.Target.Owner.OriginOf(found); ours && translate.OrphanReason(found) == "" && found.GetDeletionTimestamp() == nil {
				unmarked[found] = c.Kind
			}
		}
	}
	return unmarked
}
