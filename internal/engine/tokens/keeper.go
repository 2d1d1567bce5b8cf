// Package tokens keeps, on a target, the Secrets that hold the tokens with which pods reach the hub.
//
// Such a Secret is Holdfast's, but is no copy: it has no original, so it is never counted, judged as missing or
// made an orphan. Which tokens are needed follows from the originals that are sent. What is on the target has no say.
package tokens

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
	"github.com/holdfast-dev/holdfast/internal/kube/timing"
)

// Keeper makes, renews and clears away the tokens of one target, from a queue of its own.
type Keeper struct {
	issuer *Issuer
	store  Store
	target *target.Target
	queue  *queue.Queue[types.NamespacedName]

	mu   sync.Mutex
	sets map[string]*Set
}

// NewKeeper returns a Keeper that does nothing until it runs.
func NewKeeper(t *target.Target, issuer *Issuer, store Store, timings timing.Timings) *Keeper {
	return &Keeper{issuer: issuer, store: store, target: t, queue: target.NewQueue[types.NamespacedName](timings), sets: map[string]*Set{}}
}

// Open returns the Set of a hub namespace, in place of any earlier one.
func (k *Keeper) Open(name string, namespace Namespace) *Set {
	s := &Set{keeper: k, name: name, namespace: namespace, tokens: map[string]*token{}}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.sets[name] = s
	return s
}

// Close stops all work on a hub namespace's tokens, and leaves their Secrets as they are.
func (k *Keeper) Close(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.sets, name)
}

// Run works until ctx ends.
func (k *Keeper) Run(ctx context.Context) { k.queue.Work(ctx, k.target.Await, k.sync) }

func (k *Keeper) sync(ctx context.Context, key types.NamespacedName) error {
	k.mu.Lock()
	set := k.sets[key.Namespace]
	k.mu.Unlock()
	if set == nil {
		return nil
	}

	before, wrote := set.begin(key.Name)
	s := &step{issuer: k.issuer, store: k.store, owner: k.target.Owner, namespace: set.namespace, key: key, wrote: wrote}
	reached, err := s.run(ctx)
	if !s.next.IsZero() {
		k.queue.AddAfter(key, time.Until(s.next))
	}

	result := outcome{progress: reached}
	switch {
	case reached == unchanged:
		result = before
	case err == nil || errors.Is(err, target.ErrPaused):
	case k.target.Transient(err):
		result.failure = before.failure
	default:
		if result.failure = target.FailureOf(err); result.failure != before.failure {
			log.FromContext(ctx).Info("Cannot sync", "kind", translate.Secrets.Name, "namespace", key.Namespace, "name", key.Name, "cause", result.failure.Message)
		}
		k.target.NoteFailure(err)
	}
	set.finish(key.Name, result)
	set.namespace.TokenSynced(result != before, result.failure.Unauthorized != before.failure.Unauthorized)
	return k.store.Writer.Retry(err)
}
