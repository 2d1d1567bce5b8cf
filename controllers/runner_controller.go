package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/gateway"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// runnerReconciler keeps one runner for each SyncTarget that this replica owns, and writes what it reports.
type runnerReconciler struct {
	hub
	runners *runner.Pool
	agents  *gateway.Gateway
	schemas *schemaLibrary
	balance balance
	started time.Time
	// tying spares two SyncTargets of this replica from racing for one cluster.
	tying sync.Mutex
}

func (r *runnerReconciler) setup(mgr manager.Manager, reports *signal) error {
	r.started = time.Now()
	return builder.ControllerManagedBy(mgr).Named("runner").For(&v1alpha1.SyncTarget{}).WithOptions(everyReplica(8)).
		Watches(&v1alpha1.Workspace{}, r.wakeAll(&v1alpha1.SyncTargetList{})).
		Watches(&v1alpha1.APIExport{}, r.wakeAll(&v1alpha1.SyncTargetList{})).
		WatchesMetadata(&apiextensionsv1.CustomResourceDefinition{}, r.wakeAll(&v1alpha1.SyncTargetList{})).
		WatchesRawSource(r.onOriginals(r.usersOfSecret)).
		WatchesRawSource(reports).
		WatchesRawSource(source.Func(func(ctx context.Context, queue requestQueue) error {
			r.Replica.OnChange(func() {
				for _, request := range r.every(ctx, &v1alpha1.SyncTargetList{}) {
					queue.Add(request)
				}
			})
			return nil
		})).
		Complete(r)
}

func (r *runnerReconciler) usersOfSecret(ctx context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
	var targets v1alpha1.SyncTargetList
	if kind != translate.Secrets || r.List(ctx, &targets, client.InNamespace(c.Object().GetNamespace()), client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	var requests []reconcile.Request
	for i := range targets.Items {
		t := &targets.Items[i]
		if ref := t.Spec.Connection.KubeconfigSecretRef; ref != nil && ref.Name == c.Object().GetName() {
			requests = append(requests, named(t.Namespace, t.Name))
		}
	}
	return requests
}

func (r *runnerReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	// A runner that did not know all its kinds would take the others' copies for someone else's.
	if !r.awaitOriginals(ctx) {
		return reconcile.Result{}, nil
	}
	before := &v1alpha1.SyncTarget{}
	if err := r.Get(ctx, req.NamespacedName, before); err != nil {
		if apierrors.IsNotFound(err) {
			r.runners.Stop(req.NamespacedName)
		}
		return result(time.Time{}, client.IgnoreNotFound(err))
	}
	if mine, wake, err := r.own(ctx, before); !mine {
		return result(wake, err)
	}
	if err := r.untie(ctx, before); err != nil {
		return result(time.Time{}, err)
	}
	seen, err := r.run(ctx, before)
	if err != nil {
		return result(time.Time{}, err)
	}

	if before.Status.ClusterID == "" && seen.Answered != "" && seen.Answered != r.ClusterID {
		before = before.DeepCopy() // The runner has the other.
		if err := r.tie(ctx, before, &seen); err != nil {
			return result(time.Time{}, err)
		}
	}
	target := before.DeepCopy()
	writeInClusterConfig(target, r.Tokens.Address)
	wake := seen.write(target, time.Now())
	if err := r.updateStatus(ctx, before, target); err != nil {
		return result(time.Time{}, err)
	}
	r.announce(before, target)
	return result(wake, nil)
}

// run makes sure that the target has the runner that its spec asks for.
func (r *runnerReconciler) run(ctx context.Context, target *v1alpha1.SyncTarget) (targetObservation, error) {
	tree, err := r.Workspaces.Tree(ctx, r.Client)
	if err != nil {
		return targetObservation{}, err
	}
	seen := targetObservation{}
	if seen.exports, err = r.resolveExports(ctx, tree, target); err != nil {
		return seen, err
	}
	secret, err := r.kubeconfigSecret(ctx, target)
	if err != nil {
		return seen, err
	} else if secret != nil {
		seen.secretVersion = secret.ResourceVersion
	}
	conn, problem := r.connection(tree, target, secret)

	settings := runner.Settings{Target: target, Exported: seen.exports.resources, Kinds: r.kinds(target, seen.exports), Credentials: credentialsOf(target)}
	running, err := r.runners.Ensure(ctx, conn, settings)
	if errors.Is(err, runner.ErrBadConfig) {
		conn.Config, problem = nil, runner.Problem{Reason: v1alpha1.ReasonInvalidKubeconfig, Message: fmt.Sprintf("Correct the Secret: %v.", err)}
		conn.Revision = ""
		running, err = r.runners.Ensure(ctx, conn, settings)
	}
	if err != nil {
		return seen, fmt.Errorf("starting the runner: %w", err)
	}
	seen.TargetReport = running.Report()
	if problem.Reason != "" {
		seen.Problem = problem
	}
	seen.resources, err = r.judge(ctx, target, seen.exports, seen.APIs)
	return seen, err
}

// tie records the cluster that answered, unless another SyncTarget of the workspace has it.
func (r *runnerReconciler) tie(ctx context.Context, target *v1alpha1.SyncTarget, seen *targetObservation) error {
	r.tying.Lock()
	defer r.tying.Unlock()
	for _, from := range []client.Reader{r.Client, r.Live} {
		if taken, err := clusterTaken(ctx, from, target, seen); taken || err != nil {
			return err
		}
	}
	target.Status.ClusterID = seen.Answered
	return client.IgnoreNotFound(r.Status().Update(ctx, target))
}

// untie frees the younger of two SyncTargets that two replicas have tied to one cluster at the same moment.
func (r *runnerReconciler) untie(ctx context.Context, target *v1alpha1.SyncTarget) error {
	if target.Status.ClusterID == "" {
		return nil
	}
	var tied v1alpha1.SyncTargetList
	ofCluster := client.MatchingFields{lookup.ByCluster: string(target.Status.ClusterID)}
	if err := r.List(ctx, &tied, client.InNamespace(target.Namespace), ofCluster, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing SyncTargets: %w", err)
	}
	if !slices.ContainsFunc(tied.Items, func(other v1alpha1.SyncTarget) bool {
		return other.Name != target.Name && cmp.Or(other.CreationTimestamp.Compare(target.CreationTimestamp.Time), cmp.Compare(other.Name, target.Name)) < 0
	}) {
		return nil
	}
	target.Status.ClusterID = ""
	return client.IgnoreNotFound(r.Status().Update(ctx, target))
}

// clusterTaken reports whether another SyncTarget is tied to the cluster that answered, and makes that seen's problem.
func clusterTaken(ctx context.Context, from client.Reader, target *v1alpha1.SyncTarget, seen *targetObservation) (bool, error) {
	var others v1alpha1.SyncTargetList
	if err := from.List(ctx, &others, client.InNamespace(target.Namespace), client.MatchingFields{lookup.ByCluster: string(seen.Answered)}); err != nil {
		return false, fmt.Errorf("listing SyncTargets: %w", err)
	}
	for i := range others.Items {
		if other := &others.Items[i]; other.Name != target.Name && other.Status.ClusterID == seen.Answered {
			seen.Problem = runner.Problem{
				Reason: v1alpha1.ReasonDuplicateTarget,
				Message: fmt.Sprintf("SyncTarget %s already stands for this cluster. Delete one of the two, unless this one is for another cluster. %s",
					other.Name, credentialsOf(target).Redirect),
			}
			return true, nil
		}
	}
	return false, nil
}

// announce leaves an event for each change of the heartbeat's state, and for each new cause of not being Ready.
func (r *runnerReconciler) announce(before, after *v1alpha1.SyncTarget) {
	for name, prefix := range map[string]string{v1alpha1.ConditionHeartbeatHealthy: "Heartbeat", v1alpha1.ConditionReady: ""} {
		was, is := meta.FindStatusCondition(before.Status.Conditions, name), meta.FindStatusCondition(after.Status.Conditions, name)
		if is == nil || (was != nil && was.Reason == is.Reason) || is.Reason == v1alpha1.ReasonConnecting || is.Status == metav1.ConditionUnknown {
			continue
		}
		severity := corev1.EventTypeWarning
		if is.Status == metav1.ConditionTrue {
			severity = corev1.EventTypeNormal
		}
		r.Events.Eventf(after, nil, severity, prefix+is.Reason, "Probe", "%s", is.Message)
	}
}
