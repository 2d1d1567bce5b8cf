package deletions

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
)

// heldObject is a hub object that has Holdfast's finalizer.
type heldObject struct {
	object client.Object
	// kind is nil for the namespace.
	kind    *translate.Kind
	release func(context.Context) error
	// tombstone is set once the object's deletion is one that its targets should follow.
	tombstone *v1alpha1.Tombstone
	// unneeded is true for an original that is no longer stateful, or whose CRD is being removed.
	unneeded bool
}

// mayGo reports whether the finalizer can be removed. If the object waits for a target, it returns when to look again.
// targets has the SyncTarget of each of the namespace's assignments, or is nil if no target is to be waited for.
func (h heldObject) mayGo(assignments []v1alpha1.Assignment, targets []*v1alpha1.SyncTarget, now time.Time) (bool, time.Time) {
	if h.tombstone == nil {
		return len(assignments) == 0 || h.unneeded, time.Time{}
	}
	var recheck time.Time
	for i, target := range targets {
		if waits, until := retention.Awaited(*h.tombstone, target, &assignments[i], now); waits {
			recheck = requeue.Earlier(requeue.Earlier(recheck, until), now.Add(waitPoll))
		}
	}
	return recheck.IsZero(), recheck
}

// maxOriginalTombstones keeps an Assignment's last place free for the namespace's own tombstone.
const maxOriginalTombstones = v1alpha1.MaxTombstones - 1

func hasTombstone(tombstones []v1alpha1.Tombstone, uid types.UID) bool {
	return slices.ContainsFunc(tombstones, func(t v1alpha1.Tombstone) bool { return t.UID == uid })
}

// wantedTombstones returns an Assignment's tombstones with the new ones, and without those that are
// answered and whose originals have gone. The namespace's own stays, since it ends the Assignment.
// One that finds no room is left out: its original waits just as long, and its copy then becomes an orphan.
func wantedTombstones(a *v1alpha1.Assignment, held []heldObject) []v1alpha1.Tombstone {
	ofNamespace := a.NamespaceTombstone()
	wanted := slices.DeleteFunc(slices.Clone(a.Spec.Tombstones), func(t v1alpha1.Tombstone) bool {
		return (ofNamespace == nil || ofNamespace.UID != t.UID) && a.TombstoneState(t.UID) == v1alpha1.TombstoneDone &&
			!slices.ContainsFunc(held, func(h heldObject) bool { return h.object.GetUID() == t.UID })
	})
	for _, h := range held {
		isNamespace := h.kind == nil
		if h.tombstone != nil && (isNamespace || len(wanted) < maxOriginalTombstones) && !hasTombstone(wanted, h.tombstone.UID) {
			wanted = append(wanted, *h.tombstone)
		}
	}
	return wanted
}

// withPodTombstones adds a tombstone for each deleted Pod that needs one, as far as there is room.
func withPodTombstones(tombstones []v1alpha1.Tombstone, pods []*translate.Object, now time.Time) []v1alpha1.Tombstone {
	wanted := slices.Clone(tombstones)
	for _, pod := range pods {
		if needsTombstone(pod) && len(wanted) < maxOriginalTombstones && !hasTombstone(wanted, pod.GetUID()) {
			// The wait starts now: a Pod's deletionTimestamp is the end of its grace period, and may be far ahead.
			wanted = append(wanted, v1alpha1.Tombstone{
				GroupResource: translate.Pods.Ref(), Name: pod.GetName(), UID: pod.GetUID(), DeletedAt: metav1.NewTime(now), LeaveRunning: translate.Pods.Taken(pod),
				GraceSeconds: translate.GivenGrace(pod), Evicted: translate.Evicted(pod),
			})
		}
	}
	return wanted
}

// needsTombstone reports whether a Pod may have a copy that is to hear of its deletion.
func needsTombstone(pod *translate.Object) bool {
	return originals.Held(pod) && !translate.Detached(pod)
}

// assignmentOf returns the index of the Assignment whose target a Pod is bound to, or -1.
func assignmentOf(pod *translate.Object, assignments []v1alpha1.Assignment) int {
	return slices.IndexFunc(assignments, func(a v1alpha1.Assignment) bool { return translate.NodeName(a.Spec.TargetRef) == translate.NodeOf(pod) })
}
