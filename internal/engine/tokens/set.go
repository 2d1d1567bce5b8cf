package tokens

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/engine/teardown"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// Namespace is what a Keeper needs to know of a hub namespace that is placed on its target.
type Namespace interface {
	// Placement returns the Assignment, and the namespace's name on the target, which is empty while that is not known.
	Placement() (assignment *v1alpha1.Assignment, targetNamespace string)
	// Grant returns the token that a Secret is to hold, if an original that is sent needs it.
	Grant(secret string) (translate.Grant, bool)
	// Gather reads the hub live, before a delete.
	Gather(ctx context.Context) (teardown.Evidence, error)
	// TokenSynced hears of each look at a token: whether it changed the Set's Report, and whether a refusal for lack of rights came or went.
	TokenSynced(changed, rightsChanged bool)
}

// progress is where a token stands.
type progress int

const (
	unvisited progress = iota
	// waiting is needed, and could not be written yet.
	waiting
	// settled has nothing to be done for now.
	settled
	// absent is neither needed nor on the target.
	absent
	// unchanged is the result of a step that could not look at the token.
	unchanged
)

type outcome struct {
	progress progress
	failure  target.Failure
}

type token struct {
	outcome
	queued, running bool
	// wrote belongs to the token's step, of which one runs at a time.
	wrote watchcache.Written
}

// Set is the tokens of one hub namespace, by the names of their Secrets.
type Set struct {
	keeper    *Keeper
	name      string
	namespace Namespace

	mu     sync.Mutex
	tokens map[string]*token
}

// Add has a token looked at, because it may have become needed, or its Secret has changed.
func (s *Set) Add(secret string) {
	s.mu.Lock()
	s.token(secret).queued = true
	s.mu.Unlock()
	s.keeper.queue.Add(types.NamespacedName{Namespace: s.name, Name: secret})
}

// Revisit has every known token looked at.
func (s *Set) Revisit() {
	s.mu.Lock()
	secrets := slices.Collect(maps.Keys(s.tokens))
	s.mu.Unlock()
	for _, secret := range secrets {
		s.Add(secret)
	}
}

// Report sums up a Set.
type Report struct {
	// Unvisited is true while a token has not been looked at, Waiting while one could not be written yet, and Busy while a look is due.
	Unvisited, Waiting, Busy bool
	// Failures is by the name of the Secret.
	Failures map[string]target.Failure
}

// Report returns where the tokens stand.
func (s *Set) Report() Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	var r Report
	for secret, t := range s.tokens {
		r.Busy = r.Busy || t.queued || t.running
		if t.failure.Message == "" {
			r.Unvisited, r.Waiting = r.Unvisited || t.progress == unvisited, r.Waiting || t.progress == waiting
			continue
		}
		if r.Failures == nil {
			r.Failures = map[string]target.Failure{}
		}
		r.Failures[secret] = t.failure
	}
	return r
}

// Idle reports whether nothing is left to be done for the tokens.
func (r Report) Idle() bool { return !r.Unvisited && !r.Waiting && !r.Busy && len(r.Failures) == 0 }

// token returns a token's record, made if need be. The caller holds the lock.
func (s *Set) token(secret string) *token {
	if s.tokens[secret] == nil {
		s.tokens[secret] = &token{}
	}
	return s.tokens[secret]
}

func (s *Set) begin(secret string) (outcome, *watchcache.Written) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.token(secret)
	t.queued, t.running = false, true
	return t.outcome, &t.wrote
}

func (s *Set) finish(secret string, result outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.token(secret)
	if t.outcome, t.running = result, false; result.progress == absent && !t.queued {
		delete(s.tokens, secret)
	}
}
