package targets

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/kube/conditions"
)

// targetObservation is all that goes into the runner's part of a SyncTarget's status.
type targetObservation struct {
	runner.TargetReport
	exports    resolvedExports
	resources  []v1alpha1.SyncedResource
	unexported []v1alpha1.GroupResource
	// secretVersion is that of the kubeconfig's Secret, if there is one.
	secretVersion string
}

// write updates the status, and returns when time alone will change it. What
// the runner has yet to learn stays as it was, so that a restart writes nothing.
func (o targetObservation) write(target *v1alpha1.SyncTarget, now time.Time) time.Time {
	status := &target.Status
	record, wake := heartbeat.Next(target, o.Observation, now)
	last := status.LastSyncerHeartbeatTime
	if !o.LastAnswer.IsZero() && (last == nil || record.State != target.HeartbeatState() || o.LastAnswer.Sub(last.Time) >= heartbeat.RefreshPeriod) {
		status.LastSyncerHeartbeatTime = new(metav1.NewTime(o.LastAnswer.Truncate(time.Second)))
	}
	record.Write(target)

	status.Exports = o.exports.resolved
	if o.Settled {
		status.Orphans = o.Orphans
	}
	if d := o.Description; d != nil {
		status.KubernetesVersion, status.Capacity, status.Allocatable = d.Version, d.Capacity, d.Allocatable
	}
	writeVersionUnsupported(target)
	o.writeResources(target)
	o.writeAuthorized(target)
	o.writeMirrors(target)
	o.writeReady(target)
	status.ObservedGeneration = target.Generation
	return wake
}

func (o targetObservation) writeReady(target *v1alpha1.SyncTarget) {
	problem := o.Problem
	if problem.Reason == "" && o.exports.coming {
		problem = runner.Problem{Reason: v1alpha1.ReasonConnecting, Message: "The default export is being made."}
	}
	// A runner that is still connecting leaves the condition as it is, so that a restart of the operator does not
	// show. The exception is a Stalled target whose own cluster has answered, since what stalled it is then over.
	unstalled := !o.LastAnswer.IsZero() && meta.IsStatusConditionTrue(target.Status.Conditions, v1alpha1.ConditionStalled)
	switch known := meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionReady); {
	case problem.Reason == v1alpha1.ReasonConnecting && known != nil && known.ObservedGeneration == target.Generation && !unstalled:
		return
	case problem.Reason == "" && target.Spec.Paused:
		problem = runner.Problem{Reason: v1alpha1.ReasonReady, Message: "The target answers. It is paused, so nothing is written to it."}
	case problem.Reason == "":
		problem = runner.Problem{Reason: v1alpha1.ReasonReady, Message: "The target answers, and is being synced."}
	}
	conditions.SetReady(&target.Status.Conditions, target.Generation, problem.Reason, problem.Message)
	target.Status.ObservedSecretVersion = o.secretVersion
}

func (o targetObservation) writeAuthorized(target *v1alpha1.SyncTarget) {
	set := func(status metav1.ConditionStatus, reason, message string) {
		conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionSyncerAuthorized, status, reason, message)
	}
	switch known := meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionSyncerAuthorized); {
	case o.Problem.Reason == v1alpha1.ReasonForbidden || o.Problem.Reason == v1alpha1.ReasonUnauthorized:
		set(metav1.ConditionFalse, o.Problem.Reason, o.Problem.Message)
	case o.Settled:
		set(metav1.ConditionTrue, v1alpha1.ReasonAuthorized, "The target allows all that is needed.")
	case known != nil:
		set(known.Status, known.Reason, known.Message)
	default:
		set(metav1.ConditionUnknown, v1alpha1.ReasonWaitingForTarget, "The target has not been read yet.")
	}
}

func (o targetObservation) writeResources(target *v1alpha1.SyncTarget) {
	target.Status.SyncedResources, target.Status.UnexportedResources = o.resources, o.unexported
	if o.APIs.Served != nil {
		target.Status.ServesMetrics = o.APIs.Metrics
	}
	if failure := o.APIs.Failure; failure != "" {
		conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionAPIsDiscovered, metav1.ConditionFalse,
			v1alpha1.ReasonDiscoveryFailed, "Resources keep their last states, because of this: "+failure+".")
	} else if o.Settled {
		conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionAPIsDiscovered, metav1.ConditionTrue,
			v1alpha1.ReasonDiscovered, "The target's APIs can be read.")
	}

	status, reason, message := metav1.ConditionTrue, v1alpha1.ReasonResourcesAccepted, "The target takes every exported resource."
	for _, r := range slices.Backward(o.resources) {
		switch {
		case r.State == v1alpha1.ResourceIncompatible:
			status, reason, message = metav1.ConditionFalse, v1alpha1.ReasonResourceIncompatible, r.String()+": "+r.Message
		case r.State == v1alpha1.ResourcePending && status != metav1.ConditionFalse:
			status, reason, message = metav1.ConditionUnknown, v1alpha1.ReasonResourcesPending, r.String()+": "+r.Message
		}
	}
	if len(o.exports.missing) > 0 {
		ref := o.exports.missing[0]
		status, reason = metav1.ConditionFalse, v1alpha1.ReasonExportNotFound
		message = fmt.Sprintf("Workspace %s has no APIExport %s. Create it, or change spec.supportedAPIExports.", ref.Path, ref.Export)
	}
	conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionAPIsCompatible, status, reason, message)
}

// writeMirrors keeps the condition as it was until the runner knows.
func (o targetObservation) writeMirrors(target *v1alpha1.SyncTarget) {
	status := metav1.ConditionFalse
	switch o.Mirrors.Reason {
	case "":
		return
	case v1alpha1.ReasonMirrored:
		status = metav1.ConditionTrue
	}
	conditions.Set(&target.Status.Conditions, target.Generation, v1alpha1.ConditionMirrorsCurrent, status, o.Mirrors.Reason, o.Mirrors.Message)
}
