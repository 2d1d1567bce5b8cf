package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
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
	for _, side := range append([]string{hubSide}, targetNames...) {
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
	// A target that refuses still answers, so that gives no cause to move.
	if (f.silences() && f.trouble != refuse) || f.blocksStatus() {
		s.truth.record(func() {
			s.truth.round.silences[f.side] = append(s.truth.round.silences[f.side], span{began, time.Now()})
		})
	}
	return nil
}

func (s *saboteur) apply(ctx context.Context, f fault) error {
	if f.side == userSide {
		return s.perform(ctx, f)
	}
	link := s.link(f.side)
	var rule *envtest.Rule
	switch f.trouble {
	case drain:
		return s.drain(ctx, f)
	case noRoom:
		return s.fill(ctx, f)
	case refuse:
		rule = link.Inject(envtest.Match{}, envtest.FailWith(http.StatusUnauthorized)).EndWatches()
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

// fill keeps a target from starting pods, by cordoning its nodes.
func (s *saboteur) fill(ctx context.Context, f fault) error {
	setUnschedulable := func(value bool) error {
		return insist(ctx, "cordoning nodes", func(ctx context.Context) error {
			var nodes corev1.NodeList
			cluster := s.clusters[f.side].Client
			err := cluster.List(ctx, &nodes)
			for i := 0; err == nil && i < len(nodes.Items); i++ {
				err = cluster.Patch(ctx, &nodes.Items[i], client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, value)))
			}
			return err
		})
	}
	if err := setUnschedulable(true); err != nil {
		return err
	}
	pause(ctx, f.length)
	return setUnschedulable(false)
}

// kill starts the operator again as a kubelet would: it exits with 1 if a fault
// meets its first requests. Any other end, such as a panic's, fails the run.
func (s *saboteur) kill(ctx context.Context, downtime time.Duration) error {
	start, err := s.killOne()
	if err != nil {
		return err
	}
	pause(ctx, downtime)
	for deadline := time.Now().Add(patience); ; {
		err := start(ctx)
		if err == nil || !strings.Contains(err.Error(), "exit status 1") || time.Now().After(deadline) || !pause(ctx, time.Second) {
			return err
		}
	}
}
