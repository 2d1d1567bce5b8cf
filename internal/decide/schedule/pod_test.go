package schedule

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

func TestAPodOfALostTargetMayStillServe(t *testing.T) {
	for name, test := range map[string]struct {
		status, reason  string
		ready, mayServe bool
	}{
		"ready":             {"True", "", true, true},
		"broken":            {"False", "ContainersNotReady", false, false},
		"on a lost target":  {"False", v1alpha1.ReasonTargetLost, false, true},
		"just after a loss": {"False", v1alpha1.ReasonTargetBack, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			condition := map[string]any{"type": "Ready", "status": test.status, "reason": test.reason}
			pod, _ := PodOf(&translate.Object{Object: map[string]any{"status": map[string]any{"conditions": []any{condition}}}})
			NewWithT(t).Expect(pod).To(And(HaveField("Ready", test.ready), HaveField("MayServe()", test.mayServe)))
		})
	}
}
