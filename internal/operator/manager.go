package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/controllers"
	"github.com/holdfast-dev/holdfast/internal/connect/gateway"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/history"
	"github.com/holdfast-dev/holdfast/internal/hub/hubtoken"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/hub/metrics"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/hub/removal"
	"github.com/holdfast-dev/holdfast/internal/hub/replica"
	"github.com/holdfast-dev/holdfast/internal/kube/timing"
	"github.com/holdfast-dev/holdfast/internal/serve/admission"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update,namespace=holdfast-system

// LeaseName is the Lease, in the operator's namespace, that the leader holds.
const LeaseName = "holdfast-leader"

// runOnce runs one manager, until ctx ends or the hub can no longer be trusted to be as it was.
func (o *operator) runOnce(parent context.Context) error {
	ctx, stop := context.WithCancelCause(parent)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop(nil)

	source, err := o.inspectHub(ctx)
	if err != nil {
		return err
	}
	if source.Replica, err = replica.Join(ctx, o.clientset.CoordinationV1().Leases(o.Namespace), &o.identity); err != nil {
		return err
	}
	// The Lease is renewed until the last runner has stopped, which is after ctx has ended.
	holding, release := context.WithCancel(context.WithoutCancel(ctx))
	background.Go(func() { stop(source.Replica.Run(holding)) })
	defer func() {
		// Through an outage of the hub, each replica keeps its Lease and so its targets.
		away := errors.Is(context.Cause(ctx), errHubAway)
		if release(); !away {
			leave(context.WithoutCancel(ctx), source)
		}
	}()

	mgr, err := o.newManager(ctx, source)
	if err != nil {
		return err
	}
	agents, err := gateway.Setup(ctx, mgr, o.Namespace, source.Replica.Ready(), o.Agents)
	if err != nil {
		return err
	}
	// The runners, which have stopped by then, need their tunnels to the last.
	defer agents.Close()
	if err := controllers.Setup(ctx, mgr, controllers.Options{Source: source, Agents: agents, HubID: o.hubID, WithdrawDelay: o.WithdrawDelay, Kubelet: o.Kubelet}); err != nil {
		return err
	}
	if o.Metrics.Enabled() {
		if err := mgr.Add(&metrics.Fleet{Cache: mgr.GetCache(), Mirrors: source.Mirrors.Usage}); err != nil {
			return err
		}
	}
	o.started = true
	o.readiness.Store(mgr.ready)
	defer o.readiness.Store(nil)
	background.Go(func() { stop(o.monitor(ctx, source.HubKind)) })
	background.Go(func() { o.announceReady(ctx, mgr) })
	err = mgr.Start(ctx)

	if parent.Err() != nil && errors.Is(context.Cause(ctx), context.Cause(parent)) {
		// The runners have stopped, so this covers every copy that they made.
		if _, err := source.History.Sync(context.WithoutCancel(ctx)); err != nil {
			log.FromContext(ctx).Error(err, "Cannot record the hub's history")
		}
	}
	return cmp.Or(context.Cause(ctx), err)
}

func leave(ctx context.Context, source *runner.Source) {
	if err := source.Replica.Leave(ctx); err != nil {
		log.FromContext(ctx).Error(err, "Cannot hand this replica's targets over; the others take them when its Lease runs out")
	}
}

func (o *operator) newManager(ctx context.Context, source *runner.Source) (*probedManager, error) {
	fenced := rest.CopyConfig(o.config)
	fenced.Wrap(source.Replica.Fence)
	plain, err := manager.New(fenced, manager.Options{
		Scheme:      o.scheme,
		Logger:      log.FromContext(ctx),
		BaseContext: func() context.Context { return context.WithoutCancel(ctx) },
		Cache:       cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		// Each new manager has controllers of the same names.
		Controller:       config.Controller{SkipNameValidation: new(true)},
		Metrics:          server.Options{BindAddress: "0"},
		PprofBindAddress: o.PprofAddress,

		LeaderElection:                o.LeaderElect,
		LeaderElectionID:              LeaseName,
		LeaderElectionReleaseOnCancel: true,
		LeaderElectionResourceLockInterface: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: o.Namespace, Name: LeaseName},
			Client:     o.clientset.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: o.identity.Holder},
		},
	})
	if err != nil {
		return nil, err
	}
	mgr := &probedManager{Manager: plain, ready: &healthz.Handler{Checks: map[string]healthz.Checker{}}}
	objects, err := dynamic.NewForConfigAndClient(o.config, mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	if source.Tokens, err = hubtoken.New(o.InCluster, o.clientset, objects); err != nil {
		return nil, err
	}
	source.Originals = originals.New(ctx, objects, source.HubKind)
	source.Cache, source.Live = mgr.GetClient(), mgr.GetAPIReader()
	source.Removal = removal.Detector{Live: source.Live, OperatorNamespace: o.Namespace}
	source.Events = mgr.GetEventRecorder(v1alpha1.GroupName + "/holdfast")
	if source.Mirrors, err = mirrors.NewHub(mirrors.Clients{
		Objects: objects, Discovery: discovery.NewDiscoveryClient(o.clientset.Discovery().RESTClient()),
		Cache: source.Cache, Live: source.Live, Originals: source.Originals, Events: source.Events,
	}, source.HubKind, o.Upsync); err != nil {
		return nil, err
	}

	if err := errors.Join(
		mgr.Add(source.Originals), mgr.Add(source.Mirrors), mgr.Add(source.History), mgr.Add(source.Tokens),
		mgr.AddReadyzCheck("targets", source.Replica.CheckReady),
	); err != nil {
		return nil, err
	}
	webhooks := o.Webhooks
	webhooks.HubKind = source.HubKind
	return mgr, admission.Setup(ctx, mgr, o.Namespace, webhooks)
}

// inspectHub checks that the hub is one to run on, and returns the part of the runners' source that needs no manager.
func (o *operator) inspectHub(ctx context.Context) (*runner.Source, error) {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	system, err := o.clientset.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot read the hub at %s: %w", o.config.Host, err)
	}
	live, err := client.New(o.config, client.Options{Scheme: o.scheme})
	if err != nil {
		return nil, err
	}
	if err := o.checkHubID(ctx, live); err != nil {
		return nil, err
	}
	kind, err := o.settleHubKind(ctx, live)
	if err != nil {
		return nil, err
	}
	return &runner.Source{
		ClusterID: system.UID, HubKind: kind, History: history.NewRecorder(o.clientset.CoreV1().ConfigMaps(o.Namespace)),
		Workspaces: lookup.Workspaces{OperatorNamespace: o.Namespace, HubKind: kind}, Timings: cmp.Or(o.Timings, timing.Default()),
	}, nil
}

// announceReady calls OnReady once the hub has its webhooks and its built-in objects.
func (o *operator) announceReady(ctx context.Context, mgr manager.Manager) {
	export := client.ObjectKey{Namespace: v1alpha1.ComputeNamespace, Name: v1alpha1.KubernetesExportName}
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		var found v1alpha1.APIExport
		return mgr.GetClient().Get(ctx, export, &found) == nil && found.Status.ObservedGeneration > 0 &&
			admission.Ready(ctx, mgr.GetClient()) == nil, nil
	})
	if err == nil && o.OnReady != nil {
		o.ready.Do(o.OnReady)
	}
}
