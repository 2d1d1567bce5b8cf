package replica

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestMaySend(t *testing.T) {
	now := time.Now()
	for name, test := range map[string]struct {
		renewal age
		writes  bool
	}{
		"just renewed":                {ageOf(now, now), true},
		"the window's last moment":    {ageOf(now, now.Add(8*time.Second-1)), true},
		"the window's end":            {ageOf(now, now.Add(8*time.Second)), false},
		"the machine has slept":       {age{monotonic: time.Second, wall: time.Hour}, false},
		"the wall clock was set back": {age{monotonic: 9 * time.Second, wall: -time.Hour}, false},
		"set back within the window":  {age{monotonic: time.Second, wall: -time.Hour}, true},
		"the Lease is given up":       {ageOf(time.Time{}, now), false},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(maySend(http.MethodGet, test.renewal)).To(BeTrue())
			for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
				g.Expect(maySend(method, test.renewal)).To(Equal(test.writes), method)
			}
		})
	}
}

func TestWhenALeaseHasExpired(t *testing.T) {
	first := time.Now()
	for name, test := range map[string]struct {
		version string
		seconds *int32
		after   time.Duration
		want    bool
	}{
		"at the end of its duration":        {"1", new(int32(10)), 10 * time.Second, false},
		"past its duration":                 {"1", new(int32(10)), 10*time.Second + 1, true},
		"renewed, however late it is seen":  {"2", new(int32(10)), time.Hour, false},
		"a longer duration is respected":    {"1", new(int32(60)), time.Minute, false},
		"past a longer duration":            {"1", new(int32(60)), time.Minute + 1, true},
		"a shorter duration is not trusted": {"1", new(int32(1)), 10 * time.Second, false},
		"no duration":                       {"1", nil, 10 * time.Second, false},
		"no duration, and past the default": {"1", nil, 10*time.Second + 1, true},
	} {
		t.Run(name, func(t *testing.T) {
			lease := &coordinationv1.Lease{
				ObjectMeta: metav1.ObjectMeta{ResourceVersion: "1"},
				// The holder's clock is a day behind.
				Spec: coordinationv1.LeaseSpec{LeaseDurationSeconds: test.seconds, RenewTime: new(metav1.NewMicroTime(first.AddDate(0, 0, -1)))},
			}
			seen, now := observation{}.update(lease, first), first.Add(test.after)
			lease.ResourceVersion = test.version
			NewWithT(t).Expect(seen.update(lease, now).expired(lease, now)).To(Equal(test.want))
		})
	}
}
