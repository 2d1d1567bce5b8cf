package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/hub/history"
)

// shared lets callers share a live read without ever getting one that began
// before they asked. Sixteen deletions at once then cost two reads, not sixteen.
type shared[T any] struct {
	mu    sync.Mutex
	began time.Time
	value T
}

func (s *shared[T]) get(read func() (T, error)) (T, error) {
	asked := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.began.After(asked) {
		return s.value, nil
	}
	began := time.Now()
	value, err := read()
	if err == nil {
		s.began, s.value = began, value
	}
	return value, err
}

// evidence is what the hub says, live, before a copy is deleted or orphaned.
type evidence struct {
	hub        retention.Hub
	assignment *v1alpha1.Assignment
	ledger     history.Ledger
}

// gather reads the evidence for a binding. It comes with an error only if its hub is HubUnreachable.
func (r *Runner) gather(ctx context.Context, b *binding) (evidence, error) {
	e, err := b.evidence.get(func() (evidence, error) {
		cached, live := b.view().assignment, &v1alpha1.Assignment{}
		switch err := r.source.Live.Get(ctx, client.ObjectKeyFromObject(cached), live); {
		case apierrors.IsNotFound(err) || (err == nil && live.UID != cached.UID):
			return evidence{hub: retention.HubRemoving}, nil
		case err != nil:
			return evidence{}, fmt.Errorf("reading Assignment %s: %w", cached.Name, err)
		}
		ledger, err := r.source.History.Sync(ctx)
		if err != nil {
			return evidence{}, err
		}
		homes, err := r.homesOf(ctx, b.namespace)
		if err != nil {
			return evidence{}, err
		}
		_, hub, err := r.hubState(ctx, append(homes, cached.Namespace)...)
		return evidence{hub: hub, assignment: live, ledger: ledger}, err
	})
	if err != nil {
		return evidence{hub: retention.HubUnreachable}, err
	}
	return e, nil
}

// errPaused stops a step at its first write to a paused target.
var errPaused = errors.New("the target is paused")

// hubState reads, live, the SyncTarget and whether a removal is under way.
func (r *Runner) hubState(ctx context.Context, homes ...string) (*v1alpha1.SyncTarget, retention.Hub, error) {
	cached, live := r.Target(), &v1alpha1.SyncTarget{}
	switch err := r.source.Live.Get(ctx, client.ObjectKeyFromObject(cached), live); {
	case apierrors.IsNotFound(err) || (err == nil && live.UID != cached.UID):
		return cached, retention.HubRemoving, nil
	case err != nil:
		return cached, retention.HubUnreachable, fmt.Errorf("reading SyncTarget %s: %w", cached.Name, err)
	case live.Spec.Paused:
		return live, retention.HubUnreachable, errPaused
	}
	switch removing, err := r.source.Removal.UnderWay(ctx, append(homes, cached.Namespace)...); {
	case err != nil:
		return live, retention.HubUnreachable, err
	case removing:
		return live, retention.HubRemoving, nil
	}
	return live, retention.HubNormal, nil
}
