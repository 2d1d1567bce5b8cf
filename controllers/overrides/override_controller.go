// Package overrides writes the status of Overrides. The runners apply them.
package overrides

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/recorder"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/internal/write"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/sides"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=overrides,verbs=get;list;watch
// +kubebuilder:rbac:groups=workload.kcp.io,resources=overrides/status,verbs=update

// recountDelay bounds how often objects that come and go, as Pods do, have a status written.
const recountDelay = 2 * time.Second

// Reconciler works on one namespace at a time.
type Reconciler struct {
	Client         client.Client
	Workspaces     lookup.Workspaces
	Policy         workspace.HubPolicy
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
	Events         recorder.EventRecorder

	// censuses has a *census for each namespace that has Overrides. Events elsewhere are dropped.
	censuses sync.Map
}

var heartbeatChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	return e.ObjectOld.(*v1alpha1.SyncTarget).HeartbeatState() != e.ObjectNew.(*v1alpha1.SyncTarget).HeartbeatState()
}}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	recount := &trigger.Signal{Delay: recountDelay}
	assignmentMatters := predicate.And(
		predicate.NewPredicateFuncs(func(o client.Object) bool {
			_, has := r.censuses.Load(o.(*v1alpha1.Assignment).Spec.Namespace)
			return has
		}),
		predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld.(*v1alpha1.Assignment), e.ObjectNew.(*v1alpha1.Assignment)
			return before.Ending() != after.Ending() || !slices.Equal(before.Status.Failures, after.Status.Failures) || !slices.Equal(before.Status.Overrides, after.Status.Overrides)
		}})
	everywhere := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) (requests []reconcile.Request) {
		for namespace := range r.censuses.Range {
			requests = append(requests, trigger.Request("", namespace.(string)))
		}
		return requests
	})
	return builder.ControllerManagedBy(mgr).Named("override").WithOptions(trigger.OnLeader(2)).
		// A change of status counts too: a reconcile that read the one before it may have found nothing to write.
		Watches(&v1alpha1.Override{}, trigger.OwnNamespace).
		Watches(&v1alpha1.Assignment{}, trigger.Batched(trigger.AssignedNamespace), builder.WithPredicates(assignmentMatters)).
		Watches(&v1alpha1.SyncTarget{}, trigger.Batched(everywhere), builder.WithPredicates(predicate.Or(predicate.LabelChangedPredicate{}, heartbeatChanged))).
		WatchesRawSource(recount).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, change watchcache.Change) []reconcile.Request {
			namespace := change.Object().GetNamespace()
			if c, has := r.censuses.Load(namespace); has && c.(*census).note(kind, change) {
				recount.Send(client.ObjectKey{Name: namespace})
			}
			return nil
		})).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var list v1alpha1.OverrideList
	if err := r.Client.List(ctx, &list, client.InNamespace(req.Name), client.UnsafeDisableDeepCopy); err != nil || !r.AwaitOriginals(ctx) {
		return requeue.OnError(err)
	}
	if len(list.Items) == 0 {
		r.censuses.Delete(req.Name)
		return reconcile.Result{}, nil
	}
	findings, err := r.observe(ctx, req.Name, list.Items)
	if err != nil {
		return requeue.OnError(err)
	}
	var errs []error
	for i := range list.Items {
		errs = append(errs, r.report(ctx, &list.Items[i], findings))
	}
	return requeue.OnError(errors.Join(errs...))
}

func (r *Reconciler) observe(ctx context.Context, namespace string, overrides []v1alpha1.Override) (override.Findings, error) {
	// The census is stored before anything is read, so that no later change is dropped.
	stored, _ := r.censuses.LoadOrStore(namespace, &census{changed: sets.New[objectKey]()})
	c := stored.(*census)
	c.update(r.Originals, namespace, overrides, slices.DeleteFunc(slices.Clone(r.Originals.Kinds()), func(k *translate.Kind) bool {
		return r.Policy.RunsControllers && translate.StaysOnClusterHub(k.Ref())
	}))
	findings := override.Findings{
		Set: c.set, Objects: slices.Collect(maps.Values(c.matches)), Failures: map[string]override.Failure{}, Refusals: map[string]override.Refusal{},
	}

	var assignments v1alpha1.AssignmentList
	if err := r.Client.List(ctx, &assignments, client.MatchingFields{lookup.ByNamespace: namespace}, client.UnsafeDisableDeepCopy); err != nil {
		return findings, fmt.Errorf("listing the Assignments of %s: %w", namespace, err)
	}
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil {
		return findings, err
	}
	// In order, so that the same failure is named each time.
	slices.SortFunc(assignments.Items, func(a, b v1alpha1.Assignment) int { return cmp.Compare(a.Name, b.Name) })
	for i := range assignments.Items {
		a := &assignments.Items[i]
		target, err := lookup.TargetOf(ctx, r.Client, tree, a)
		if err != nil {
			return findings, err
		}
		if target != nil && !a.Ending() {
			findings.Targets = append(findings.Targets, target)
			r.addFailures(findings.Failures, c, a, target)
			addRefusals(findings.Refusals, c, a, target)
			if side := (sides.Side{Assignment: a, Target: target}); !side.Lost() {
				findings.Answering = append(findings.Answering, a)
			}
		}
	}
	return findings, nil
}

// addFailures adds an Assignment's failures, for the Overrides that have none yet. It tries each again: an Override
// that has just been mended must not be Stalled until the runner has caught up, or a tool that waits for it would give up.
func (r *Reconciler) addFailures(failures map[string]override.Failure, c *census, a *v1alpha1.Assignment, target *v1alpha1.SyncTarget) {
	for _, f := range a.Status.Failures {
		kind := c.kindOf(f.GroupResource)
		if _, known := failures[override.NameIn(f.Message)]; known || f.Reason != v1alpha1.FailureOverride || kind == nil {
			continue
		}
		rules := c.set.For(target)
		original := r.Originals.Get(kind, a.Spec.Namespace, f.Name)
		if original == nil || rules.OmittedBy(kind, original) != "" {
			continue
		}
		_, err := rules.Apply(kind, original)
		if failed, fails := errors.AsType[*override.Error](err); fails {
			failures[failed.Override] = override.Failure{Object: kind.Name + " " + f.Name, Target: target.Name, Err: failed}
		}
	}
}

// addRefusals adds an Assignment's failures to the Overrides that select its target and match the object, and have none yet.
func addRefusals(refusals map[string]override.Refusal, c *census, a *v1alpha1.Assignment, target *v1alpha1.SyncTarget) {
	for _, f := range a.Status.Failures {
		kind := c.kindOf(f.GroupResource)
		for _, m := range c.matches[objectKey{kind, f.Name}] {
			if _, known := refusals[m.Override]; !known && c.set.Selects(m.Override, target) {
				refusals[m.Override] = override.Refusal{Object: kind.Name + " " + f.Name, Target: target.Name, Message: f.Message}
			}
		}
	}
}

// report writes an Override's status, and warns once for each spec and cause that matches nothing.
func (r *Reconciler) report(ctx context.Context, before *v1alpha1.Override, findings override.Findings) error {
	o := before.DeepCopy()
	findings.SetStatus(o)
	matched, was := *meta.FindStatusCondition(o.Status.Conditions, v1alpha1.ConditionMatched), meta.FindStatusCondition(before.Status.Conditions, v1alpha1.ConditionMatched)
	if err := write.Status(ctx, r.Client, before, o); err != nil {
		return err
	}
	if matched.Status == metav1.ConditionFalse && (was == nil || was.Reason != matched.Reason || was.ObservedGeneration != matched.ObservedGeneration) {
		r.Events.Eventf(o, nil, corev1.EventTypeWarning, matched.Reason, "Match", "%s", matched.Message)
	}
	return nil
}
