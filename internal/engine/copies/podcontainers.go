package copies

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

// resize sends the requests and limits that have changed on the hub, and returns the Origin.Resources that the copy then has.
// While they are the same, the copy's are left alone: they may be the work of the target's admission, or of its vertical autoscaler.
func (h pods) resize(ctx context.Context, s *step, want *translate.Copy) (string, error) {
	had := s.origin.Resources
	if want.Resources() == had {
		return had, nil
	}
	switch err := h.patch(ctx, s, want.ResizePatch(s.existing), "resize"); {
	case target.Unserved(err):
		want.Warn(v1alpha1.WarningFieldNotSent, "the target cannot resize a Pod in place, which needs Kubernetes 1.33; replace the Pod to change its requests and limits")
		return had, nil
	case err != nil:
		return had, err
	}
	return want.Resources(), nil
}

// addStandIns names in the original the containers that the target has injected, so that logs and exec reach them.
func (pods) addStandIns(ctx context.Context, s *step) error {
	patch := translate.StandInPatch(s.original, s.existing)
	if patch == nil || s.notes.StandInsRefused == s.original.GetUID() {
		return nil
	}
	if err := s.remote.Budget.Spend(ctx); err != nil {
		return err
	}
	written, err := s.hub.Originals.AddStandIns(ctx, s.original, patch)
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		s.notes.StandInsRefused = s.original.GetUID()
		s.warn("StandInRefused", "logs and exec do not reach the containers that the target has added to it: "+err.Error())
		return nil
	}
	return s.wroteOriginal(written, err)
}
