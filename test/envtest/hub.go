package envtest

import (
	"context"

	"github.com/holdfast-dev/holdfast/internal/local/install"
)

// Hub is the cluster that users write to. Its address and certificates never change.
type Hub struct {
	*Cluster
	env *Environment
	// cutLink is true while the operator's link is cut only because the hub is down.
	cutLink bool
}

// startEmpty installs before the controllers start: the garbage collector looks
// for new kinds only every 30 seconds.
func (h *Hub) startEmpty(ctx context.Context) error {
	if err := h.local.StartAPI(ctx); err != nil {
		return err
	}
	if err := h.Install(ctx); err != nil {
		return err
	}
	return h.Start(ctx)
}

// Install applies Holdfast's CRDs and RBAC again, after a test has removed some.
func (h *Hub) Install(ctx context.Context) error { return install.Apply(ctx, h.Config) }

// Stop stops the hub's servers. The operator goes on, and has its connections
// refused, as it would without a link in between.
func (h *Hub) Stop() {
	if !h.env.OperatorLink.IsCut() {
		h.env.OperatorLink.Cut()
		h.cutLink = true
	}
	h.local.Stop()
}

// Start undoes Stop, and waits until the hub serves.
func (h *Hub) Start(ctx context.Context) error {
	if err := h.local.Start(ctx); err != nil || !h.cutLink {
		return err
	}
	h.cutLink = false
	return h.env.OperatorLink.Restore()
}

// Restart is Stop and Start.
func (h *Hub) Restart(ctx context.Context) error {
	h.Stop()
	return h.Start(ctx)
}

// Restore stops the hub, restores a snapshot with etcdutl, and starts the hub.
// Resource versions go back. An operator that is running keeps running.
func (h *Hub) Restore(ctx context.Context, snapshot Snapshot) error {
	h.Stop()
	if err := h.local.Restore(ctx, snapshot.path); err != nil {
		return err
	}
	return h.Start(ctx)
}

// Reset replaces the hub with one that has only Holdfast's CRDs and RBAC. It
// leaves the operator stopped, because its ServiceAccount is a new one.
func (h *Hub) Reset(ctx context.Context) error {
	if err := h.env.StopOperator(); err != nil {
		return err
	}
	h.Stop()
	if err := h.local.Erase(); err != nil {
		return err
	}
	return h.startEmpty(ctx)
}
