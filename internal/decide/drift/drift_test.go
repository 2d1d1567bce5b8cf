package drift

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAFightBacksOffToTheLongestWait(t *testing.T) {
	g, now := NewWithT(t), time.Unix(1000, 0)
	var r Repairs
	var waits []time.Duration
	for i := range 7 {
		cause, _ := r.Fight(now, time.Minute)
		fights := cause != ""
		g.Expect(fights).To(Equal(i > freeRepairs), "before change %d", i)
		wait := r.Wait("theirs", now, time.Minute)
		waits, now = append(waits, wait), now.Add(wait)
		g.Expect(r.Wait("theirs", now, time.Minute)).To(BeZero())
		r.Made(now)
	}
	g.Expect(waits).To(Equal([]time.Duration{0, 0, 0, 2400 * time.Millisecond, 12 * time.Second, time.Minute, time.Minute}))

	_, left := r.Fight(now, time.Minute)
	cause, _ := r.Fight(now.Add(left), time.Minute)
	g.Expect(cause).To(BeEmpty(), "a fight ends by itself")
	g.Expect(r.Wait("again", now.Add(3*time.Minute), time.Minute)).To(BeZero())
	g.Expect(r).To(BeZero(), "and is then forgotten")
}
