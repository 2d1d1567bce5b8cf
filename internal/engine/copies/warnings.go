package copies

import (
	"context"
	"slices"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
)

// noteWarnings collects in what ways an applied copy does not do what its original would on a plain cluster, and leaves an event for each that is new.
func (s *step) noteWarnings(ctx context.Context, want *translate.Copy) {
	if s.existing == nil || (s.kind.RunOnce && translate.Finished(s.original)) {
		return
	}
	if s.notices.WarnOfClasses(ctx, s.kind, want, s.existing) {
		s.lookAgainAfter(s.timings.MaxBackOff)
	}
	s.notices.WarnOfNames(s.kind, s.original, want)
	if s.kind == translate.Services {
		if message := want.ChosenPortWarning(s.existing); message != "" {
			want.Warn(v1alpha1.WarningFieldNotSent, message)
		}
	}
	s.warnings = binding.Warnings{List: want.Warnings, FollowNamespaces: want.SelectsNamespaces() || slices.ContainsFunc(want.Warnings,
		func(w translate.Warning) bool { return w.Reason == v1alpha1.WarningNamespaceSelector })}
	// A restart says nothing again.
	if !s.changedCopy && s.before.Progress == binding.Unvisited {
		return
	}
	for _, w := range want.Warnings {
		if !slices.Contains(s.before.Warnings.List, w) {
			s.warn(string(w.Reason), w.Message)
		}
	}
}
