// Package ownership decides, without a client, which operator replica runs a target.
//
// Every replica works the answer out for itself, from the same hub objects, and
// changes only its own part. Replicas whose views differ for a moment cannot both
// win, because a claim is a compare-and-swap.
package ownership

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Roster holds the replicas that have a Lease, and for each whether it is ready for more targets.
type Roster map[string]bool

// Has reports whether a replica has a Lease.
func (r Roster) Has(replica string) bool {
	_, alive := r[replica]
	return alive
}

func (r Roster) ready() []string {
	var names []string
	for name, ready := range r {
		if ready {
			names = append(names, name)
		}
	}
	return names
}

// Direct reports whether every replica can reach a target.
func Direct(target *v1alpha1.SyncTarget) bool {
	return target.Spec.Connection.KubeconfigSecretRef != nil
}

// affinity ranks the pairs of replicas and targets, the same way in every replica.
func affinity(replica string, target *v1alpha1.SyncTarget) uint64 {
	sum := sha256.Sum256([]byte(replica + " " + string(target.UID)))
	return binary.BigEndian.Uint64(sum[:])
}

// favourite returns the replica with the highest affinity for a target, or "" if there are none. This is rendezvous hashing.
func favourite(replicas []string, target *v1alpha1.SyncTarget) string {
	if len(replicas) == 0 {
		return ""
	}
	return slices.MaxFunc(replicas, func(a, b string) int { return cmp.Compare(affinity(a, target), affinity(b, target)) })
}

// OfAgent returns the owner that replica self should record for a target behind an agent, given whether
// self holds a tunnel to it. An owner keeps the target for as long as it has a tunnel, so two agents at two replicas
// do not fight. A target without a tunnel still needs an owner, who records its silence and its grace period.
func OfAgent(target *v1alpha1.SyncTarget, roster Roster, self string, tunnel bool) v1alpha1.TargetOwner {
	owner := target.Status.Owner
	vacant := !roster.Has(owner.Replica)
	if owner.Replica == self || (tunnel && (vacant || !owner.Tunnel)) || (vacant && favourite(roster.ready(), target) == self) {
		return v1alpha1.TargetOwner{Replica: self, Tunnel: tunnel}
	}
	return owner
}

// Moves names the next owner of each direct target that should have another.
type Moves map[*v1alpha1.SyncTarget]string

// Share deals out the direct targets so that no ready replica has more than its
// share, rounded up. A target moves only if its owner is gone or has too many.
func Share(targets []*v1alpha1.SyncTarget, roster Roster) Moves {
	ready := roster.ready()
	if len(ready) == 0 {
		return nil
	}
	owned := map[string][]*v1alpha1.SyncTarget{}
	var free []*v1alpha1.SyncTarget
	total := 0
	for _, target := range targets {
		switch owner := target.Status.Owner.Replica; {
		case !Direct(target):
			continue
		case roster.Has(owner):
			owned[owner] = append(owned[owner], target)
		default:
			free = append(free, target)
		}
		total++
	}

	share := (total + len(ready) - 1) / len(ready)
	for _, replica := range ready {
		if own := owned[replica]; len(own) > share {
			slices.SortFunc(own, func(a, b *v1alpha1.SyncTarget) int { return cmp.Compare(affinity(replica, b), affinity(replica, a)) })
			owned[replica], free = own[:share:share], append(free, own[share:]...)
		}
	}
	slices.SortFunc(free, func(a, b *v1alpha1.SyncTarget) int { return cmp.Compare(a.UID, b.UID) })
	moves := Moves{}
	for _, target := range free {
		ready = slices.DeleteFunc(ready, func(replica string) bool { return len(owned[replica]) >= share })
		next := favourite(ready, target)
		moves[target], owned[next] = next, append(owned[next], target)
	}
	return moves
}
