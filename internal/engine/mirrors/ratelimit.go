package mirrors

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// writeUnit is how many bytes count as one write.
	writeUnit = 16 << 10
	// behindAfter is how long a target's writes must keep having to wait before it counts as behind. A pause of that length ends it.
	behindAfter = 2 * time.Second
)

// rateLimit is this replica's part of the hub's budget of writes. It allows a burst of one second's writes.
type rateLimit struct {
	perSecond int
	limiter   *rate.Limiter
}

func newRateLimit(perSecond int) *rateLimit {
	return &rateLimit{perSecond, rate.NewLimiter(rate.Limit(perSecond), perSecond)}
}

func (r *rateLimit) shareAmong(replicas int) {
	replicas = max(replicas, 1)
	r.limiter.SetLimit(rate.Limit(r.perSecond) / rate.Limit(replicas))
	r.limiter.SetBurst(max(r.perSecond/replicas, 1))
}

// yield counts a write that does not wait. The limiter goes into debt by at most one burst, so that mirrors slow down and do not stop.
func (r *rateLimit) yield() {
	if r.limiter.Tokens() > -float64(r.limiter.Burst()) {
		r.limiter.Reserve()
	}
}

// account is one target's use of the rate limit. Only one of its writes at a time waits
// at the limiter, so targets that wait get equal parts, however many workers each has.
type account struct {
	rateLimit *rateLimit
	turn      chan struct{}

	mu      sync.Mutex
	waiting bool
	// since and until span the latest run of writes that had to wait.
	since, until time.Time
}

func (r *rateLimit) newAccount() *account {
	return &account{rateLimit: r, turn: make(chan struct{}, 1)}
}

// spend returns when a write of that size may be sent.
func (a *account) spend(ctx context.Context, size int) error {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for range 1 + size/writeUnit {
		if a.rateLimit.limiter.Allow() {
			continue
		}
		a.setWaiting(true)
		err := a.rateLimit.limiter.Wait(ctx)
		if a.setWaiting(false); err != nil {
			return err
		}
	}
	return nil
}

func (a *account) setWaiting(waiting bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if waiting && now.Sub(a.until) > behindAfter {
		a.since = now
	}
	a.waiting, a.until = waiting, now
}

// behind reports whether the target has more to write than its part allows.
func (a *account) behind() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.waiting {
		return time.Since(a.since) > behindAfter
	}
	return a.until.Sub(a.since) > behindAfter && time.Since(a.until) < behindAfter
}
