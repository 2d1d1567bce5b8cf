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
	// A target is behind once its writes have had to wait for this long, with no pause of that length.
	behindAfter = 2 * time.Second
)

// pace is this replica's part of the hub's budget of writes. It allows a burst of one second's.
type pace struct {
	perSecond int
	limiter   *rate.Limiter
}

func newPace(perSecond int) *pace {
	return &pace{perSecond, rate.NewLimiter(rate.Limit(perSecond), perSecond)}
}

func (p *pace) shareAmong(replicas int) {
	replicas = max(replicas, 1)
	p.limiter.SetLimit(rate.Limit(p.perSecond) / rate.Limit(replicas))
	p.limiter.SetBurst(max(p.perSecond/replicas, 1))
}

// yield spends a write without waiting. The debt is bounded, so that mirrors slow down and do not stop.
func (p *pace) yield() {
	if p.limiter.Tokens() > -float64(p.limiter.Burst()) {
		p.limiter.Reserve()
	}
}

// account is one target's turn in the pace. Only one of its writes at a time stands
// in the line, so targets that wait get equal parts, however much each has to write.
type account struct {
	pace *pace
	turn chan struct{}

	mu      sync.Mutex
	waiting bool
	// since and until span the latest run of writes that had to wait.
	since, until time.Time
}

func (p *pace) newAccount() *account { return &account{pace: p, turn: make(chan struct{}, 1)} }

// spend returns when a write of that size may be sent.
func (a *account) spend(ctx context.Context, size int) error {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for range 1 + size/writeUnit {
		if a.pace.limiter.Allow() {
			continue
		}
		a.setWaiting(true)
		err := a.pace.limiter.Wait(ctx)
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
