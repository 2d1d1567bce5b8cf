package copies

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/desired"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
)

type cronJobs struct{ plain }

// admit keeps a CronJob that resumes after a move from repeating a run that the other side has started meanwhile.
func (cronJobs) admit(ctx context.Context, s *step) (binding.Progress, bool, error) {
	if !s.paired() || desired.OnStandby(s.Assignment) {
		return binding.Waiting, true, nil
	}
	patch := translate.TakenTickPatch(s.original, s.existing)
	if patch == nil {
		return binding.Waiting, true, nil
	}
	if err := s.maySend(); err != nil {
		return binding.Waiting, false, err
	}
	patched, err := s.remote.Writer.Patch(ctx, s.kind.GroupVersionResource, s.existing, types.MergePatchType, patch, "status")
	if err != nil {
		return binding.Waiting, false, fmt.Errorf("recording the run that another target has started: %w", err)
	}
	s.see(patched)
	return binding.Waiting, true, nil
}
