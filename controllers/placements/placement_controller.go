// Package placements carries out the plans of package schedule: it creates, changes and ends Assignments, and writes each Placement's status.
package placements

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/events"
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
	"github.com/holdfast-dev/holdfast/internal/decide/schedule"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups=workload.kcp.io,resources=placements,verbs=get;list;watch
// +kubebuilder:rbac:groups=workload.kcp.io,resources=placements/status,verbs=update
// +kubebuilder:rbac:groups=workload.kcp.io,resources=assignments,verbs=get;list;watch;create;update;delete

// replanPoll is how often a plan is tried again while the cache and the hub disagree, or a removal is under way.
const replanPoll = 2 * time.Second

// Reconciler is the scheduler. Several Placements can share an
// Assignment, so a request is a whole workspace, named by its home namespace.
type Reconciler struct {
	Client         client.Client
	Live           client.Reader
	Workspaces     lookup.Workspaces
	Policy         workspace.HubPolicy
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
	Removal        removal.Detector
	Events         events.EventRecorder
	// WithdrawDelay is how long copies stay after their Placement no longer wants them.
	WithdrawDelay time.Duration
	Rights        *Rights
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	everyHome := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []reconcile.Request { return r.homes(ctx) })
	return builder.ControllerManagedBy(mgr).Named("placement").WithOptions(trigger.OnLeader(4)).
		Watches(&v1alpha1.Placement{}, trigger.OwnNamespace).
		// A namespace that has left a workspace waits there for a Placement of its new one.
		Watches(&v1alpha1.Placement{}, everyHome, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.Assignment{}, trigger.Batched(handler.EnqueueRequestsFromMapFunc(r.homesLeaving)), builder.WithPredicates(servingChanged)).
		Watches(&v1alpha1.Assignment{}, trigger.Batched(handler.EnqueueRequestsFromMapFunc(r.homesSharing)), builder.WithPredicates(trigger.IgnoreCounts)).
		Watches(&v1alpha1.SyncTarget{}, trigger.Batched(everyHome)).
		Watches(&v1alpha1.Workspace{}, everyHome).
		Watches(&v1alpha1.APIExport{}, everyHome).
		Watches(&corev1.Namespace{}, everyHome).
		WatchesRawSource(trigger.Originals(r.Originals, func(ctx context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if originals.IsState(kind, c.Old) != originals.IsState(kind, c.New) {
				return r.homes(ctx)
			}
			if r.Policy.RunsControllers && (kind == translate.Pods || slices.Contains(replicatedKinds, kind)) {
				return r.homesLeftBy(ctx, c.Object().GetNamespace())
			}
			return nil
		})).
		Complete(r)
}

// homes returns a request for every namespace that has a Placement or an Assignment.
func (r *Reconciler) homes(ctx context.Context) []reconcile.Request {
	return homesOf(append(trigger.Every(ctx, r.Client, &v1alpha1.PlacementList{}), trigger.Every(ctx, r.Client, &v1alpha1.AssignmentList{})...))
}

// homesSharing maps an Assignment to its own home, and to any from which its namespace is moving.
func (r *Reconciler) homesSharing(ctx context.Context, o client.Object) []reconcile.Request {
	siblings := trigger.Every(ctx, r.Client, &v1alpha1.AssignmentList{}, client.MatchingFields{lookup.ByNamespace: o.(*v1alpha1.Assignment).Spec.Namespace})
	return homesOf(append(siblings, trigger.Request(o.GetNamespace(), o.GetName())))
}

// servingChanged passes the updates of an Assignment that the serving gate may be waiting for.
var servingChanged = predicate.Funcs{
	CreateFunc: func(event.CreateEvent) bool { return false },
	DeleteFunc: func(event.DeleteEvent) bool { return false },
	UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld.(*v1alpha1.Assignment).Status, e.ObjectNew.(*v1alpha1.Assignment).Status
		return !equality.Semantic.DeepEqual(before.Serving, after.Serving) || !equality.Semantic.DeepEqual(before.Copies, after.Copies)
	},
}

func (r *Reconciler) homesLeaving(ctx context.Context, a client.Object) []reconcile.Request {
	return r.homesLeftBy(ctx, a.(*v1alpha1.Assignment).Spec.Namespace)
}

// homesLeftBy returns the homes in which a namespace has an Assignment with a withdrawal.
func (r *Reconciler) homesLeftBy(ctx context.Context, namespace string) (homes []reconcile.Request) {
	var list v1alpha1.AssignmentList
	if r.Client.List(ctx, &list, client.MatchingFields{lookup.ByNamespace: namespace}, client.UnsafeDisableDeepCopy) != nil {
		return nil // If the cache is not filled yet, the events of its filling start a reconcile anyway.
	}
	for _, a := range list.Items {
		if a.Spec.Withdrawal != nil {
			homes = append(homes, trigger.Request("", a.Namespace))
		}
	}
	return homes
}

func homesOf(objects []reconcile.Request) []reconcile.Request {
	seen := map[string]bool{}
	var homes []reconcile.Request
	for _, o := range objects {
		if !seen[o.Namespace] {
			seen[o.Namespace] = true
			homes = append(homes, trigger.Request("", o.Namespace))
		}
	}
	return homes
}

// Reconcile plans from the cache, which is enough to report. To change an
// Assignment it plans again from live reads: a Placement or a namespace that is
// absent from a cache must not start a withdrawal, and still less commit one.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	if !r.AwaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	in, plan, err := r.plan(ctx, r.Client, r.cachedWorkloads, req.Name)
	if err == nil && plan.ChangesAssignments() {
		in, plan, err = r.plan(ctx, r.Live, r.liveWorkloads, req.Name)
		plan.Wake = requeue.Earlier(plan.Wake, time.Now().Add(replanPoll))
		if removing, removalErr := r.Removal.UnderWay(ctx, req.Name); removing || removalErr != nil {
			return requeue.At(plan.Wake, removalErr)
		}
	}
	if err != nil {
		return requeue.OnError(err)
	}
	return requeue.At(plan.Wake, r.apply(ctx, in, plan))
}

// plan reads what bears on the workspace whose home is given, and schedules it. It writes nothing.
func (r *Reconciler) plan(ctx context.Context, from client.Reader, read readWorkloads, home string) (schedule.Input, schedule.Output, error) {
	var (
		placements  v1alpha1.PlacementList
		namespaces  corev1.NamespaceList
		targets     v1alpha1.SyncTargetList
		exports     v1alpha1.APIExportList
		assignments v1alpha1.AssignmentList
	)
	tree, err := r.Workspaces.Tree(ctx, from)
	// Assignments are read first. One that changes after that fails the plan's
	// precondition, and a Placement or target made before it cannot be missed.
	for _, list := range []client.ObjectList{&assignments, &namespaces, &targets, &exports, &placements} {
		err = errors.Join(err, from.List(ctx, list, client.UnsafeDisableDeepCopy))
	}
	if err != nil {
		return schedule.Input{}, schedule.Output{}, fmt.Errorf("reading what to schedule: %w", err)
	}
	workloads := &workloadMemo{read: read, known: map[string]schedule.Workloads{}}
	in := schedule.Input{
		Now: time.Now(), WithdrawDelay: r.WithdrawDelay, Tree: tree, Workspace: tree.ByHome(home),
		Placements: placements.Items, Namespaces: namespaces.Items, Targets: targets.Items, Exports: exports.Items,
		Assignments: assignments.Items, HasStatefulOriginal: r.Originals.HasStateful,
		HasOriginal: func(namespace string, resource v1alpha1.GroupResource) bool {
			staysOnHub := r.Policy.RunsControllers && translate.StaysOnClusterHub(resource)
			return !staysOnHub && r.Originals.Has(namespace, resource)
		},
		Workloads: func(namespace string) schedule.Workloads { return workloads.get(ctx, namespace) },
	}
	own := slices.DeleteFunc(slices.Clone(in.Placements), func(p v1alpha1.Placement) bool { return p.Namespace != home })
	if in.Workspace == nil && len(own) == 0 {
		// A Workspace can be deleted right after its last Placement, whose withdrawals must still run their course.
		in.Workspace = &v1alpha1.Workspace{Spec: v1alpha1.WorkspaceSpec{Namespace: home}}
	}
	if in.Workspace != nil {
		var recheck time.Time
		if in.Revoked, recheck, err = r.Rights.revoked(ctx, tree, own); err != nil {
			return in, schedule.Output{}, err
		}
		plan := schedule.Plan(in)
		plan.Wake = requeue.Earlier(plan.Wake, recheck)
		return in, plan, workloads.err
	}
	var notInWorkspace schedule.Output
	for i := range own {
		p := own[i].DeepCopy()
		conditions.SetReady(&p.Status.Conditions, p.Generation, v1alpha1.ReasonWorkspaceNotFound, lookup.NotAHome(home))
		p.Status.ObservedGeneration = p.Generation
		notInWorkspace.Placements = append(notInWorkspace.Placements, *p)
	}
	return in, notInWorkspace, nil
}
