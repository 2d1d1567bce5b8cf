package copies

import (
	"context"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
)

// endpoints handles Endpoints. Those of a Service with a selector are a cluster's own, and before Kubernetes 1.33 no label says so.
type endpoints struct{ plain }

func (endpoints) admit(ctx context.Context, s *step) (binding.Progress, bool, error) {
	service := s.hub.Originals.Get(translate.Services, s.binding.Namespace, s.name)
	if service == nil && s.existing == nil && s.hub.Policy.RunsControllers {
		var err error
		if service, err = s.hub.Originals.GetLive(ctx, translate.Services, s.binding.Namespace, s.name); err != nil {
			return binding.Waiting, false, err
		}
	}
	return binding.Withheld, service == nil || !translate.HasSelector(service), nil
}
