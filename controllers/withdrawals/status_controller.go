// Package withdrawals takes from the originals of a namespace that has left its targets the status of copies that no longer run.
package withdrawals

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/withdrawn"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
)

// byLeftovers is the index that finds the SyncTargets which report something left of a hub namespace.
const byLeftovers = "leftovers"

// Reconciler works on one namespace at a time. All that it needs is stored on the hub, so a restart loses nothing.
type Reconciler struct {
	Client         client.Client
	Live           client.Reader
	Workspaces     lookup.Workspaces
	Policy         workspace.HubPolicy
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	// The cache has not started, so this does not wait.
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &v1alpha1.SyncTarget{}, byLeftovers, leftoversOn); err != nil {
		return fmt.Errorf("indexing SyncTargets: %w", err)
	}
	orphansChange := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !equality.Semantic.DeepEqual(e.ObjectOld.(*v1alpha1.SyncTarget).Status.Orphans, e.ObjectNew.(*v1alpha1.SyncTarget).Status.Orphans)
	}}
	return builder.ControllerManagedBy(mgr).Named("withdrawal").For(&corev1.Namespace{}).WithOptions(trigger.OnLeader(2)).
		Watches(&v1alpha1.Assignment{}, trigger.AssignedNamespace, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.SyncTarget{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, target client.Object) (requests []reconcile.Request) {
			for _, namespace := range leftoversOn(target) {
				requests = append(requests, trigger.Request("", namespace))
			}
			return requests
		}), builder.WithPredicates(orphansChange)).
		Complete(r)
}

// leftoversOn returns the hub namespaces that a target's orphans mention.
func leftoversOn(target client.Object) []string {
	orphans := target.(*v1alpha1.SyncTarget).Status.Orphans
	namespaces := slices.Clone(orphans.Namespaces)
	for _, orphan := range orphans.Sample {
		namespaces = append(namespaces, orphan.HubNamespace)
	}
	return namespaces
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	before := &corev1.Namespace{}
	if err := r.Client.Get(ctx, req.NamespacedName, before); err != nil || before.DeletionTimestamp != nil || !r.AwaitOriginals(ctx) {
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	ns := before.DeepCopy()
	if err := r.settle(ctx, ns); err != nil || maps.Equal(before.Annotations, ns.Annotations) {
		return requeue.OnError(err)
	}
	return requeue.OnError(client.IgnoreNotFound(r.Client.Patch(ctx, ns, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))))
}

// settle clears the statuses that are due, and leaves in ns the record that it should have.
func (r *Reconciler) settle(ctx context.Context, ns *corev1.Namespace) error {
	record, recorded := withdrawn.RecordOf(ns)
	reports, err := r.reportsOn(ctx, ns.Name, record)
	if err != nil || (!recorded && len(reports) == 0) {
		return err
	}
	remains := withdrawn.RemainsOf(ns, reports)
	if !recorded && len(remains.Orphans) == 0 {
		return nil
	}
	assignments, err := lookup.LiveAssignments(ctx, r.Live, ns.Name)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(assignments, func(a v1alpha1.Assignment) bool { return a.Spec.Withdrawal == nil }):
		// It is placed again, or its SyncTarget has vanished. In either case its copies run.
		delete(ns.Annotations, v1alpha1.WithdrawnAnnotation)
		return nil
	case len(assignments) > 0:
		return nil
	case !recorded:
		// No withdrawal was seen, as after a restore. These orphans may still be pruned.
		remains.Record.Write(&ns.ObjectMeta)
		return nil
	}
	if err := r.clearAll(ctx, ns.Name, remains); err != nil {
		return err
	}
	if remains.Record.Write(&ns.ObjectMeta); remains.None() {
		delete(ns.Annotations, v1alpha1.WithdrawnAnnotation)
	}
	return nil
}

func (r *Reconciler) reportsOn(ctx context.Context, namespace string, record withdrawn.Record) (map[v1alpha1.TargetReference]withdrawn.Report, error) {
	options := []client.ListOption{client.UnsafeDisableDeepCopy}
	// The index cannot tell a SyncTarget whose orphans have gone from one that has gone itself.
	if len(record.Holding) == 0 {
		options = append(options, client.MatchingFields{byLeftovers: namespace})
	}
	var targets v1alpha1.SyncTargetList
	if err := r.Client.List(ctx, &targets, options...); err != nil || len(targets.Items) == 0 {
		return nil, err
	}
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil {
		return nil, err
	}
	reports := map[v1alpha1.TargetReference]withdrawn.Report{}
	for i := range targets.Items {
		target := &targets.Items[i]
		if w := tree.ByHome(target.Namespace); w != nil {
			reports[v1alpha1.TargetReference{Workspace: w.Spec.Path, Name: target.Name}] = withdrawn.Report{Orphans: target.Status.Orphans, UID: target.UID}
		}
	}
	return reports, nil
}

func (r *Reconciler) clearAll(ctx context.Context, namespace string, remains withdrawn.Remains) error {
	var errs []error
	for _, kind := range r.Originals.Kinds() {
		if kind == translate.ConfigMaps || kind == translate.Secrets {
			continue // They have no status, and are costly to list.
		}
		for _, cached := range r.Originals.List(kind, namespace) {
			if _, stale := withdrawn.Status(kind, cached, r.Policy, time.Now()); stale && !remains.MayRun(kind.Ref(), cached.GetName()) {
				errs = append(errs, r.clear(ctx, kind, namespace, cached.GetName()))
			}
		}
	}
	return errors.Join(errs...)
}

func (r *Reconciler) clear(ctx context.Context, kind *translate.Kind, namespace, name string) error {
	original, err := r.Originals.GetLive(ctx, kind, namespace, name)
	if original == nil || !withdrawn.FromCopy(original) {
		return err
	}
	if status, stale := withdrawn.Status(kind, original, r.Policy, time.Now()); stale {
		_, err = r.Originals.SetStatus(ctx, kind, original, status)
	}
	return client.IgnoreNotFound(err)
}
