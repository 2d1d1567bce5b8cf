package runner

import (
	"errors"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/holdfast-dev/holdfast/internal/hub/metrics"
)

// noteChange starts an object's clock at that time, unless it runs from an earlier change.
func (b *binding) noteChange(key objectKey, at time.Time) {
	b.locked(func() {
		if e := b.entry(key); e.changedAt.IsZero() || at.Before(e.changedAt) {
			e.changedAt = at
		}
	})
}

// measure stops the clock if the step wrote the copy, and hands it back if a later one may have to.
func (s *step) measure(unfinished bool) {
	switch since := s.entry.changedAt; {
	case since.IsZero():
	case s.changedCopy:
		metrics.Synced(time.Since(since))
	case unfinished:
		s.binding.noteChange(objectKey{s.lane.kind, s.name}, since)
	}
}

func causeOf(err error) metrics.Cause {
	_, broken := errors.AsType[*url.Error](err)
	switch {
	case broken:
		return metrics.Unreachable
	case unauthorized(err) || apierrors.IsUnauthorized(err):
		return metrics.Unauthorized
	case apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err):
		return metrics.Refused
	}
	return metrics.OtherCause
}
