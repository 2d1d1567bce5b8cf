package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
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

// In returns those of the sample that came from one hub namespace, or with "" all.
func (o Orphans) In(namespace string) Orphans {
	if namespace == "" {
		return o
	}
	sample := slices.DeleteFunc(slices.Clone(o.Sample), func(orphan Orphan) bool { return orphan.HubNamespace != namespace })
	return Orphans{Count: int32(len(sample)), Sample: sample}
}

// PruneRequest returns the value of PruneAnnotation that asks for the orphans of In to be deleted.
func (o Orphans) PruneRequest(namespace string) string {
	return strings.TrimSuffix(o.In(namespace).Digest()+"/"+namespace, "/")
}

// Requested returns the orphans that a value of PruneAnnotation asks for. It returns false if they are not those that the user saw.
func (o Orphans) Requested(request string) ([]Orphan, bool) {
	_, namespace, _ := strings.Cut(request, "/")
	return o.In(namespace).Sample, request == o.PruneRequest(namespace)
}

// Digest identifies the orphans of the sample, for PruneAnnotation.
func (o Orphans) Digest() string {
	sum := sha256.New()
	for _, orphan := range o.Sample {
		sum.Write([]byte(orphan.UID + "\n"))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
