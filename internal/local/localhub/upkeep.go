package localhub

import (
	"context"
	"fmt"
	"math"
	"syscall"
	"time"
)

const (
	upkeepInterval = time.Second
	// upkeepTimeout allows for defragmenting several gigabytes on a slow disk.
	upkeepTimeout = 10 * time.Minute
	// recheckInterval is how often an etcd that is nearly full is compacted, to see whether deletes have made room.
	recheckInterval = 30 * time.Second
	// A long round is followed by a longer rest, so that etcd answers for most of the time.
	restFactor, longestRest = 2, 30 * time.Second
)

// etcdCondition is what the user is told of an etcd's space.
type etcdCondition int

const (
	etcdHasRoom etcdCondition = iota
	etcdNearlyFull
	etcdFull
	etcdShortOfDisk
	etcdUpkeepFails
)

// etcdUpkeep keeps a cluster's own etcd within its quota.
type etcdUpkeep struct {
	cluster *Cluster
	space   etcdSpace
	// status is the last that etcd gave.
	status etcdStatus
	// unsettledAt is the revision after a compaction whose gain etcd does not show until a later one.
	unsettledAt    int64
	lastCompaction time.Time
}

// KeepEtcd compacts and defragments the cluster's running etcd, and clears its alarm whenever there is room,
// until ctx ends. It tells notify when space runs short, and when that is over. It leaves an external etcd alone.
func (c *Cluster) KeepEtcd(ctx context.Context, notify func(message string)) {
	if !c.config.ownsEtcd() {
		return
	}
	upkeep := &etcdUpkeep{cluster: c, space: c.etcdSpace}
	told, failed := etcdHasRoom, false
	for {
		began := time.Now()
		err := upkeep.round(ctx)
		if ctx.Err() != nil {
			return
		}
		// One failure is not told: it may be etcd's exit, which ends ctx and is reported as such.
		if condition := upkeep.condition(told, err); condition != told && (err == nil || failed) {
			notify(upkeep.describe(condition, err))
			told = condition
		}
		failed = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(upkeepInterval, min(restFactor*time.Since(began), longestRest))):
		}
	}
}

// round does what etcd needs now.
func (u *etcdUpkeep) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, upkeepTimeout)
	defer cancel()
	if err := u.measure(ctx); err != nil {
		return err
	}
	recheck := u.space.nearlyFull() && time.Since(u.lastCompaction) >= recheckInterval
	if revision := u.status.revision; recheck || u.space.needsCompacting(u.status) {
		if err := u.cluster.compactEtcd(ctx, revision); err != nil {
			return err
		}
		u.space.compactedTo, u.space.objects = revision, u.status.inUse
		if err := u.measure(ctx); err != nil {
			return err
		}
		u.unsettledAt, u.lastCompaction = u.status.revision, time.Now()
	}
	if u.space.needsDefragmenting(u.status) && u.status.fitsOnDisk(u.freeDisk()) {
		if err := u.cluster.defragmentEtcd(ctx); err != nil {
			return err
		}
		u.space.defragmentedAt, u.unsettledAt = u.space.compactedTo, 0
		if err := u.measure(ctx); err != nil {
			return err
		}
	}
	if !u.status.alarmed || !u.space.hasRoom(u.status) {
		return nil
	}
	if err := u.cluster.disarmEtcd(ctx); err != nil {
		return err
	}
	return u.measure(ctx)
}

func (u *etcdUpkeep) measure(ctx context.Context) error {
	status, err := u.cluster.etcdStatus(ctx)
	if err != nil {
		return err
	}
	u.status, u.space.objects = status, min(u.space.objects, status.inUse)
	return nil
}

// freeDisk returns the bytes that are left on etcd's disk. One that does not say is taken to have room.
func (u *etcdUpkeep) freeDisk() int64 {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(u.cluster.path("etcd"), &disk); err != nil || disk.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(min(disk.Bavail*uint64(disk.Bsize), math.MaxInt64))
}

// condition judges the round that ended with err. While it cannot, the last judgement stands.
func (u *etcdUpkeep) condition(last etcdCondition, err error) etcdCondition {
	switch {
	case err != nil:
		return etcdUpkeepFails
	case !u.status.fitsOnDisk(u.freeDisk()):
		return etcdShortOfDisk
	case u.status.alarmed:
		return etcdFull
	case u.status.revision == u.unsettledAt:
		return last
	case u.space.nearlyFull():
		return etcdNearlyFull
	}
	return etcdHasRoom
}

func (u *etcdUpkeep) describe(condition etcdCondition, err error) string {
	etcd := "etcd of " + u.cluster.config.Name
	switch condition {
	case etcdNearlyFull:
		return fmt.Sprintf("Warning: %s is nearly full: its objects take %d of %d MiB. Delete some, or restart with a larger --etcd-quota.",
			etcd, u.space.objects>>20, u.space.quota>>20)
	case etcdFull:
		return fmt.Sprintf("Warning: %s is full, at %d MiB, and takes no writes until objects are deleted. If a delete is refused, restart: a start always leaves room.",
			etcd, u.space.quota>>20)
	case etcdShortOfDisk:
		return fmt.Sprintf("Warning: %s has %d MiB of disk left, and needs %d MiB to be defragmented. It stops if the disk fills up: free some space for %s.",
			etcd, u.freeDisk()>>20, (u.status.inUse+diskReserve)>>20, u.cluster.path("etcd"))
	case etcdUpkeepFails:
		return fmt.Sprintf("Warning: %s cannot be kept from filling up (%v): see %s.", etcd, err, u.cluster.Logs())
	default:
		return "The " + etcd + " has room again."
	}
}
