package main

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/test/envtest"
)

// requestDelay keeps a slow link from being a silent one, although a new connection meets it twice.
const requestDelay = heartbeatTimeout / 4

// saboteur carries faults out, and tells the truth of them.
type saboteur struct {
	*fleet
	truth  *truth
	report *report
	// turns has a lock for each side's silences. Without it, the end of one would end another.
	turns map[string]*sync.Mutex
}

func newSaboteur(f *fleet, t *truth, r *report) *saboteur {
	s := &saboteur{fleet: f, truth: t, report: r, turns: map[string]*sync.Mutex{}}
	for side := range f.links {
		s.turns[side] = &sync.Mutex{}
	}
	return s
}

// inflict waits for a fault's start, and returns when it is over.
func (s *saboteur) inflict(ctx context.Context, f fault) error {
	if !pause(ctx, f.start) {
		return ctx.Err()
	}
	if f.silences() {
		s.turns[f.side].Lock()
		defer s.turns[f.side].Unlock()
	}
	began := time.Now()
	s.report.fault(f)
	if err := s.apply(ctx, f); err != nil {
		return fmt.Errorf("%s: %w", f, err)
	}
	if f.silences() || f.blocksStatus() {
		s.truth.record(func() {
			s.truth.round.silences[f.side] = append(s.truth.round.silences[f.side], span{began, time.Now()})
		})
	}
	return nil
}

func (s *saboteur) apply(ctx context.Context, f fault) error {
	link := s.links[f.side]
	var rule *envtest.Rule
	switch f.trouble {
	case drain:
		return s.drain(ctx, f)
	case kill:
		return s.kill(ctx, f.length)
	case restartHub:
		return s.Hub.Restart(ctx)
	case dropConnection:
		link.DropConnections()
		return nil
	case shortCut, longCut:
		link.Cut()
	case hang:
		link.Hang()
	case failRequests:
		rule = link.Inject(f.requests.match, envtest.FailWith(f.code)).EndWatches()
	case swallow:
		rule = link.Inject(f.requests.match, envtest.Swallow()).EndWatches()
	case delay:
		rule = link.Inject(f.requests.match, envtest.Delay(requestDelay))
	case dropResponses:
		// A watch's answer never ends, so one that met this rule would stay silent long after it.
		match := f.requests.match
		match.Where = func(r envtest.Request) bool { return r.Verb != "watch" && f.requests.match.Matches(r) }
		rule = link.Inject(match, envtest.DropResponse())
	case freeze:
		rule = link.Inject(f.requests.match, envtest.Freeze())
	}
	pause(ctx, f.length)
	if rule == nil {
		return link.Restore()
	}
	rule.Remove()
	return nil
}

func (s *saboteur) drain(ctx context.Context, f fault) error {
	// The webhook must see evictAfter change, so these wait for the operator to be back.
	setEvictAfter := func(value string) error {
		return insist(ctx, "writing evictAfter", func(ctx context.Context) error {
			return s.Hub.Client.Patch(ctx, syncTarget(f.side), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"evictAfter":`+value+`}}`)))
		})
	}
	now := time.Now()
	s.truth.record(func() { s.truth.round.drainedAt[f.side] = now })
	if err := setEvictAfter(`"` + now.UTC().Format(time.RFC3339) + `"`); err != nil {
		return err
	}
	pause(ctx, f.length)
	return setEvictAfter("null")
}

// kill starts the operator again as a kubelet would: it exits with 1 if a fault
// meets its first requests. Any other end, such as a panic's, fails the run.
func (s *saboteur) kill(ctx context.Context, downtime time.Duration) error {
	if err := s.KillOperator(); err != nil {
		return err
	}
	pause(ctx, downtime)
	for deadline := time.Now().Add(patience); ; {
		err := s.StartOperator(ctx)
		if err == nil || !strings.Contains(err.Error(), "exit status 1") || time.Now().After(deadline) || !pause(ctx, time.Second) {
			return err
		}
	}
}
