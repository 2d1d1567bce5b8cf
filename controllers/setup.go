// Package controllers holds Holdfast's reconcilers, one to a file.
package controllers

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/holdfast-dev/holdfast/internal/connect/gateway"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/internal/serve/kubelet"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Options are what the reconcilers need besides a manager.
type Options struct {
	// Source is handed to every runner.
	Source *runner.Source
	// Agents holds this replica's tunnels.
	Agents *gateway.Gateway
	// HubID is recorded on the root Workspace if it has none.
	HubID         string
	WithdrawDelay time.Duration
	Kubelet       kubelet.Options
}

// Setup adds every reconciler to a manager. Those that serve this replica's
// runners always act, and the others only while the manager leads.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) error {
	if err := lookup.Index(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	h := hub{Client: mgr.GetClient(), Source: opts.Source}
	schemas := newSchemaLibrary(h.Live)
	targetReports, assignmentReports := &signal{}, &signal{delay: reportDelay}
	nodeReports := &signal{}
	targetChanged := func(key client.ObjectKey) { targetReports.send(key); nodeReports.send(key) }
	runners := runner.NewPool(mgr.GetLogger().WithName("runner"), opts.Source, runner.Observers{Target: targetChanged, Assignment: assignmentReports.send})
	opts.Agents.Notify(runners.ProbeNow)
	opts.Agents.Notify(targetReports.send)

	return errors.Join(
		mgr.Add(inEveryReplica(func(ctx context.Context) error {
			if h.awaitOriginals(ctx) {
				h.Replica.SetReady(ctx)
			}
			<-ctx.Done()
			runners.Close()
			return nil
		})),
		(&workspaceReconciler{hub: h, hubID: opts.HubID}).setup(mgr),
		(&apiExportReconciler{hub: h, schemas: schemas}).setup(mgr),
		(&schemaReconciler{hub: h}).setup(mgr),
		(&kindsReconciler{hub: h, targets: targetReports}).setup(mgr),
		(&syncTargetReconciler{hub: h}).setup(mgr),
		(&runnerReconciler{hub: h, schemas: schemas, runners: runners, agents: opts.Agents}).setup(mgr, targetReports),
		(&placementReconciler{hub: h, withdrawDelay: opts.WithdrawDelay}).setup(mgr),
		(&assignmentReconciler{hub: h, runners: runners}).setup(mgr, assignmentReports),
		(&volumeReconciler{hub: h}).setup(mgr),
		(&classReconciler{hub: h}).setup(mgr),
		(&anchorReconciler{hub: h}).setup(mgr),
		(&namespaceReconciler{hub: h}).setup(mgr),
		(&mirrorReconciler{hub: h}).setup(mgr),
		setupNodes(ctx, mgr, h, runners, opts.Kubelet, nodeReports),
		(&podDeletionReconciler{hub: h}).setup(mgr),
		(&misboundReconciler{hub: h}).setup(mgr),
		setupClusterHub(mgr, h),
	)
}

// setupClusterHub adds the reconcilers that only a cluster hub needs.
func setupClusterHub(mgr manager.Manager, h hub) error {
	if h.HubKind != workspace.ClusterHub {
		return nil
	}
	return errors.Join((&moveReconciler{h}).setup(mgr), (&pendingReconciler{h}).setup(mgr))
}

// setupNodes adds the kubelet endpoint, and the reconcilers of the Nodes that lead to it.
func setupNodes(ctx context.Context, mgr manager.Manager, h hub, runners *runner.Pool, opts kubelet.Options, reports *signal) error {
	address, err := kubelet.Setup(ctx, mgr, h.Source, runners, opts)
	if err != nil {
		return err
	}
	return errors.Join(
		(&nodeReconciler{hub: h, runners: runners, kubelet: address}).setup(mgr, reports),
		(&nodeRemovalReconciler{hub: h}).setup(mgr),
	)
}
