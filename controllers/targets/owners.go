package targets

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/gateway"
	"github.com/holdfast-dev/holdfast/internal/decide/ownership"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/history"
	"github.com/holdfast-dev/holdfast/internal/hub/replica"
)

const (
	// unownedPoll is how often a target that nobody owns is looked at. Which replica
	// should take it depends on other targets, whose changes do not wake this one.
	unownedPoll = time.Second
	// balanceTTL is how long it is taken for granted that this replica has no
	// more than its share, so that not every probe counts all the targets.
	balanceTTL = 10 * time.Second
	// redialTime is how long agents get to come back after a restart, before their tunnels are recorded as gone.
	redialTime = 10 * time.Second
)

// Owners settles which replica of the operator runs each target, and records that in the SyncTarget's status.
type Owners struct {
	Client  client.Client
	Replica *replica.Member
	History *history.Recorder
	Agents  *gateway.Gateway
	Runners *runner.Pool
	// Started is when this replica began to take tunnels.
	Started time.Time

	balance balance
}

// balance records when, and with which replicas running, this replica last had no kubeconfig target to give away or to take.
type balance struct {
	mu     sync.Mutex
	roster ownership.Roster
	at     time.Time
}

// own claims a target for this replica, or gives it up, as nextOwner decides. It
// reports whether this replica is the owner, and if not, when to ask again.
func (o *Owners) own(ctx context.Context, target *v1alpha1.SyncTarget) (mine bool, wake time.Time, err error) {
	self, roster, owner := o.Replica.Name(), o.Replica.Roster(), target.Status.Owner
	next, err := o.nextOwner(ctx, target, roster)
	if err != nil {
		return false, wake, err
	}
	if next.Replica != self {
		o.Runners.Stop(client.ObjectKeyFromObject(target))
		if !roster.Has(next.Replica) {
			wake = time.Now().Add(unownedPoll)
		}
	}
	if next == owner {
		return next.Replica == self, wake, nil
	}

	if next.Replica != owner.Replica {
		if owner.Replica != "" && !roster.Has(owner.Replica) {
			if gone, err := o.Replica.Gone(ctx, owner.Replica); !gone {
				return false, time.Now().Add(unownedPoll), err
			}
		}
		// The next owner must know the history that the last one stamped on its copies, or it would take
		// them for a sign of a restored hub. Sync stores it in the old owner, and loads it in the new one.
		if _, err := o.History.Sync(ctx); err != nil {
			return false, wake, err
		}
	}
	target.Status.Owner = next
	if err := o.Client.Status().Update(ctx, target); err != nil {
		return false, wake, client.IgnoreNotFound(fmt.Errorf("recording the owner of %s: %w", target.Name, err))
	}
	log.FromContext(ctx).V(1).Info("Recorded the target's owner", "replica", next.Replica, "tunnel", next.Tunnel)
	return next.Replica == self, wake, nil
}

// nextOwner returns what the target's status should say: this replica, nobody, or what it says already.
func (o *Owners) nextOwner(ctx context.Context, target *v1alpha1.SyncTarget, roster ownership.Roster) (v1alpha1.TargetOwner, error) {
	self, owner := v1alpha1.TargetOwner{Replica: o.Replica.Name()}, target.Status.Owner
	switch {
	case !ownership.Direct(target):
		expected := owner.Replica == self.Replica && owner.Tunnel && time.Since(o.Started) < redialTime
		return ownership.OfAgent(target, roster, self.Replica, expected || o.Agents.Reaches(client.ObjectKeyFromObject(target))), nil
	case owner.Replica != self.Replica && roster.Has(owner.Replica):
		return owner, nil
	case len(roster) == 1 || (owner.Replica == self.Replica && o.balance.holds(roster)):
		return self, nil
	}

	moves, err := o.share(ctx, roster)
	switch next, moving := moves[target.UID]; {
	case next == self.Replica || (!moving && owner.Replica == self.Replica):
		return self, err
	case owner.Replica == self.Replica:
		return v1alpha1.TargetOwner{}, err
	}
	return owner, err
}

// share returns the replica that each target should move to, to even the load, and updates o.balance.
func (o *Owners) share(ctx context.Context, roster ownership.Roster) (map[types.UID]string, error) {
	var list v1alpha1.SyncTargetList
	if err := o.Client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing SyncTargets: %w", err)
	}
	moves, balanced := map[types.UID]string{}, time.Now()
	for target, next := range ownership.Share(pointers(list.Items), roster) {
		if moves[target.UID] = next; target.Status.Owner.Replica == o.Replica.Name() || next == o.Replica.Name() {
			balanced = time.Time{}
		}
	}
	o.balance.mu.Lock()
	defer o.balance.mu.Unlock()
	o.balance.roster, o.balance.at = roster, balanced
	return moves, nil
}

func (b *balance) holds(roster ownership.Roster) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Since(b.at) < balanceTTL && maps.Equal(b.roster, roster)
}
