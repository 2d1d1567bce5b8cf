package translate

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// takenReasons are the reasons of DisruptionTarget with which the hub removes a Pod that nobody asked it to.
// The eviction API's is not one, since a user asks for that.
var takenReasons = []string{"DeletionByTaintManager", "DeletionByDeviceTaintManager", "DeletionByPodGC", corev1.PodReasonPreemptionByScheduler}

// Taken reports whether a deleted original is a Pod that the hub removed by itself, as it does when it thinks that a virtual Node has failed.
func (k *Kind) Taken(original *Object) bool {
	return k == Pods && slices.ContainsFunc(nested.Items(original.Object, "status", "conditions"), func(c fields) bool {
		return c["type"] == string(corev1.DisruptionTarget) && c["status"] == "True" && slices.Contains(takenReasons, nested.At[string](c, "reason"))
	})
}

// Evicted reports whether a deleted Pod was evicted, and nobody has forced its deletion since.
func Evicted(pod *Object) bool {
	return DeletionGrace(pod) > 0 && slices.ContainsFunc(nested.Items(pod.Object, "status", "conditions"), func(c fields) bool {
		return c["type"] == string(corev1.DisruptionTarget) && c["status"] == "True" && c["reason"] == "EvictionByEvictionAPI"
	})
}

// GivenGrace returns the grace period that a user gave a Pod's deletion, or nil if the hub chose it.
func GivenGrace(pod *Object) *int64 {
	seconds := DeletionGrace(pod)
	if seconds == 0 && podFinished(pod) {
		return nil // The copy may still be running.
	}
	return &seconds
}

func podFinished(pod *Object) bool {
	phase := corev1.PodPhase(nested.At[string](pod.Object, "status", "phase"))
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

// Started reports whether an original is a Pod whose status shows that it has been on a node.
func (k *Kind) Started(original *Object) bool {
	return k == Pods && nested.At[string](original.Object, "status", "startTime") != ""
}

// DeletionGrace returns the grace period of a Pod's deletion in seconds. It is zero
// for one that was forced, and for one that had finished or was not bound.
func DeletionGrace(pod *Object) int64 {
	return nested.At[int64](pod.Object, "metadata", "deletionGracePeriodSeconds")
}

// Interrupted reports whether a Pod was deleted before it had finished. It may
// still go on to succeed, if its containers exit with zero when they are told to stop.
func Interrupted(pod *Object) bool {
	return pod.GetDeletionTimestamp() != nil && (DeletionGrace(pod) > 0 || !podFinished(pod))
}

// reasonRefused is the reason of the condition that RefusalPatch sets.
const reasonRefused = "SyncFailed"

// RefusalPatch returns the strategic merge patch for pods/status that says why a Pod has no copy, or nil if it says so.
// It uses PodScheduled, which is where a cluster says why a Pod has no node to run on.
func RefusalPatch(pod *Object, message string, now time.Time) []byte {
	if slices.ContainsFunc(nested.Items(pod.Object, "status", "conditions"), func(c fields) bool { return c["reason"] == reasonRefused && c["message"] == message }) {
		return nil
	}
	return nested.Encode(fields{"metadata": fields{"uid": pod.GetUID()}, "status": fields{"conditions": []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: reasonRefused, Message: message, LastTransitionTime: metav1.NewTime(now),
	}}}})
}

// lostExitCode and lostReason are what a kubelet reports of a container whose end it did not see.
const (
	lostExitCode = int64(137)
	lostReason   = "ContainerStatusUnknown"
)

// PodFailure returns the final status of a Pod that gets no outcome from its copy.
// It is a disruption, so that a Job's failure policy can tell it from the Pod's own fault.
func PodFailure(pod *Object, reason, message string, now time.Time) Status {
	status := fields{}
	if old := nested.At[fields](pod.Object, "status"); old != nil {
		status = runtime.DeepCopyJSON(old)
	}
	stamp := now.UTC().Format(time.RFC3339)
	status["phase"], status["reason"], status["message"] = string(corev1.PodFailed), reason, message

	set := func(t corev1.PodConditionType, to corev1.ConditionStatus) {
		if slices.ContainsFunc(nested.Items(status, "conditions"), func(c fields) bool { return c["type"] == string(t) && c["status"] == string(to) }) {
			return
		}
		dropItems(status, "conditions", func(c fields) bool { return c["type"] == string(t) })
		status["conditions"] = append(nested.At[[]any](status, "conditions"),
			fields{"type": string(t), "status": string(to), "reason": reason, "lastTransitionTime": stamp})
	}
	set(corev1.PodReady, corev1.ConditionFalse)
	set(corev1.ContainersReady, corev1.ConditionFalse)
	set(corev1.DisruptionTarget, corev1.ConditionTrue)

	for _, list := range []string{"initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses"} {
		for _, container := range nested.Items(status, list) {
			if nested.At[fields](container, "state", "terminated") != nil {
				continue
			}
			container["ready"], container["started"] = false, false
			container["state"] = fields{"terminated": fields{
				"exitCode": lostExitCode, "reason": lostReason, "startedAt": nested.At[fields](container, "state", "running")["startedAt"], "finishedAt": stamp,
			}}
		}
	}
	return status
}
