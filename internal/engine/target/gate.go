package target

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/heartbeat"
)

// State is what the probes have found.
type State struct {
	heartbeat.Observation
	// Answered is the cluster that answered the latest probe, and Err why none did.
	Answered types.UID
	Err      error
	// Tied is the cluster that the SyncTarget's status names, if any.
	Tied types.UID
	// Spoiled is true once another cluster has answered after the watches began, or the right one has lost some of its past.
	// Their caches and resource versions are then worth nothing, and the runner must be replaced.
	Spoiled bool

	// probedAt is when the latest probe began, and answeredAt when it ended.
	probedAt, answeredAt time.Time
	// failedAt is when a request last found the link broken.
	failedAt time.Time
}

// Up reports whether the right cluster answered the latest probe.
func (s State) Up() bool {
	return s.Err == nil && s.Answered != "" && s.Answered == s.Tied && !s.Spoiled
}

// gate holds back all work on a target while its State is not up.
type gate struct {
	// probeWanted asks for a probe ahead of time.
	probeWanted chan struct{}

	mu    sync.Mutex
	state State
	// open is a closed channel while the state is up.
	open  chan struct{}
	wasUp bool
}

func newGate() *gate {
	g := &gate{probeWanted: make(chan struct{}, 1), open: make(chan struct{})}
	g.state.Since = time.Now()
	g.state.Awake = g.state.Since
	return g
}

func (g *gate) current() State {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.state
}

// update changes the state, and reports whether that brought back a target which had been up before.
func (g *gate) update(change func(*State)) (back bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &g.state
	before := s.Up()
	change(s)
	if s.Err != nil && g.wasUp {
		s.failedAt = time.Now()
	}
	s.Spoiled = s.Spoiled || (g.wasUp && s.Err == nil && s.Answered != s.Tied)
	switch up := s.Up(); {
	case up && !before:
		close(g.open)
		back, g.wasUp = g.wasUp, true
	case before && !up:
		g.open = make(chan struct{})
	}
	if s.Up() {
		s.LastAnswer = s.answeredAt
	}
	return back
}

// noteAnswer takes an answer that came outside a probe, and asks for a probe, which will report it.
func (g *gate) noteAnswer(cluster types.UID) {
	now := time.Now()
	g.update(func(s *State) { s.Answered, s.Err, s.probedAt, s.answeredAt = cluster, nil, now, now })
	g.probeNow()
}

func (g *gate) await(ctx context.Context) bool {
	g.mu.Lock()
	open := g.open
	g.mu.Unlock()
	select {
	case <-open:
		return true
	case <-ctx.Done():
		return false
	}
}

func (g *gate) probeNow() {
	select {
	case g.probeWanted <- struct{}{}:
	default:
	}
}
