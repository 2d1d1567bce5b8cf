package translate

import (
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// uidLabels tie a Job's pods to its UID, which differs on each cluster.
var uidLabels = []string{batchv1.ControllerUidLabel, "controller-uid"}

func jobDown(c *Copy, _ *Object, _ Destination) error {
	spec := c.spec()
	// On the target a TTL could remove the copy before anyone saw it finish.
	delete(spec, "ttlSecondsAfterFinished")
	if nested.At[bool](spec, "manualSelector") {
		return nil
	}
	delete(spec, "selector")
	for _, labels := range []fields{nested.At[fields](c.object.Object, "metadata", "labels"), nested.At[fields](spec, "template", "metadata", "labels")} {
		for _, key := range uidLabels {
			delete(labels, key)
		}
	}
	return nil
}

// jobKeep repeats the template as the target's admission left it, since any
// other would be refused. Only a suspended Job with no start time can take a
// new one, which must still have the target's own labels.
func jobKeep(c *Copy, existing *Object) {
	if nested.At[bool](existing.Object, "spec", "suspend") && nested.At[string](existing.Object, "status", "startTime") == "" {
		path := []string{"spec", "template", "metadata", "labels"}
		for _, key := range uidLabels {
			if labels, value := nested.At[fields](c.object.Object, path...), nested.At[fields](existing.Object, path...)[key]; labels != nil && value != nil {
				labels[key] = value
			}
		}
		return
	}
	c.spec()["template"] = runtime.DeepCopyJSON(nested.At[fields](existing.Object, "spec", "template"))
}

// controllersConditions are the types of condition that Kubernetes gives a Job.
var controllersConditions = []batchv1.JobConditionType{
	batchv1.JobSuspended, batchv1.JobComplete, batchv1.JobFailed, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet,
}

// jobUp keeps the conditions that others have given the original, as a cluster's Job controller does.
func jobUp(status, hubs fields) {
	for _, c := range nested.Items(hubs, "conditions") {
		onTarget := slices.ContainsFunc(nested.Items(status, "conditions"), func(there fields) bool { return there["type"] == c["type"] })
		if !onTarget && !slices.Contains(controllersConditions, batchv1.JobConditionType(nested.At[string](c, "type"))) {
			status["conditions"] = append(nested.At[[]any](status, "conditions"), maps.Clone(c))
		}
	}
	FitJobStatus(status, hubs)
}

func cronJobDown(c *Copy, _ *Object, to Destination) error {
	if to.Standby {
		c.spec()["suspend"] = true
	}
	return nil
}

// OnlyRunRecordChanged reports whether two versions of an original have the same spec, and differ in v1alpha1.RunOnAnnotation.
func OnlyRunRecordChanged(before, after *Object) bool {
	return before.GetUID() == after.GetUID() && before.GetGeneration() == after.GetGeneration() &&
		Annotation(before, v1alpha1.RunOnAnnotation) != Annotation(after, v1alpha1.RunOnAnnotation)
}

// Finished reports whether a run-once object has an outcome.
func Finished(o *Object) bool {
	if o.GetKind() == Pods.Name {
		return podFinished(o)
	}
	return slices.ContainsFunc(nested.Items(o.Object, "status", "conditions"), func(c fields) bool {
		return c["status"] == "True" && (c["type"] == string(batchv1.JobComplete) || c["type"] == string(batchv1.JobFailed))
	})
}

// EndedUnknown reports whether a run-once original has failed with v1alpha1.ReasonOutcomeUnknown.
func EndedUnknown(o *Object) bool {
	return nested.At[string](o.Object, "status", "reason") == v1alpha1.ReasonOutcomeUnknown ||
		slices.ContainsFunc(nested.Items(o.Object, "status", "conditions"), func(c fields) bool {
			return c["type"] == string(batchv1.JobFailed) && c["reason"] == v1alpha1.ReasonOutcomeUnknown
		})
}

// OutcomeUnknown returns the final status of a Job whose copy may have run, and is missing.
func OutcomeUnknown(job *Object, message string, now time.Time) Status {
	status := fields{}
	if old := nested.At[fields](job.Object, "status"); old != nil {
		status = runtime.DeepCopyJSON(old)
	}
	stamp := now.UTC().Format(time.RFC3339)
	if status["startTime"] == nil {
		status["startTime"] = stamp
	}
	for _, running := range []string{"active", "ready", "terminating", "uncountedTerminatedPods"} {
		delete(status, running)
	}

	// The hub takes an outcome only together with the condition that leads to it,
	// and does not let that one be withdrawn: a Job that had met its success
	// criteria did succeed.
	conditions := nested.At[[]any](status, "conditions")
	has := func(t batchv1.JobConditionType) bool { return trueCondition(status, t) != nil }
	add := func(t batchv1.JobConditionType, reason string) {
		conditions = append(conditions, fields{"type": string(t), "status": "True", "reason": reason,
			"message": message, "lastProbeTime": stamp, "lastTransitionTime": stamp})
	}
	if has(batchv1.JobSuccessCriteriaMet) {
		status["completionTime"] = max(stamp, nested.At[string](status, "startTime"))
		add(batchv1.JobComplete, batchv1.JobReasonCompletionsReached)
	} else {
		if !has(batchv1.JobFailureTarget) {
			add(batchv1.JobFailureTarget, v1alpha1.ReasonOutcomeUnknown)
		}
		add(batchv1.JobFailed, v1alpha1.ReasonOutcomeUnknown)
	}
	status["conditions"] = conditions
	return status
}
