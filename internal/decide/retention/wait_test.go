package retention

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var deletedAt = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func target(state v1alpha1.HeartbeatState, ready metav1.ConditionStatus, grace time.Duration) *v1alpha1.SyncTarget {
	t := &v1alpha1.SyncTarget{}
	t.Spec.Heartbeat.GracePeriod = &metav1.Duration{Duration: grace}
	t.Status.Conditions = []metav1.Condition{
		{Type: v1alpha1.ConditionHeartbeatHealthy, Reason: string(state)},
		{Type: v1alpha1.ConditionReady, Status: ready},
	}
	return t
}

func working(grace time.Duration) *v1alpha1.SyncTarget {
	return target(v1alpha1.HeartbeatHealthy, metav1.ConditionTrue, grace)
}

func TestDeadline(t *testing.T) {
	paused := working(time.Minute)
	paused.Spec.Paused = true
	for _, tc := range []struct {
		name   string
		target *v1alpha1.SyncTarget
		state  v1alpha1.AssignmentState
		want   time.Duration
	}{
		{"never seen", &v1alpha1.SyncTarget{}, v1alpha1.AssignmentPending, 0},
		{"lost", target(lost, metav1.ConditionFalse, time.Minute), v1alpha1.AssignmentUnreachable, time.Minute},
		{"expired", target(expired, metav1.ConditionFalse, time.Minute), v1alpha1.AssignmentUnreachable, time.Minute},
		{"no grace period", target(expired, metav1.ConditionFalse, 0), v1alpha1.AssignmentUnreachable, 0},
		{"answers, but is not Ready", target(v1alpha1.HeartbeatHealthy, metav1.ConditionFalse, time.Minute), v1alpha1.AssignmentAvailable, time.Minute},
		{"paused", paused, v1alpha1.AssignmentPaused, time.Minute},
		{"refuses the write", working(time.Minute), v1alpha1.AssignmentFailing, time.Minute},
		{"at work, with a short grace period", working(0), v1alpha1.AssignmentWithdrawing, 10 * time.Minute},
		{"at work, with a long one", working(time.Hour), v1alpha1.AssignmentWithdrawing, time.Hour},
	} {
		t.Run(tc.name, func(t *testing.T) {
			a := &v1alpha1.Assignment{Status: v1alpha1.AssignmentStatus{State: tc.state}}
			if got := Deadline(deletedAt, tc.target, a).Sub(deletedAt); got != tc.want {
				t.Errorf("waits %s, want %s", got, tc.want)
			}
		})
	}
}

func TestAwaited(t *testing.T) {
	away, deadline := target(lost, metav1.ConditionFalse, time.Minute), deletedAt.Add(time.Minute)
	for _, tc := range []struct {
		name   string
		target *v1alpha1.SyncTarget
		answer v1alpha1.TombstoneState
		after  time.Duration
		waits  bool
		until  time.Time
	}{
		{"the SyncTarget has gone", nil, "", 0, false, time.Time{}},
		{"never seen", &v1alpha1.SyncTarget{}, "", 0, false, deletedAt},
		{"done", away, v1alpha1.TombstoneDone, 0, false, time.Time{}},
		{"away", away, "", time.Minute - 1, true, deadline},
		{"away at the deadline", away, "", time.Minute, false, deadline},
		{"the target's own finalizers", working(time.Minute), v1alpha1.TombstoneDeleting, 24 * time.Hour, true, time.Time{}},
		{"on a target that then went away", away, v1alpha1.TombstoneDeleting, time.Minute, false, deadline},
		{"a runner that never answers", working(time.Minute), "", 10 * time.Minute, false, deletedAt.Add(10 * time.Minute)},
	} {
		t.Run(tc.name, func(t *testing.T) {
			a := &v1alpha1.Assignment{}
			a.Status.Tombstones = []v1alpha1.TombstoneStatus{{UID: "other", State: v1alpha1.TombstoneDone}, {UID: "this", State: tc.answer}}
			waits, until := Awaited(v1alpha1.Tombstone{UID: "this", DeletedAt: metav1.NewTime(deletedAt)}, tc.target, a, deletedAt.Add(tc.after))
			if waits != tc.waits || !until.Equal(tc.until) {
				t.Errorf("got %t until %v, want %t until %v", waits, until, tc.waits, tc.until)
			}
		})
	}
}

func TestPodDeletionAwaited(t *testing.T) {
	away := target(lost, metav1.ConditionFalse, time.Minute)
	own := []v1alpha1.Tombstone{{UID: "pod", DeletedAt: metav1.NewTime(deletedAt)}}
	for _, tc := range []struct {
		name       string
		deletion   PodDeletion
		tombstones []v1alpha1.Tombstone
		after      time.Duration
		want       bool
	}{
		{"within the grace period", PodDeletion{}, own, 59 * time.Second, true},
		{"past it", PodDeletion{}, own, time.Minute, false},
		{"forced", PodDeletion{Forced: true}, own, 0, false},
		{"taken", PodDeletion{Taken: true}, own, time.Minute, false},
		{"no room, so it counts from the end of its own grace", PodDeletion{}, nil, time.Minute, true},
		{"no room, and past that", PodDeletion{}, nil, 90 * time.Second, false},
		{"no room, and taken", PodDeletion{Taken: true, Forced: true}, nil, time.Hour, true},
	} {
		tc.deletion.UID, tc.deletion.GraceEnd = "pod", deletedAt.Add(30*time.Second)
		a := &v1alpha1.Assignment{Spec: v1alpha1.AssignmentSpec{Tombstones: tc.tombstones}}
		if got := tc.deletion.Awaited(away, a, deletedAt.Add(tc.after)); got != tc.want {
			t.Errorf("%s: awaited is %t", tc.name, got)
		}
	}
}
