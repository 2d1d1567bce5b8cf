package binding

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestWhichChangesOfAnAssignmentQueueEveryObject(t *testing.T) {
	type spec = v1alpha1.AssignmentSpec
	bury := func(resource string) func(*spec) {
		return func(s *spec) {
			s.Tombstones = append(s.Tombstones, v1alpha1.Tombstone{GroupResource: v1alpha1.GroupResource{Resource: resource}, Name: "shop"})
		}
	}
	for name, test := range map[string]struct {
		change func(*spec)
		queues bool
	}{
		"nothing":                  {func(*spec) {}, false},
		"its Placements":           {func(s *spec) { s.Placements = []string{"other"} }, false},
		"an object's tombstone":    {bury("configmaps"), false},
		"its withdrawal's reason":  {func(s *spec) { s.Withdrawal.Reason = v1alpha1.WithdrawalExpired }, false},
		"becoming the primary":     {func(s *spec) { s.Primary = true }, true},
		"becoming a standby":       {func(s *spec) { s.Standby = true }, true},
		"a withdrawal taken back":  {func(s *spec) { s.Withdrawal = nil }, true},
		"a withdrawal committed":   {func(s *spec) { s.Withdrawal.Committed = true }, true},
		"its namespace's deletion": {bury("namespaces"), true},
		"a field that is unlisted": {func(s *spec) { s.TargetRef.Name = "west" }, true},
	} {
		t.Run(name, func(t *testing.T) {
			before := &v1alpha1.Assignment{Spec: spec{Withdrawal: &v1alpha1.Withdrawal{Reason: v1alpha1.WithdrawalDrained}}}
			after := before.DeepCopy()
			test.change(&after.Spec)
			NewWithT(t).Expect(!View{Assignment: after}.same(View{Assignment: before})).To(Equal(test.queues))
		})
	}
}
