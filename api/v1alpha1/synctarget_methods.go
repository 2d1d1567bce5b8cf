package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
)

// The defaults of Heartbeat.
const (
	DefaultHeartbeatTimeout = 40 * time.Second
	DefaultGracePeriod      = 10 * time.Minute
)

// MaxOrphanSample is the length of Orphans.Sample at most.
const MaxOrphanSample = 100

// HeartbeatTimeout returns spec.heartbeat.timeout, or its default.
func (t *SyncTarget) HeartbeatTimeout() time.Duration {
	if d := t.Spec.Heartbeat.Timeout; d != nil {
		return d.Duration
	}
	return DefaultHeartbeatTimeout
}

// GracePeriod returns spec.heartbeat.gracePeriod, or its default.
func (t *SyncTarget) GracePeriod() time.Duration {
	if d := t.Spec.Heartbeat.GracePeriod; d != nil {
		return d.Duration
	}
	return DefaultGracePeriod
}

// HeartbeatState returns the state that the target's status records.
func (t *SyncTarget) HeartbeatState() HeartbeatState {
	if c := meta.FindStatusCondition(t.Status.Conditions, ConditionHeartbeatHealthy); c != nil {
		return HeartbeatState(c.Reason)
	}
	return HeartbeatPending
}

// Accepts reports whether the target's status has all of the resources as Accepted.
func (t *SyncTarget) Accepts(resources ...GroupResource) bool {
	return !slices.ContainsFunc(resources, func(need GroupResource) bool {
		return !slices.ContainsFunc(t.Status.SyncedResources, func(r SyncedResource) bool {
			return r.GroupResource == need && r.State == ResourceAccepted
		})
	})
}

// Digest identifies the orphans of the sample, for PruneAnnotation.
func (o Orphans) Digest() string {
	sum := sha256.New()
	for _, orphan := range o.Sample {
		sum.Write([]byte(orphan.UID + "\n"))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
