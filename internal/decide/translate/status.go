package translate

import (
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const observedGeneration = "observedGeneration"

// Status is the status of an original.
type Status map[string]any

// StatusOf returns an object's status, uncopied.
func StatusOf(o *Object) Status { return nested.At[fields](o.Object, "status") }

// Digest identifies the status. An absent one and an empty one are the same.
func (s Status) Digest() string {
	if len(s) == 0 {
		return ""
	}
	return digest(s)
}

// Size returns the length of the status as JSON.
func (s Status) Size() int { return len(nested.Encode(s)) }

// Up returns the status that an original should have, or false if it keeps its
// own. applied says that the copy holds this version of the original.
//
// The original and the copy each have their own generation. The original's counts as
// observed only once it is applied and the target has observed the result.
func (k *Kind) Up(original, existing *Object, applied bool) (Status, bool) {
	if k.Name == "ResourceQuota" && k.Definition == "" && QuotaLifted(original) {
		return nil, false
	}
	hubs, targets := StatusOf(original), StatusOf(existing)
	if (!k.hasStatus && !k.inlineStatus) || targets == nil || (k.RunOnce && Finished(original)) {
		return nil, false
	}
	status := runtime.DeepCopyJSON(targets)
	for _, part := range append(nested.Items(status, "conditions"), status) {
		seen, counts := part[observedGeneration].(int64)
		switch {
		case !counts:
		case k.inlineStatus:
			// Writing such a status raises the generation that it would have to name.
			delete(part, observedGeneration)
		case applied && seen >= existing.GetGeneration():
			part[observedGeneration] = original.GetGeneration()
		default:
			part[observedGeneration] = original.GetGeneration() - 1
		}
	}
	if seen, counts := status[observedGeneration].(int64); counts && seen == 0 && k.Definition == "" {
		// A built-in kind leaves a zero out, and clients take a status without the field to be current.
		return nil, false
	}
	if k.up != nil {
		k.up(status, hubs)
	}
	return status, true
}

// keepCollisionCount keeps status.collisionCount from falling, which the hub refuses. A copy that is made again starts from zero.
func keepCollisionCount(status, hubs fields) {
	const name = "collisionCount"
	if count, ok := hubs[name].(int64); ok {
		status[name] = max(count, nested.At[int64](status, name))
	}
}

// Current reports whether a copy has reached what its spec asks for. Only workloads can fall short.
func (k *Kind) Current(existing *Object) bool {
	if !k.Workload {
		return true
	}
	// kstatus takes a workload that no controller has seen yet, and that wants no pods, to be current.
	if nested.At[int64](existing.Object, "status", observedGeneration) < existing.GetGeneration() {
		return false
	}
	result, err := kstatus.Compute(existing)
	return err == nil && result.Status == kstatus.CurrentStatus
}
