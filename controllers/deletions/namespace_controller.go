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
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=patch

// waitPoll is how often a deletion that waits looks for what no event announces: a removal, or its target's change of state.
const waitPoll = 2 * time.Second

// NamespaceReconciler is the one place that lets go of a placed namespace and of
// its stateful originals, so that their targets never fight over the finalizer.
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
}

// SetupWithManager adds the reconciler to a manager.
func (r *NamespaceReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).For(&corev1.Namespace{}).WithOptions(trigger.OnLeader(4)).
		Watches(&v1alpha1.Assignment{}, trigger.AssignedNamespace, builder.WithPredicates(predicate.Funcs{UpdateFunc: bearsOnDeletions})).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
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

// bearsOnDeletions passes over the status of an Assignment that has no tombstone to answer.
func bearsOnDeletions(e event.UpdateEvent) bool {
	before, after := e.ObjectOld.(*v1alpha1.Assignment), e.ObjectNew.(*v1alpha1.Assignment)
	return before.UID != after.UID || before.Generation != after.Generation || len(after.Spec.Tombstones) > 0
}

// holding is a hub object that has Holdfast's finalizer.
type holding struct {
	object client.Object
	// kind is nil for the namespace.
	kind    *translate.Kind
	release func(context.Context) error
	// tombstone is set once the object's deletion is one that its targets should follow.
	tombstone *v1alpha1.Tombstone
	// needless is true for an original that is no longer stateful, or whose CRD is being removed.
	needless bool
}

// Reconcile implements reconcile.Reconciler.
func (r *NamespaceReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.AwaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	ns := &corev1.Namespace{}
	if err := r.Client.Get(ctx, req.NamespacedName, ns); err != nil {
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

	held := r.holdings(ns)
	if slices.ContainsFunc(held, func(h holding) bool { return len(assignments) == 0 || h.tombstone != nil || h.needless }) {
		return requeue.At(r.letGo(ctx, ns, held))
	}
	return requeue.OnError(r.writeTombstones(ctx, assignments, held))
}

func (r *NamespaceReconciler) holdings(ns *corev1.Namespace) []holding {
	tombstone := func(resource v1alpha1.GroupResource, o metav1.Object) *v1alpha1.Tombstone {
		if o.GetDeletionTimestamp() == nil {
			return nil
		}
		return &v1alpha1.Tombstone{GroupResource: resource, Name: o.GetName(), UID: o.GetUID(), DeletedAt: *o.GetDeletionTimestamp()}
	}
	var held []holding
	if controllerutil.ContainsFinalizer(ns, v1alpha1.SyncFinalizer) {
		held = append(held, holding{
			object: ns, tombstone: tombstone(v1alpha1.GroupResource{Resource: "namespaces"}, ns),
			release: func(ctx context.Context) error { return write.RemoveFinalizer(ctx, r.Client, ns) },
		})
	}
	for _, kind := range r.Originals.Kinds() {
		for _, o := range r.Originals.ListHeld(kind, ns.Name) {
			h := holding{object: o, kind: kind, needless: !kind.NeedsFinalizer(o) || translate.Detached(o), release: func(ctx context.Context) error {
				return client.IgnoreNotFound(r.Originals.Release(ctx, kind, o))
			}}
			// A Pod is one target's alone, and PodReconciler writes its tombstone.
			if !h.needless && !translate.HeldByOthers(o) && kind != translate.Pods {
				h.tombstone = tombstone(kind.Ref(), o)
			}
			held = append(held, h)
		}
	}
	return held
}

// letGo releases, on live reads, what need not be held any longer.
func (r *NamespaceReconciler) letGo(ctx context.Context, ns *corev1.Namespace, held []holding) (time.Time, error) {
	if err := r.excuseRemovedKinds(ctx, held); err != nil {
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
		goes := len(assignments) == 0 || h.needless || h.tombstone != nil
		for i := 0; h.tombstone != nil && i < len(targets); i++ {
			if waits, until := retention.Awaited(*h.tombstone, targets[i], &assignments[i], time.Now()); waits {
				goes, wake = false, requeue.Earlier(requeue.Earlier(wake, until), time.Now().Add(waitPoll))
			}
		}
		if goes {
			errs = append(errs, h.release(ctx))
		}
	}
	return wake, errors.Join(errs...)
}

// excuseRemovedKinds takes the tombstone from each deleted original that is going only because its CRD is.
func (r *NamespaceReconciler) excuseRemovedKinds(ctx context.Context, held []holding) error {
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
			h.tombstone, h.needless = nil, true
		}
	}
	return nil
}

// writeTombstones adds the new tombstones, and drops those that are answered and whose objects have gone.
// One that finds no room is left out: its original waits as long, and its copy then becomes an orphan.
func (r *NamespaceReconciler) writeTombstones(ctx context.Context, assignments []v1alpha1.Assignment, held []holding) error {
	for i := range assignments {
		a := &assignments[i]
		wanted := slices.DeleteFunc(slices.Clone(a.Spec.Tombstones), func(t v1alpha1.Tombstone) bool {
			isNamespace := a.NamespaceTombstone() != nil && a.NamespaceTombstone().UID == t.UID
			return !isNamespace && a.TombstoneState(t.UID) == v1alpha1.TombstoneDone &&
				!slices.ContainsFunc(held, func(h holding) bool { return h.object.GetUID() == t.UID })
		})
		for _, h := range held {
			// The last place is kept for the namespace's own.
			_, isNamespace := h.object.(*corev1.Namespace)
			if h.tombstone != nil && (isNamespace || len(wanted) < v1alpha1.MaxTombstones-1) &&
				!slices.ContainsFunc(wanted, func(t v1alpha1.Tombstone) bool { return t.UID == h.tombstone.UID }) {
				wanted = append(wanted, *h.tombstone)
			}
		}
		if equality.Semantic.DeepEqual(wanted, a.Spec.Tombstones) {
			continue
		}
		a.Spec.Tombstones = wanted
		if err := r.Client.Update(ctx, a); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("writing the tombstones of Assignment %s: %w", a.Name, err)
		}
	}
	return nil
}
