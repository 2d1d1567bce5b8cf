package targets

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

func TestOldTargetIsToldAndStaysReady(t *testing.T) {
	g, now, syncTarget := NewWithT(t), time.Now(), &v1alpha1.SyncTarget{}
	answer := func(version string) {
		var seen targetObservation
		seen.Awake, seen.LastAnswer, seen.Description = now, now, &target.Description{Version: version}
		seen.write(syncTarget, now)
	}

	answer("v1.29.4")
	g.Expect(meta.FindStatusCondition(syncTarget.Status.Conditions, v1alpha1.ConditionVersionUnsupported)).
		To(HaveField("Message", ContainSubstring("runs Kubernetes v1.29.4, and Holdfast supports 1.30 or later")))
	g.Expect(meta.IsStatusConditionTrue(syncTarget.Status.Conditions, v1alpha1.ConditionReady)).To(BeTrue())
	g.Expect(syncTarget.HeartbeatState()).To(Equal(v1alpha1.HeartbeatHealthy))

	answer("v1.30.0")
	g.Expect(meta.FindStatusCondition(syncTarget.Status.Conditions, v1alpha1.ConditionVersionUnsupported)).To(BeNil())
}
