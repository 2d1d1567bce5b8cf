package copies

import (
	"context"
	"time"

	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
)

// jobs handles Jobs, which run on one target only, and only once.
type jobs struct{ plain }

func (h jobs) admit(ctx context.Context, s *step) (binding.Progress, bool, error) {
	return run{s, h}.admit(ctx)
}

func (h jobs) create(ctx context.Context, s *step, want *translate.Copy) error {
	return run{s, h}.create(ctx, want)
}

// bringStatusUp does not ask whether the target is the primary: a Job's status comes from where it runs.
func (jobs) bringStatusUp(ctx context.Context, s *step, upToDate bool) error {
	if !s.paired() {
		return nil
	}
	return s.writeStatus(ctx, upToDate)
}

// beforeWithdrawal takes the last chance to learn how the run ended.
func (h jobs) beforeWithdrawal(ctx context.Context, s *step) error {
	if s.recorded() != retention.RecordedHere {
		return nil
	}
	return h.bringStatusUp(ctx, s, true)
}

func (jobs) startsHere(s *step) bool { return s.startsRuns() }

func (jobs) submit(ctx context.Context, s *step, want *translate.Copy, origin translate.Origin) error {
	return s.applyCopy(ctx, want, origin)
}

func (jobs) outcomeUnknown(original *translate.Object, message string) translate.Status {
	return translate.OutcomeUnknown(original, message, time.Now())
}
