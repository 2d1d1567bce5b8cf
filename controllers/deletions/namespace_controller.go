// Package deletions holds a deleted namespace or original on the hub until its targets have deleted
// the copies, or the wait has run out. A tombstone in an Assignment tells that target's runner of the deletion.
package deletions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=patch

// waitPoll is how often a deletion that waits looks for what no event announces: a removal, or its target's change of state.
const waitPoll = 2 * time.Second

// NamespaceReconciler is the one place that removes the finalizer from a placed namespace and
// from its stateful originals, so that their targets never fight over the finalizer.
//
// A deletion becomes a tombstone in each of the namespace's Assignments at once.
// The hub object goes when every runner has answered it or its wait has run
// out; in the second case the tombstone stays until the runner can.
type NamespaceReconciler struct {
	Client         client.Client
	Live           client.Reader
	Workspaces     lookup.Workspaces
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
	Removal        removal.Detector

	detachments detachments
}

// SetupWithManager adds the reconciler to a manager.
func (r *NamespaceReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).For(&corev1.Namespace{}).WithOptions(trigger.OnLeader(4)).
		Watches(&v1alpha1.Assignment{}, trigger.AssignedNamespace, builder.WithPredicates(predicate.Funcs{UpdateFunc: affectsDeletions})).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if r.detachments.note(kind, c) || (c.Old != nil && translate.Detached(c.Old) && !translate.Detached(c.Object())) {
				return []reconcile.Request{trigger.Request("", c.Object().GetNamespace())}
			}
			if c.New == nil && kind != translate.Pods && !kind.Stateful(c.Old) && !kind.NeverSent(c.Old) && r.Originals.OrphansDependents(c.Old.GetUID(), c.Old) {
				r.detachments.noteOrphaning(kind, c.Old)
				return []reconcile.Request{trigger.Request("", c.Old.GetNamespace())}
			}
			if kind == translate.Pods && c.Old != nil && c.New != nil && originals.Held(c.Old) == originals.Held(c.New) && !translate.Detached(c.New) {
				return nil // A Pod's status changes all the time.
			}
			if (c.Old == nil || !originals.Held(c.Old)) && !originals.Held(c.Object()) {
				return nil
			}
			return []reconcile.Request{trigger.Request("", c.Object().GetNamespace())}
		})).
		Complete(r)
}

// affectsDeletions drops the status updates of an Assignment that has no tombstones.
func affectsDeletions(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*v1alpha1.Assignment), e.ObjectNew.(*v1alpha1.Assignment)
	return before.UID != after.UID || before.Generation != after.Generation || len(after.Spec.Tombstones) > 0
}

// Reconcile implements reconcile.Reconciler.
func (r *NamespaceReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.AwaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	ns := &corev1.Namespace{}
	if err := r.Client.Get(ctx, req.NamespacedName, ns); err != nil {
		r.detachments.take(req.Name)
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	var cached v1alpha1.AssignmentList
	if err := r.Client.List(ctx, &cached, client.MatchingFields{lookup.ByNamespace: ns.Name}); err != nil {
		return requeue.OnError(err)
	}
	assignments := lookup.WithoutPredecessors(ns, cached.Items)
	if len(assignments) > 0 && ns.DeletionTimestamp == nil {
		if err := write.AddFinalizer(ctx, r.Client, ns); err != nil {
			return requeue.OnError(err)
		}
	}
	if err := r.writeDetachments(ctx, ns.Name, assignments); err != nil {
		return requeue.OnError(err)
	}

	held := r.heldObjects(ns)
	if slices.ContainsFunc(held, func(h heldObject) bool { return len(assignments) == 0 || h.tombstone != nil || h.unneeded }) {
		return requeue.At(r.release(ctx, ns, held))
	}
	return requeue.OnError(r.writeTombstones(ctx, assignments, held))
}

// heldObjects returns the namespace, and those of its originals, that have Holdfast's finalizer.
func (r *NamespaceReconciler) heldObjects(ns *corev1.Namespace) []heldObject {
	tombstone := func(resource v1alpha1.GroupResource, o metav1.Object) *v1alpha1.Tombstone {
		if o.GetDeletionTimestamp() == nil {
			return nil
		}
		return &v1alpha1.Tombstone{GroupResource: resource, Name: o.GetName(), UID: o.GetUID(), DeletedAt: *o.GetDeletionTimestamp()}
	}
	var held []heldObject
	if controllerutil.ContainsFinalizer(ns, v1alpha1.SyncFinalizer) {
		held = append(held, heldObject{
			object: ns, tombstone: tombstone(v1alpha1.GroupResource{Resource: "namespaces"}, ns),
			release: func(ctx context.Context) error { return write.RemoveFinalizer(ctx, r.Client, ns) },
		})
	}
	for _, kind := range r.Originals.Kinds() {
		for _, o := range r.Originals.ListHeld(kind, ns.Name) {
			h := heldObject{object: o, kind: kind, unneeded: !kind.NeedsFinalizer(o) || translate.Detached(o), release: func(ctx context.Context) error {
				return client.IgnoreNotFound(r.Originals.Release(ctx, kind, o))
			}}
			// A Pod runs on one target only, so PodReconciler writes its tombstone, into that target's Assignment.
			if !h.unneeded && !translate.HeldByOthers(o) && kind != translate.Pods {
				if h.tombstone = tombstone(kind.Ref(), o); h.tombstone != nil {
					h.tombstone.OrphanDependents = r.Originals.OrphansDependents(o.GetUID(), o)
				}
			}
			held = append(held, h)
		}
	}
	return held
}

// release removes the finalizer from what need not be held any longer. It decides on live reads.
func (r *NamespaceReconciler) release(ctx context.Context, ns *corev1.Namespace, held []heldObject) (time.Time, error) {
	if err := r.exemptRemovedKinds(ctx, ns, held); err != nil {
		return time.Time{}, err
	}
	assignments, err := lookup.LiveAssignments(ctx, r.Live, ns.Name)
	if lookup.IgnoreGone(err) != nil {
		return time.Time{}, err
	}
	assignments = lookup.WithoutPredecessors(ns, assignments)
	targets, err := awaitedTargets(ctx, r.Live, r.Workspaces, r.Removal, ns, assignments)
	if err != nil {
		return time.Time{}, err
	}
	if targets != nil {
		if err := r.writeTombstones(ctx, assignments, held); err != nil {
			return time.Time{}, err
		}
	}

	var wake time.Time
	var errs []error
	for _, h := range held {
		goes, recheck := h.mayGo(assignments, targets, time.Now())
		wake = requeue.Earlier(wake, recheck)
		if goes {
			errs = append(errs, h.release(ctx))
		}
	}
	return wake, errors.Join(errs...)
}

// exemptRemovedKinds takes the tombstone from each deleted original that is going only because its CRD is.
// One that is going because its owner's CRD is gets a tombstone that leaves its copy running.
func (r *NamespaceReconciler) exemptRemovedKinds(ctx context.Context, ns *corev1.Namespace, held []heldObject) error {
	going := map[*translate.Kind]bool{}
	for i := range held {
		h := &held[i]
		if h.kind == nil || h.tombstone == nil {
			continue
		}
		if _, asked := going[h.kind]; !asked {
			var err error
			if going[h.kind], err = r.Removal.KindGoing(ctx, h.kind); err != nil {
				return err
			}
		}
		if going[h.kind] {
			h.tombstone, h.unneeded = nil, true
		} else if ns.DeletionTimestamp == nil {
			var err error
			if h.tombstone.LeaveRunning, err = r.Removal.OwnerKindGoing(ctx, h.object); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeTombstones brings the tombstones of each Assignment up to date.
func (r *NamespaceReconciler) writeTombstones(ctx context.Context, assignments []v1alpha1.Assignment, held []heldObject) error {
	for i := range assignments {
		if err := r.setTombstones(ctx, &assignments[i], wantedTombstones(&assignments[i], held)); err != nil {
			return err
		}
	}
	return nil
}

func (r *NamespaceReconciler) setTombstones(ctx context.Context, a *v1alpha1.Assignment, wanted []v1alpha1.Tombstone) error {
	if equality.Semantic.DeepEqual(wanted, a.Spec.Tombstones) {
		return nil
	}
	a.Spec.Tombstones = wanted
	if err := r.Client.Update(ctx, a); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("writing the tombstones of Assignment %s: %w", a.Name, err)
	}
	return nil
}
