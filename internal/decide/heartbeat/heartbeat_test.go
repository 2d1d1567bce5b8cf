package heartbeat

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// at returns the time so many seconds into a test.
func at(seconds float64) time.Time {
	return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(seconds * float64(time.Second)))
}

var (
	never   time.Time
	pending = Record{State: v1alpha1.HeartbeatPending}
	healthy = Record{State: v1alpha1.HeartbeatHealthy}
)

func lost(since float64) Record { return Record{State: v1alpha1.HeartbeatLost, LostAt: at(since)} }
func refusing(since float64) Record {
	return Record{State: v1alpha1.HeartbeatLost, LostAt: at(since), Refusing: true}
}
func expired(since float64) Record {
	return Record{State: v1alpha1.HeartbeatExpired, LostAt: at(since)}
}

func withRecord(r Record) *v1alpha1.SyncTarget {
	target := &v1alpha1.SyncTarget{}
	r.Write(target)
	return target
}

func TestNext(t *testing.T) {
	// The timeout is 40s, and the grace period 600s unless a case says otherwise.
	for _, tc := range []struct {
		name     string
		recorded Record
		grace    string
		// The runner is awake at now unless seen says otherwise.
		seen Observation
		now  float64
		want Record
		wake time.Time
	}{
		{"a new target is pending", pending, "", Observation{Since: at(0)}, 1, pending, at(40)},
		{"one that was never seen is never lost", pending, "", Observation{Since: at(0)}, 9000, pending, never},
		{"its first answer", pending, "", Observation{Since: at(0), LastAnswer: at(5)}, 5, healthy, at(45)},
		{"just inside the timeout", healthy, "", Observation{Since: at(0), LastAnswer: at(10)}, 49.9, healthy, at(50)},
		{"at the timeout", healthy, "", Observation{Since: at(0), LastAnswer: at(10)}, 50, lost(50), at(650)},
		{"a late look does not move the deadline", healthy, "", Observation{Since: at(0), LastAnswer: at(10)}, 70, lost(50), at(650)},
		{"just inside the grace period", lost(50), "", Observation{Since: at(0), LastAnswer: at(10)}, 649.9, lost(50), at(650)},
		{"at the grace deadline", lost(50), "", Observation{Since: at(0), LastAnswer: at(10)}, 650, expired(50), never},
		{"no grace period", healthy, "0s", Observation{Since: at(0), LastAnswer: at(10)}, 50, expired(50), never},
		{"a lost target answers", lost(50), "", Observation{Since: at(0), LastAnswer: at(99)}, 99, healthy, at(139)},
		{"an expired target answers", expired(50), "", Observation{Since: at(0), LastAnswer: at(999)}, 999, healthy, at(1039)},

		{"an outage is not held against a healthy target", healthy, "", Observation{Since: at(9000)}, 9039, healthy, at(9040)},
		{"whose grace period starts after it", healthy, "", Observation{Since: at(9000)}, 9040, lost(9040), at(9640)},
		{"a lost target gets a full timeout after an outage", lost(50), "", Observation{Since: at(9000)}, 9039, lost(50), at(9040)},
		{"and then expires", lost(50), "", Observation{Since: at(9000)}, 9040, expired(50), never},
		{"a restart does not renew the grace period", lost(50), "", Observation{Since: at(100)}, 200, lost(50), at(650)},
		{"nor revive an expired target", expired(50), "", Observation{Since: at(9000)}, 9001, expired(50), at(9040)},

		{"a frozen process loses no target", healthy, "", Observation{Since: at(0), Awake: at(10), LastAnswer: at(10)}, 9000, healthy, at(9010)},
		{"and expires none", lost(50), "", Observation{Since: at(0), Awake: at(60), LastAnswer: at(10)}, 9000, lost(50), at(9010)},
		{"once thawed it waits a full timeout", healthy, "", Observation{Since: at(9000), LastAnswer: at(10)}, 9039, healthy, at(9040)},
		{"and takes no old answer for a new one", lost(50), "", Observation{Since: at(9000), LastAnswer: at(10)}, 9001, lost(50), at(9040)},

		{"a refusal is no answer", healthy, "", Observation{Since: at(0), LastAnswer: at(10), LastRefusal: at(45)}, 50, refusing(50), at(85)},
		{"and no silence", refusing(50), "", Observation{Since: at(0), LastAnswer: at(10), LastRefusal: at(9000)}, 9001, refusing(50), at(9040)},
		{"even without a grace period", healthy, "0s", Observation{Since: at(0), LastAnswer: at(10), LastRefusal: at(45)}, 50, refusing(50), at(85)},
		{"the grace period starts when the refusals end", refusing(50), "", Observation{Since: at(0), LastAnswer: at(10), LastRefusal: at(9000)}, 9040, lost(9040), at(9640)},
		{"and then runs out", lost(9040), "", Observation{Since: at(0), LastAnswer: at(10), LastRefusal: at(9000)}, 9640, expired(9040), never},
		{"a restart expires no refusing target", refusing(50), "", Observation{Since: at(9000)}, 9001, refusing(50), at(9040)},
		{"nor does silence right after one", refusing(50), "", Observation{Since: at(9000)}, 9040, lost(9040), at(9640)},
		{"an expired target that refuses is alive", expired(50), "", Observation{Since: at(0), LastAnswer: at(10), LastRefusal: at(9000)}, 9000, refusing(50), at(9040)},
		{"which shows at once after a restart", expired(50), "", Observation{Since: at(9000), LastRefusal: at(9001)}, 9001, refusing(50), at(9040)},
		{"new credentials end the refusal", refusing(50), "", Observation{Since: at(0), LastAnswer: at(99), LastRefusal: at(98)}, 99, healthy, at(139)},
		{"one that has only ever refused is pending", pending, "", Observation{Since: at(0), LastRefusal: at(99)}, 99, pending, never},

		{"a shortened grace period", lost(50), "1m", Observation{Since: at(0), LastAnswer: at(10)}, 110, expired(50), never},
		{"a lengthened grace period", expired(50), "1h", Observation{Since: at(0), LastAnswer: at(10)}, 700, lost(50), at(3650)},
		{"one lengthened during an outage", expired(50), "1h", Observation{Since: at(700)}, 701, lost(50), at(740)},

		{"the timeout is rounded up", healthy, "", Observation{Since: at(0), LastAnswer: at(10.25)}, 50.5, healthy, at(51)},
		{"so is the grace deadline", lost(50), "1500ms", Observation{Since: at(0), LastAnswer: at(10)}, 51.75, lost(50), at(52)},

		{"an answer that status missed renews the grace period", lost(50), "", Observation{Since: at(0), LastAnswer: at(620)}, 660, lost(660), at(1260)},
		{"and counts as being seen", pending, "", Observation{Since: at(0), LastAnswer: at(10)}, 50, lost(50), at(650)},
	} {
		t.Run(tc.name, func(t *testing.T) {
			target := withRecord(tc.recorded)
			if tc.grace != "" {
				grace, err := time.ParseDuration(tc.grace)
				if err != nil {
					t.Fatal(err)
				}
				target.Spec.Heartbeat.GracePeriod = &metav1.Duration{Duration: grace}
			}
			if tc.seen.Awake.IsZero() {
				tc.seen.Awake = at(tc.now)
			}
			got, wake := Next(target, tc.seen, at(tc.now))
			if got != tc.want || !wake.Equal(tc.wake) {
				t.Errorf("got %v and wake at %v, want %v and %v", got, wake, tc.want, tc.wake)
			}
			if got.Write(target); Recorded(target) != got {
				t.Errorf("wrote %v, and read back %v", got, Recorded(target))
			}
		})
	}
}

func TestWrite(t *testing.T) {
	for _, tc := range []struct {
		name     string
		record   Record
		spec     v1alpha1.SyncTargetSpec
		status   metav1.ConditionStatus
		says     string
		deadline time.Time
	}{
		{name: "pending", record: pending, status: metav1.ConditionUnknown, says: "never answered"},
		{name: "healthy", record: healthy, status: metav1.ConditionTrue, says: "answers"},
		{name: "lost", record: lost(50), status: metav1.ConditionFalse, says: "before 2030-01-01T00:10:50Z", deadline: at(650)},
		{
			name: "lost, with a fraction of a second", record: lost(50),
			spec:   v1alpha1.SyncTargetSpec{Heartbeat: v1alpha1.Heartbeat{GracePeriod: &metav1.Duration{Duration: 1500 * time.Millisecond}}},
			status: metav1.ConditionFalse, says: "before 2030-01-01T00:00:52Z", deadline: at(52),
		},
		{name: "refusing", record: refusing(60), status: metav1.ConditionFalse, says: "refuses Holdfast"},
		{name: "expired", record: expired(50), status: metav1.ConditionFalse, says: "fail over", deadline: at(650)},
		{
			name: "expired, never to be evicted", record: expired(50), spec: v1alpha1.SyncTargetSpec{EvictionPolicy: v1alpha1.EvictNever},
			status: metav1.ConditionFalse, says: "only a drain", deadline: at(650),
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			target := withRecord(lost(1))
			target.Spec, target.Generation = tc.spec, 7
			tc.record.Write(target)

			c := meta.FindStatusCondition(target.Status.Conditions, v1alpha1.ConditionHeartbeatHealthy)
			if c.Status != tc.status || c.Reason != string(tc.record.State) || c.ObservedGeneration != 7 || !strings.Contains(c.Message, tc.says) {
				t.Errorf("got %+v, want %s and a message with %q", c, tc.status, tc.says)
			}
			if d := target.Status.GraceDeadline; (d == nil) != tc.deadline.IsZero() || (d != nil && !d.Time.Equal(tc.deadline)) {
				t.Errorf("graceDeadline is %v, want %v", d, tc.deadline)
			}
			again := target.DeepCopy()
			if Recorded(again).Write(again); !equality.Semantic.DeepEqual(target, again) {
				t.Errorf("writing the same record changed the status to %+v", again.Status)
			}
		})
	}
}
