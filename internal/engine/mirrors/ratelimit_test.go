package mirrors

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

// load is a target that writes as fast as it may.
type load struct{ workers, size int }

// writesIn returns how many writes each load gets in ten seconds of a test's clock, after the burst is spent.
func writesIn(t *testing.T, r *rateLimit, statusesPerSecond int, loads ...load) []int {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	r.limiter.AllowN(time.Now(), r.limiter.Burst())
	var running sync.WaitGroup
	counts := make([]atomic.Int64, len(loads))
	for i, l := range loads {
		a := r.newAccount()
		for range l.workers {
			running.Go(func() {
				for a.spend(ctx, l.size) == nil {
					counts[i].Add(1)
				}
			})
		}
	}
	for range 10 * statusesPerSecond {
		r.yield()
		<-time.After(time.Second / time.Duration(statusesPerSecond))
	}
	running.Wait()
	writes := make([]int, len(loads))
	for i := range counts {
		writes[i] = int(counts[i].Load())
	}
	return writes
}

func TestRateLimit(t *testing.T) {
	for name, test := range map[string]struct {
		replicas, statuses int
		loads              []load
		want               []int
	}{
		"one target has it all":       {1, 0, []load{{8, 0}}, []int{1000}},
		"more workers earn no more":   {1, 0, []load{{8, 0}, {1, 0}}, []int{500, 500}},
		"large objects count as more": {1, 0, []load{{1, 4 * writeUnit}, {1, 0}}, []int{100, 500}},
		"replicas share":              {4, 0, []load{{8, 0}}, []int{250}},
		"statuses come first":         {1, 60, []load{{8, 0}}, []int{400}},
		"and do not stop mirrors":     {1, 500, []load{{8, 0}}, []int{12}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRateLimit(100)
				r.shareAmong(test.replicas)
				for i, writes := range writesIn(t, r, test.statuses, test.loads...) {
					NewWithT(t).Expect(writes).To(BeNumerically("~", test.want[i], 4))
				}
			})
		})
	}
}
