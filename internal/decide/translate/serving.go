package translate

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Serves says how far a copy serves. ready is a workload's number of ready pods, and for anything else 1 if it serves.
func (k *Kind) Serves(existing *Object) (ready int32, inFull bool) {
	status := StatusOf(existing)
	if k.Workload {
		have, want := nested.At[int64](status, "readyReplicas"), nested.At[int64](existing.Object, "spec", "replicas")
		if k.Name == "DaemonSet" {
			have, want = nested.At[int64](status, "numberReady"), nested.At[int64](status, "desiredNumberScheduled")
		}
		return int32(have), have >= want && nested.At[int64](status, observedGeneration) > 0
	}
	balanced := k.Name == "Ingress" || (k.Name == "Service" && nested.At[string](existing.Object, "spec", "type") == string(corev1.ServiceTypeLoadBalancer))
	if k.Definition == "" && balanced && len(nested.Items(status, "loadBalancer", "ingress")) == 0 {
		return 0, false
	}
	return 1, true
}

// Replicas returns how many pods a workload wants.
func Replicas(workload *Object) int32 {
	return int32(nested.At[int64](workload.Object, "spec", "replicas"))
}

// MaxReplicas returns the most replicas that an autoscaler may set.
func MaxReplicas(autoscaler *Object) int32 {
	return int32(nested.At[int64](autoscaler.Object, "spec", "maxReplicas"))
}

// MayRun reports whether a copy is a CronJob that runs a Job, or may start one.
func (k *Kind) MayRun(existing *Object) bool {
	return k == CronJobs && (!Suspended(existing) || len(nested.Items(existing.Object, "status", "active")) > 0)
}

// Suspended reports whether a CronJob starts no Jobs.
func Suspended(cronJob *Object) bool { return nested.At[bool](cronJob.Object, "spec", "suspend") }

// TakenTickPatch is for a suspended CronJob that is about to resume. Its controller would make up for a run that it has missed.
// If another target has started that run, this returns the merge patch of the copy's status that says so, and otherwise nil.
func TakenTickPatch(original, existing *Object) []byte {
	// Times in the API sort as text.
	taken := nested.At[string](original.Object, "status", "lastScheduleTime")
	known := max(nested.At[string](existing.Object, "status", "lastScheduleTime"), nested.At[string](existing.Object, "metadata", "creationTimestamp"))
	if !Suspended(existing) || Suspended(original) || taken <= known {
		return nil
	}
	return nested.Encode(fields{"status": fields{"lastScheduleTime": taken}})
}

// StartsPaused reports whether an original is a paused Deployment that has had pods, while its copy, which may be nil, has never rolled out.
// Such a copy would never get any, so it is paused only after its first rollout has begun.
func (k *Kind) StartsPaused(original, existing *Object) bool {
	return k == Deployments && nested.At[bool](original.Object, "spec", "paused") &&
		(nested.At[int64](original.Object, "status", "replicas") > 0 || Annotation(original, deploymentRevision) != "") && (existing == nil || Annotation(existing, deploymentRevision) == "")
}

// budgetDown makes a cluster hub's budget hold on the target. The Pods' controllers stay on the
// hub, so the target cannot count how many there should be. The hub's own count takes that place.
func budgetDown(c *Copy, original *Object, to Destination) error {
	if to.HubControls {
		delete(c.spec(), "maxUnavailable")
		c.spec()["minAvailable"] = nested.At[int64](original.Object, "status", "desiredHealthy")
	}
	return nil
}
