package tokens

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/engine/teardown"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Store is the target's side of the tokens: their Secrets there.
type Store struct {
	Target    *target.Target
	Writer    *target.Writer
	Inventory *inventory.Inventory
	Inspector teardown.Inspector
}

// secrets returns the cache of Holdfast's Secrets on the target, once it is filled.
func (s Store) secrets(ctx context.Context) (*inventory.Copies, error) {
	secrets := s.Inventory.Of(translate.Secrets)
	if secrets == nil {
		return nil, queue.ErrAgain
	}
	select {
	case <-secrets.Filled():
		return secrets, nil
	case <-ctx.Done():
		return nil, queue.ErrAgain
	}
}

// write updates the existing Secret, or creates one if that is nil. It never takes over someone else's.
func (s Store) write(ctx context.Context, want, existing *translate.Object) (*translate.Object, error) {
	if existing == nil {
		translate.CreateOnly(want)
	} else {
		want.SetUID(existing.GetUID())
	}
	o, err := s.Writer.Apply(ctx, translate.Secrets.GroupVersionResource, want)
	if apierrors.IsConflict(err) {
		// Either the cache is behind, or the name is someone else's.
		if o, err = s.Target.Get(ctx, translate.Secrets.GroupVersionResource, want.GetNamespace(), want.GetName()); err != nil {
			return nil, err
		}
		if _, ours := s.Target.Owner.TokenOf(o); o != nil && !ours {
			return nil, errors.New("the target has a Secret of this name that Holdfast did not make; remove it, since pods need the name for their hub token")
		}
		return nil, queue.ErrAgain
	} else if err != nil {
		return nil, err
	}
	if _, ours := s.Target.Owner.TokenOf(o); !ours {
		return nil, errors.New("the target's admission removed Holdfast's label or annotation from the Secret")
	}
	return o, nil
}
