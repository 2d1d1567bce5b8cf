package runner

import (
	"context"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// A namespace with more than manyTargets Assignments is taken to stay on several for widespreadMemory.
const (
	manyTargets      = 8
	widespreadMemory = time.Second
)

// widespread remembers the namespaces that were just found to be on many targets. Each
// of their targets asks every second, so one reading of their Assignments serves all.
type widespread struct {
	cache client.Reader
	known sync.Map
}

// onSeveral reports whether a namespace is meant to run on more than one target.
func (w *widespread) onSeveral(ctx context.Context, namespace string) (bool, error) {
	if _, known := w.known.Load(namespace); known {
		return true, nil
	}
	var all v1alpha1.AssignmentList
	err := w.cache.List(ctx, &all, client.MatchingFields{lookup.ByNamespace: namespace}, client.UnsafeDisableDeepCopy)
	several := mirror.Several(all.Items)
	if several && len(all.Items) > manyTargets {
		w.known.Store(namespace, true)
		time.AfterFunc(widespreadMemory, func() { w.known.Delete(namespace) })
	}
	return several, err
}
