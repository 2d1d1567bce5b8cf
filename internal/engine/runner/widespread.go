package runner

import (
	"context"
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

// onSeveral reports whether a namespace is meant to run on more than one target. Each of
// its targets asks every second, so with many, one reading of their Assignments serves all.
func (s *Source) onSeveral(ctx context.Context, namespace string) (bool, error) {
	if _, known := s.widespread.Load(namespace); known {
		return true, nil
	}
	var all v1alpha1.AssignmentList
	err := s.Cache.List(ctx, &all, client.MatchingFields{lookup.ByNamespace: namespace}, client.UnsafeDisableDeepCopy)
	several := mirror.Several(all.Items)
	if several && len(all.Items) > manyTargets {
		s.widespread.Store(namespace, true)
		time.AfterFunc(widespreadMemory, func() { s.widespread.Delete(namespace) })
	}
	return several, err
}
