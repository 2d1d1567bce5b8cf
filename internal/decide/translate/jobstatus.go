package translate

import (
	"cmp"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// jobEndings pairs each outcome of a Job with the verdict that must come before it.
var jobEndings = []struct{ verdict, outcome batchv1.JobConditionType }{
	{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete},
	{batchv1.JobFailureTarget, batchv1.JobFailed},
}

// FitJobStatus changes a Job's status from a target, in place, so that the hub takes it as an update of hubs, which may be nil.
// Since Kubernetes 1.32 a hub holds a Job's status to rules that the Job controller of 1.30 does not follow.
func FitJobStatus(status, hubs map[string]any) {
	keepJobHistory(status, hubs)
	for _, ending := range jobEndings {
		if outcome := trueCondition(status, ending.outcome); outcome != nil {
			finishJob(status, outcome, ending.verdict)
		}
	}
	// An older controller still counts as ready the pods that it has just deleted.
	if active := nested.At[int64](status, "active"); nested.At[int64](status, "ready") > active {
		status["ready"] = active
	}
}

// keepJobHistory keeps what the hub lets no update take back, and a target that was restored has forgotten.
func keepJobHistory(status, hubs fields) {
	// The start time may change only while the Job is suspended, and the hub's status may have skipped that state.
	if start := hubs["startTime"]; start != nil {
		status["startTime"] = start
	}
	counters := []string{"failed"}
	// An indexed Job that is scaled down does lose successes.
	if hubs["completedIndexes"] == nil {
		counters = append(counters, "succeeded")
	}
	for _, name := range counters {
		if count := nested.At[int64](hubs, name); count > nested.At[int64](status, name) {
			status[name] = count
		}
	}
	for _, ending := range jobEndings {
		if verdict := trueCondition(hubs, ending.verdict); verdict != nil {
			ensureVerdict(status, ending.verdict, verdict)
		}
	}
}

// finishJob gives the status of a Job that has an outcome the rest of what the hub asks of a finished one.
func finishJob(status, outcome fields, verdict batchv1.JobConditionType) {
	ensureVerdict(status, verdict, outcome)
	delete(status, "active")
	delete(status, "uncountedTerminatedPods")
	// An older controller does not wait for the last pods to stop.
	if status["terminating"] != nil {
		status["terminating"] = int64(0)
	}
	end := cmp.Or(nested.At[string](status, "completionTime"), nested.At[string](outcome, "lastTransitionTime"))
	start := cmp.Or(nested.At[string](status, "startTime"), end)
	if start == "" {
		return
	}
	status["startTime"] = start
	if verdict == batchv1.JobSuccessCriteriaMet {
		status["completionTime"] = max(start, end) // Times in the API sort as text.
	}
}

// ensureVerdict gives a status that lacks it the verdict, with the reason and times of another condition.
// It comes first, since clients take a Job's last condition for its outcome.
func ensureVerdict(status fields, verdict batchv1.JobConditionType, like fields) {
	if trueCondition(status, verdict) != nil {
		return
	}
	condition := maps.Clone(like)
	condition["type"] = string(verdict)
	dropItems(status, "conditions", func(c fields) bool { return c["type"] == string(verdict) })
	status["conditions"] = append([]any{condition}, nested.At[[]any](status, "conditions")...)
}

// trueCondition returns a Job's condition of that type if it is True, and otherwise nil.
func trueCondition(status fields, t batchv1.JobConditionType) fields {
	conditions := nested.Items(status, "conditions")
	if i := slices.IndexFunc(conditions, func(c fields) bool { return c["type"] == string(t) && c["status"] == "True" }); i >= 0 {
		return conditions[i]
	}
	return nil
}
