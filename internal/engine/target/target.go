// Package target is a runner's way to its target: the connection, the probe that tells whether the
// right cluster answers, the reads, and the one Writer, through which every change and delete goes.
package target

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Target is one SyncTarget, and the cluster behind it. Its clients only read that cluster; StreamTransport
// is not one of them, and carries what a user types into a container.
type Target struct {
	Owner translate.Owner
	Ref   v1alpha1.TargetReference

	syncTarget atomic.Pointer[v1alpha1.SyncTarget]
	gate       *gate
	// turn is full while someone has the turn of TakeTurn.
	turn chan struct{}
	// stopped is closed when the runner stops.
	stopped <-chan struct{}
	// clients is nil until Connect has succeeded.
	clients *clients
}

// New returns a Target that lives until ctx ends. Until it is connected, it only counts how long it has had no answer.
func New(ctx context.Context, owner translate.Owner, syncTarget *v1alpha1.SyncTarget) *Target {
	t := &Target{Owner: owner, Ref: owner.TargetRef(), gate: newGate(), turn: make(chan struct{}, 1), stopped: ctx.Done()}
	t.Configure(syncTarget)
	return t
}

// Configure takes a newer version of the SyncTarget, which must not be changed afterwards.
func (t *Target) Configure(syncTarget *v1alpha1.SyncTarget) {
	before := t.syncTarget.Swap(syncTarget)
	t.gate.update(func(s *State) { s.Tied = syncTarget.Status.ClusterID })
	if before != nil && before.HeartbeatTimeout() != syncTarget.HeartbeatTimeout() {
		t.ProbeNow()
	}
}

// SyncTarget returns the latest version that Configure was given. The caller must not change it.
func (t *Target) SyncTarget() *v1alpha1.SyncTarget { return t.syncTarget.Load() }

// Timeout is how long the target may take to answer before it counts as lost.
func (t *Target) Timeout() time.Duration { return t.SyncTarget().HeartbeatTimeout() }

// Selector is the label selector for all that this hub has made on the target.
func (t *Target) Selector() string { return v1alpha1.OwnerLabel + "=" + t.Owner.Label() }

// State returns what the probes have found.
func (t *Target) State() State { return t.gate.current() }

// Await blocks until the right cluster answers, and returns false if ctx ends first.
func (t *Target) Await(ctx context.Context) bool { return t.gate.await(ctx) }

// ProbeNow brings the next probe forward.
func (t *Target) ProbeNow() { t.gate.probeNow() }

// Watch runs a cache of the target, from the moment that the right cluster has answered until ctx ends.
func (t *Target) Watch(ctx context.Context, cache *watchcache.Cache) {
	if t.Await(ctx) {
		cache.Run(ctx)
	}
}
