package agent

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
)

const (
	firstDelay = 100 * time.Millisecond
	// maxDelay equals the shortest heartbeat timeout that a SyncTarget can have, so that no pause outlasts one.
	maxDelay = 2 * time.Second
	// maxRefusedDelay is longer, as a refusal costs the operator a TLS handshake
	// and usually lasts until somebody acts.
	maxRefusedDelay = 5 * time.Second
	// A tunnel that breaks sooner than settled counts as a failed attempt.
	settled = time.Second

	remindEvery = time.Minute
)

// backoff spaces attempts out. Its jitter keeps a fleet that lost the operator
// together from coming back in step.
type backoff struct{ limit time.Duration }

// next returns the pause after an attempt that failed with err.
func (b *backoff) next(err error) time.Duration {
	ceiling := maxDelay
	if _, refused := errors.AsType[*tunnel.Refusal](err); refused {
		ceiling = maxRefusedDelay
	}
	b.limit = min(max(2*b.limit, firstDelay), ceiling)
	return b.limit/2 + rand.N(b.limit/2)
}

// afterLoss returns the pause after a tunnel of that age has broken.
func (b *backoff) afterLoss(age time.Duration) time.Duration {
	if age >= settled {
		b.limit = 0
	}
	return b.next(nil)
}

// repeats keeps an outage from filling the log.
type repeats struct {
	cause string
	at    time.Time
}

// numbers are the ports and times by which two errors of one cause differ.
var numbers = regexp.MustCompile(`\d+`)

// due reports whether err has a new cause, or one that was last logged a while ago.
func (r *repeats) due(err error, now time.Time) bool {
	cause := numbers.ReplaceAllString(err.Error(), "")
	if cause == r.cause && now.Sub(r.at) < remindEvery {
		return false
	}
	r.cause, r.at = cause, now
	return true
}
