package deletions

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// detachments keeps the copy of an original that is told to stay on the hub from being taken for one whose original is missing. Its
// runner makes it an orphan, but may not reach the target before the original is deleted and the operator has forgotten why.
// So the detachment goes into each Assignment, as a tombstone that leaves the copy running.
type detachments struct {
	mu sync.Mutex
	// unwritten holds, by namespace, the tombstones that are not in its Assignments yet.
	unwritten map[string][]v1alpha1.Tombstone
}

// noteOrphaning takes a stateless original that has gone with the orphan policy. Nothing on the hub says so any more, so that goes into a tombstone too.
func (d *detachments) noteOrphaning(kind *translate.Kind, o *translate.Object) {
	d.add(o.GetNamespace(), v1alpha1.Tombstone{GroupResource: kind.Ref(), Name: o.GetName(), UID: o.GetUID(), DeletedAt: metav1.Now(), OrphanDependents: true})
}

// note reports whether a change detaches an original, or deletes one that is detached.
func (d *detachments) note(kind *translate.Kind, c watchcache.Change) bool {
	o := c.Object()
	if c.Old == nil || !translate.Detached(o) || (c.New != nil && translate.Detached(c.Old)) {
		return false
	}
	d.add(o.GetNamespace(), v1alpha1.Tombstone{GroupResource: kind.Ref(), Name: o.GetName(), UID: o.GetUID(), DeletedAt: metav1.Now(), LeaveRunning: true})
	return true
}

func (d *detachments) add(namespace string, tombstones ...v1alpha1.Tombstone) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.unwritten == nil {
		d.unwritten = map[string][]v1alpha1.Tombstone{}
	}
	d.unwritten[namespace] = append(d.unwritten[namespace], tombstones...)
}

func (d *detachments) take(namespace string) []v1alpha1.Tombstone {
	d.mu.Lock()
	defer d.mu.Unlock()
	taken := d.unwritten[namespace]
	delete(d.unwritten, namespace)
	return taken
}

// writeDetachments adds the new detachments to a namespace's Assignments, and drops those that a user has undone.
func (r *NamespaceReconciler) writeDetachments(ctx context.Context, namespace string, assignments []v1alpha1.Assignment) error {
	added := r.detachments.take(namespace)
	for i := range assignments {
		a := &assignments[i]
		wanted := slices.Clone(a.Spec.Tombstones)
		for _, t := range added {
			if len(wanted) < maxOriginalTombstones && !hasTombstone(wanted, t.UID) {
				wanted = append(wanted, t)
			}
		}
		wanted = slices.DeleteFunc(wanted, func(t v1alpha1.Tombstone) bool { return t.LeaveRunning && r.isAttached(namespace, t) })
		if err := r.setTombstones(ctx, a, wanted); err != nil {
			r.detachments.add(namespace, added...)
			return err
		}
	}
	return nil
}

// isAttached reports whether a tombstone's original is on the hub, and is to be sent.
func (r *NamespaceReconciler) isAttached(namespace string, t v1alpha1.Tombstone) bool {
	return slices.ContainsFunc(r.Originals.Kinds(), func(kind *translate.Kind) bool {
		if kind.Ref() != t.GroupResource {
			return false
		}
		o := r.Originals.Get(kind, namespace, t.Name)
		return o != nil && o.GetUID() == t.UID && o.GetDeletionTimestamp() == nil && !translate.Detached(o)
	})
}
