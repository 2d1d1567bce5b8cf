package runner

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
)

// linkState is what the probes have found.
type linkState struct {
	heartbeat.Observation
	// answered is the cluster that answered the latest probe, and err why none did.
	answered types.UID
	err      error
	// probedAt is when that probe began, and answeredAt when it ended.
	probedAt, answeredAt time.Time
	// tied is the cluster that the SyncTarget is tied to, if any.
	tied types.UID
	// spoiled is true once another cluster has answered after the watches began.
	// Their caches and resource versions are then worth nothing.
	spoiled bool
}

// up reports whether the right cluster answered the latest probe.
func (s linkState) up() bool {
	return s.err == nil && s.answered != "" && s.answered == s.tied && !s.spoiled
}

// link is the gate that all work on a target waits behind.
type link struct {
	kick chan struct{}

	mu sync.Mutex
	linkState
	// open is closed while the link is up.
	open  chan struct{}
	wasUp bool
}

func newLink() *link {
	l := &link{kick: make(chan struct{}, 1), open: make(chan struct{})}
	l.Since = time.Now()
	l.Awake = l.Since
	return l
}

func (l *link) state() linkState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.linkState
}

// update changes the state, and reports whether that brought the link back.
func (l *link) update(change func(*linkState)) (back bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.up()
	change(&l.linkState)
	l.spoiled = l.spoiled || (l.wasUp && l.err == nil && l.answered != l.tied)
	switch up := l.up(); {
	case up && !before:
		close(l.open)
		back, l.wasUp = l.wasUp, true
	case before && !up:
		l.open = make(chan struct{})
	}
	if l.up() {
		l.LastAnswer = l.answeredAt
	}
	return back
}

func (l *link) tie(cluster types.UID) { l.update(func(s *linkState) { s.tied = cluster }) }

// hear takes an answer that came outside a probe, and has a probe report it.
func (l *link) hear(cluster types.UID) {
	now := time.Now()
	l.update(func(s *linkState) { s.answered, s.err, s.probedAt, s.answeredAt = cluster, nil, now, now })
	l.probeNow()
}

// await blocks until the link is up, and returns false if ctx ends first.
func (l *link) await(ctx context.Context) bool {
	l.mu.Lock()
	open := l.open
	l.mu.Unlock()
	select {
	case <-open:
		return true
	case <-ctx.Done():
		return false
	}
}

// probeNow brings the next probe forward.
func (l *link) probeNow() {
	select {
	case l.kick <- struct{}{}:
	default:
	}
}
