package assignments

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

func TestCanWait(t *testing.T) {
	type status = v1alpha1.AssignmentStatus
	const syncing, available = v1alpha1.AssignmentSyncing, v1alpha1.AssignmentAvailable
	answered := []v1alpha1.TombstoneStatus{{UID: "a", State: v1alpha1.TombstoneDone}}
	for name, tc := range map[string]struct {
		before, after status
		want          bool
	}{
		"counts":                       {status{State: syncing}, status{State: syncing, Synced: 3, Ready: 2, Failed: 1}, true},
		"counts and the state":         {status{State: syncing}, status{State: available, Synced: 3}, false},
		"an answer to a tombstone":     {status{State: syncing}, status{State: syncing, Tombstones: answered}, false},
		"new, and pending":             {status{}, status{State: v1alpha1.AssignmentPending}, true},
		"new, and syncing":             {status{}, status{State: syncing}, true},
		"new, and available":           {status{}, status{State: available}, false},
		"new, and failing":             {status{}, status{State: v1alpha1.AssignmentFailing}, false},
		"new, with stateful copies":    {status{}, status{State: syncing, HoldsState: true}, false},
		"new, and answers a tombstone": {status{}, status{State: syncing, Tombstones: answered}, false},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(canWait(tc.before, tc.after)).To(Equal(tc.want)) })
	}
}

func TestWriteDeletionWaiting(t *testing.T) {
	const grace = 10 * time.Minute
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	type deletion struct {
		name   string
		age    time.Duration
		answer v1alpha1.TombstoneState
	}
	for name, tc := range map[string]struct {
		deletions []deletion
		message   string
		wake      time.Time
	}{
		"none":               {},
		"answered":           {deletions: []deletion{{"a", 0, v1alpha1.TombstoneDone}}},
		"not yet answered":   {[]deletion{{"a", 0, ""}}, "secrets/a waits for the target until 2030-01-01T00:10:00Z", now.Add(grace)},
		"held on the target": {[]deletion{{"a", time.Hour, v1alpha1.TombstoneDeleting}}, "secrets/a waits for finalizers", time.Time{}},
		"given up on":        {[]deletion{{"a", grace, ""}}, "secrets/a no longer waits", time.Time{}},
		"the first deadline is named": {
			[]deletion{{"old", time.Hour, ""}, {"a", 0, ""}, {"b", time.Minute, ""}, {"c", 0, ""}}, "secrets/b waits for the target", now.Add(grace - time.Minute),
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			target := &v1alpha1.SyncTarget{}
			target.Spec.Heartbeat.GracePeriod = &metav1.Duration{Duration: grace}
			target.Status.Conditions = []metav1.Condition{
				{Type: v1alpha1.ConditionHeartbeatHealthy, Reason: string(v1alpha1.HeartbeatHealthy)},
				{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue},
			}
			a := &v1alpha1.Assignment{}
			a.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionDeletionWaiting, Message: "From before."}}
			for _, d := range tc.deletions {
				a.Spec.Tombstones = append(a.Spec.Tombstones, v1alpha1.Tombstone{
					GroupResource: v1alpha1.GroupResource{Resource: "secrets"}, Name: d.name, UID: types.UID(d.name), DeletedAt: metav1.NewTime(now.Add(-d.age)),
				})
				a.Status.Tombstones = append(a.Status.Tombstones, v1alpha1.TombstoneStatus{UID: types.UID(d.name), State: d.answer})
			}

			g.Expect(writeDeletionWaiting(a, target, now)).To(Equal(tc.wake))
			if tc.message == "" {
				g.Expect(a.Status.Conditions).To(BeEmpty())
			} else {
				g.Expect(a.Status.Conditions).To(ConsistOf(HaveField("Message", ContainSubstring(tc.message))))
			}
		})
	}
}
