package translate_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestFitJobStatus(t *testing.T) {
	const (
		complete = `{type: Complete, status: "True", lastTransitionTime: t2}`
		met      = `{type: SuccessCriteriaMet, status: "True", lastTransitionTime: t2}`
		failed   = `{type: Failed, status: "True", reason: DeadlineExceeded, lastTransitionTime: t2}`
		doomed   = `{type: FailureTarget, status: "True", reason: DeadlineExceeded, lastTransitionTime: t2}`
		finished = `{startTime: t1, completionTime: t2, conditions: [` + met + `, ` + complete + `]}`
	)
	for name, tc := range map[string]struct{ targets, hubs, want string }{
		"a running Job":                 {`{startTime: t1, active: 2, ready: 1, terminating: 1}`, `{}`, `{startTime: t1, active: 2, ready: 1, terminating: 1}`},
		"a newer controller's outcome":  {finished, `{}`, finished},
		"an older controller's success": {`{startTime: t1, completionTime: t2, conditions: [` + complete + `]}`, `{}`, finished},
		"an older controller's failure": {
			`{startTime: t1, active: 1, ready: 2, terminating: 2, uncountedTerminatedPods: {failed: [a]}, conditions: [` + failed + `]}`, `{}`,
			`{startTime: t1, ready: 0, terminating: 0, conditions: [` + doomed + `, ` + failed + `]}`,
		},
		"pods that were just deleted": {`{active: 1, ready: 3}`, `{}`, `{active: 1, ready: 1}`},
		"a Job that never started":    {`{conditions: [` + complete + `]}`, `{}`, `{startTime: t2, completionTime: t2, conditions: [` + met + `, ` + complete + `]}`},
		"a clock that went back": {
			finished, `{startTime: t3}`, `{startTime: t3, completionTime: t3, conditions: [` + met + `, ` + complete + `]}`,
		},
		"a target that was restored": {
			`{startTime: t1, failed: 1}`, `{failed: 3, succeeded: 1, conditions: [` + doomed + `]}`,
			`{startTime: t1, failed: 3, succeeded: 1, conditions: [` + doomed + `]}`,
		},
		"an indexed Job that was scaled down": {`{succeeded: 1, completedIndexes: "0"}`, `{succeeded: 2, completedIndexes: "0,5"}`, `{succeeded: 1, completedIndexes: "0"}`},
	} {
		t.Run(name, func(t *testing.T) {
			status := object(t, tc.targets).Object
			translate.FitJobStatus(status, object(t, tc.hubs).Object)
			NewWithT(t).Expect(status).To(Equal(object(t, tc.want).Object))
		})
	}
}

func TestAJobKeepsOthersConditions(t *testing.T) {
	original := object(t, `{status: {conditions: [{type: Suspended, status: "True"}, {type: Admitted, status: "True"}, {type: Checked, status: "False"}]}}`)
	status, _ := translate.Lookup(v1alpha1.GroupResource{Group: "batch", Resource: "jobs"}).Up(original, object(t, `{status: {conditions: [{type: Checked, status: "True"}]}}`), true)
	NewWithT(t).Expect(status["conditions"]).To(Equal(object(t, `{l: [{type: Checked, status: "True"}, {type: Admitted, status: "True"}]}`).Object["l"]))
}
