package queue

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

const workers = 16

// turns records the keys that a queue has run, and when.
type turns struct {
	mu    sync.Mutex
	keys  []int
	times []time.Duration
}

// startQueue works on q, with synctest's clock, until the test ends.
func startQueue(t *testing.T, q *Queue[int], do func(key int) error) *turns {
	seen, began := &turns{}, time.Now()
	go q.Work(t.Context(), func(context.Context) bool { return true }, func(_ context.Context, key int) error {
		seen.mu.Lock()
		seen.keys, seen.times = append(seen.keys, key), append(seen.times, time.Since(began))
		seen.mu.Unlock()
		return do(key)
	})
	synctest.Wait()
	return seen
}

func (s *turns) after(d time.Duration) ([]int, []time.Duration) {
	<-time.After(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.keys), slices.Clone(s.times)
}

func TestUrgentKeysTakeTurnsWithABacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, q, release := NewWithT(t), New[int](Options{Workers: workers, MaxBackOff: 20 * time.Second, Timeout: time.Minute}), make(chan struct{})
		for key := range 100 {
			q.Add(key)
		}
		seen := startQueue(t, q, func(int) error { <-release; return nil })
		g.Expect(seen.keys).To(HaveLen(workers))

		q.Hurry(99)
		q.Hurry(98)
		q.Add(98)
		for range 4 {
			release <- struct{}{}
			synctest.Wait()
		}
		g.Expect(seen.keys[workers:]).To(Equal([]int{99, workers, 98, workers + 1}))

		close(release)
		synctest.Wait()
		g.Expect(seen.keys).To(HaveLen(100))
		g.Expect(q.keys).To(BeNil())
		g.Expect(q.active).To(BeZero())
	})
}

func TestAKeyThatIsAddedWhileItRunsRunsOnceMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, q := NewWithT(t), New[int](Options{Workers: workers, MaxBackOff: 20 * time.Second, Timeout: time.Minute})
		q.Add(1)
		seen := startQueue(t, q, func(int) error { <-time.After(time.Second); return nil })
		q.Add(1)
		q.Hurry(1)
		_, times := seen.after(time.Minute)
		g.Expect(times).To(Equal([]time.Duration{0, time.Second}))
	})
}

func TestAFailingKeyBacksOffUntilItSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, q, calls := NewWithT(t), New[int](Options{Workers: workers, MaxBackOff: 20 * time.Second, Timeout: time.Minute}), 0
		q.Add(1)
		seen := startQueue(t, q, func(int) error {
			if calls++; calls == 13 || calls == 15 {
				return nil
			}
			return ErrAgain
		})
		_, times := seen.after(time.Hour)
		g.Expect(times).To(HaveLen(13))
		g.Expect(times[:4]).To(Equal([]time.Duration{0, firstBackOff, 3 * firstBackOff, 7 * firstBackOff}))
		g.Expect(times[12] - times[11]).To(Equal((20 * time.Second)))

		q.Add(1)
		_, times = seen.after(time.Hour)
		g.Expect(times[13:]).To(Equal([]time.Duration{time.Hour, time.Hour + firstBackOff}))
	})
}

func TestTheEarliestDelayCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, q := NewWithT(t), New[int](Options{Workers: workers, MaxBackOff: 20 * time.Second, Timeout: time.Minute})
		seen := startQueue(t, q, func(int) error { return nil })
		for _, delay := range []time.Duration{3 * time.Second, time.Second, 2 * time.Second} {
			q.AddAfter(1, delay)
		}
		q.Add(1)
		_, times := seen.after(time.Minute)
		g.Expect(times).To(Equal([]time.Duration{0, time.Second}))

		q.AddAfter(2, time.Second)
		q.ShutDown()
		q.Add(3)
		keys, _ := seen.after(time.Minute)
		g.Expect(keys).To(Equal([]int{1, 1}))
	})
}

func TestABacklogDelaysNoOtherGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, q := NewWithT(t), NewFair(Options{Workers: 1}, func(key int) int { return key / 10 })
		for _, key := range []int{11, 12, 13, 21, 31, 12} {
			q.Add(key)
		}
		seen := startQueue(t, q, func(int) error { return nil })
		g.Expect(seen.keys).To(Equal([]int{11, 21, 31, 12, 13}))
		g.Expect(q.lines[routine].(*fairQueue[int, int]).groups).To(BeNil())
	})
}

func TestAQueueIsIdleWhileItsKeysOnlyBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, q, results := NewWithT(t), New[int](Options{Workers: workers, MaxBackOff: time.Second}), make(chan error)
		finish := func(err error) { results <- err; synctest.Wait() }
		g.Expect(q.Idle()).To(BeTrue())
		q.Add(1)
		q.Hurry(1)
		g.Expect(q.Idle()).To(BeFalse(), "waiting")
		seen := startQueue(t, q, func(int) error { return <-results })
		g.Expect(q.Idle()).To(BeFalse(), "running")
		q.Add(1)
		finish(nil)
		g.Expect(q.Idle()).To(BeFalse(), "running once more")

		for failures := 1; failures <= 3; failures++ {
			finish(ErrAgain)
			g.Expect(q.Idle()).To(BeTrue(), "backing off")
			seen.after(time.Second)
			g.Expect(q.Idle()).To(BeFalse(), "running after the back-off")
			g.Expect(q.Failures(1)).To(Equal(failures))
		}
		finish(nil)
		g.Expect(q.Idle()).To(BeTrue())
		g.Expect(q.Failures(1)).To(BeZero())
	})
}

func TestOnlyATimeoutGivesWorkADeadline(t *testing.T) {
	for timeout, want := range map[time.Duration]time.Duration{time.Minute: time.Minute, 0: time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			q, began, ended := New[int](Options{Workers: 1, Timeout: timeout}), time.Now(), make(chan time.Duration, 1)
			q.Add(1)
			go q.Work(t.Context(), nil, func(ctx context.Context, _ int) error {
				select {
				case <-ctx.Done():
				case <-time.After(time.Hour):
				}
				ended <- time.Since(began)
				return nil
			})
			NewWithT(t).Expect(<-ended).To(Equal(want))
		})
	}
}
