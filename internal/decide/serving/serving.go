// Package serving is the serving gate: a namespace leaves a target only when each object that serves there serves on another.
package serving

import (
	"fmt"
	"slices"
	"time"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
)

// Side is a namespace on one target.
type Side struct {
	Assignment *v1alpha1.Assignment
	// Target is nil if the SyncTarget is gone.
	Target *v1alpha1.SyncTarget
}

// Answers reports whether the side's target is there, and its heartbeat is healthy.
func (s Side) Answers() bool {
	return s.Target != nil && s.Target.HeartbeatState() == v1alpha1.HeartbeatHealthy
}

// Old is what is known of the side that a namespace leaves. What is not known of it is taken to serve.
type Old struct {
	Target v1alpha1.TargetReference
	// Serving is its last report, or nil.
	Serving *v1alpha1.Serving
	// ReadyPods counts those of each Deployment for which that is known.
	ReadyPods map[v1alpha1.ObjectName]int32
	// LostAt is when its target was lost, or zero.
	LostAt time.Time
	// Resources are those of which it has objects.
	Resources []v1alpha1.GroupResource
}

// Awaited says what the new side lacks of all that serves on the old one, as the
// words that follow "waits for". It returns "" if the gate is open.
func Awaited(from Old, to Side) string {
	target, status := to.Assignment.Spec.TargetRef, to.Assignment.Status
	if !to.Answers() || status.State == v1alpha1.AssignmentUnreachable {
		return fmt.Sprintf("target %s to answer", target)
	}
	for _, resource := range from.Resources {
		if !to.Target.Accepts(resource) {
			return fmt.Sprintf("target %s to accept %s", target, resource)
		}
	}
	if status.Serving != nil {
		var lacking []v1alpha1.ObjectName
		for _, short := range status.Serving.Shortfalls {
			// With a share of zero, the old side has no shortfall although nothing serves there.
			if from.servesMore(short) && (to.Assignment.Spec.Division == nil || !from.idle(short.ObjectName)) {
				lacking = append(lacking, short.ObjectName)
			}
		}
		if len(lacking) > 0 {
			return fmt.Sprintf("%s to serve on target %s", wording.FirstFew(lacking), target)
		}
	}
	if !to.Started() {
		return fmt.Sprintf("its copies to be made on target %s", target)
	}
	return ""
}

// Started reports whether a side answers and has its copies, whether or not they serve.
func (s Side) Started() bool {
	status := s.Assignment.Status
	return s.Answers() && status.State != v1alpha1.AssignmentUnreachable && status.State != v1alpha1.AssignmentPending && status.Serving != nil && !status.Serving.Unknown
}

// servesMore reports whether an object that falls short on the new side does better on the old one.
func (o Old) servesMore(short v1alpha1.Shortfall) bool {
	if !o.LostAt.IsZero() && short.CreatedAt.After(o.LostAt) {
		return false
	}
	if o.Serving == nil {
		return true
	}
	i := slices.IndexFunc(o.Serving.Shortfalls, func(s v1alpha1.Shortfall) bool { return s.ObjectName == short.ObjectName })
	return i < 0 || o.Serving.Shortfalls[i].Ready > short.Ready
}
