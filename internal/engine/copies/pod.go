package copies

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/drift"
	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

// pods handles Pods. For them, the runner stands in for the hub's scheduler and for a kubelet.
// How a Pod ends is in podend.go, and how its containers change in podcontainers.go.
type pods struct{ plain }

func (h pods) sync(ctx context.Context, s *step) (binding.Progress, error) {
	if h.boundHere(s) && s.original.GetDeletionTimestamp() != nil {
		if err := h.finishDeletion(ctx, s); err != nil {
			return binding.Leaving, err
		}
	}
	if err := h.noticeLoss(ctx, s); err != nil {
		return binding.Leaving, err
	}
	state := s.stateOf(s.original)
	switch {
	case state == retention.OriginalPresent && !s.Assignment.Ending():
		return h.send(ctx, s)
	case s.existing != nil:
		return h.retire(ctx, s, state)
	case state == retention.OriginalPresent:
		return binding.Withheld, h.failWithdrawn(ctx, s)
	}
	return s.withoutCopy(), nil
}

// outlastsFinalizers is false because a Pod's finalizers may be waiting for it to stop.
func (pods) outlastsFinalizers() bool { return false }

func (pods) needsAccount() bool { return true }

func (h pods) admit(ctx context.Context, s *step) (binding.Progress, bool, error) {
	boundElsewhere := translate.NodeOf(s.original) != "" && !h.boundHere(s)
	// One that ran on another target is still looked at, so that it fails once its namespace has left there.
	if s.kind.NeverSent(s.original) || translate.Gated(s.original) || translate.OfDaemonSet(s.original) ||
		(boundElsewhere && s.recorded() != retention.RecordedElsewhere) {
		return binding.Withheld, false, nil
	}
	return run{s, h}.admit(ctx)
}

func (h pods) create(ctx context.Context, s *step, want *translate.Copy) error {
	return run{s, h}.create(ctx, want)
}

func (h pods) bringStatusUp(ctx context.Context, s *step, upToDate bool) error {
	return h.relayStatus(ctx, s, s.existing, upToDate)
}

func (h pods) startsHere(s *step) bool {
	// Workloads whose Pods the hub makes must go on healing until their namespace has left.
	return h.boundHere(s) || s.startsRuns() || (s.Assignment.Spec.Primary && s.hub.Policy.RunsControllers)
}

func (pods) submit(ctx context.Context, s *step, want *translate.Copy, origin translate.Origin) error {
	o, err := s.remote.Writer.Create(ctx, s.kind.GroupVersionResource, want.NewPod(origin))
	if err != nil {
		return err
	}
	return s.wroteCopy(o)
}

func (pods) outcomeUnknown(original *translate.Object, message string) translate.Status {
	return translate.PodFailure(original, v1alpha1.ReasonOutcomeUnknown, message, time.Now())
}

// boundHere reports whether there is an original, and it is bound to this target's virtual Node, which is for good.
func (pods) boundHere(s *step) bool {
	return s.original != nil && translate.NodeOf(s.original) == translate.NodeName(s.remote.Target.Ref)
}

func (h pods) send(ctx context.Context, s *step) (binding.Progress, error) {
	if reached, proceed, err := h.admit(ctx, s); !proceed {
		return reached, err
	}
	switch {
	case s.TargetNamespace == "":
		return binding.Waiting, nil
	case !h.boundHere(s):
		// Binding cannot be undone, so it waits for a target that takes writes.
		if err := s.maySend(); err != nil {
			return binding.Waiting, err
		}
		// The hub's watch brings the bound Pod to the next step.
		return binding.Withheld, s.hub.Originals.Bind(ctx, s.original, translate.NodeName(s.remote.Target.Ref))
	case s.existing != nil && s.existing.GetDeletionTimestamp() != nil:
		return binding.Terminating, h.bringStatusUp(ctx, s, false)
	}

	upToDate, err := h.apply(ctx, s)
	if s.existing == nil {
		return binding.Waiting, errors.Join(err, h.showRefusal(ctx, s, err))
	}
	if err == nil {
		err = s.showAdoption(ctx)
	}
	// A Pod counts as current once it is applied: one that is never ready must not hold up its namespace.
	if statusErr := h.bringStatusUp(ctx, s, upToDate); err == nil {
		return binding.Current, statusErr
	}
	return binding.Waiting, err
}

// showRefusal puts on a Pod why it has no copy. The target's own condition of that type replaces it once there is one.
func (pods) showRefusal(ctx context.Context, s *step, cause error) error {
	if cause == nil || s.remote.Target.Transient(cause) {
		return nil
	}
	message := fmt.Sprintf("Target %s: %s", s.remote.Target.Ref.Name, target.FailureOf(cause).Message)
	patch := translate.RefusalPatch(s.original, message, time.Now())
	if patch == nil {
		return nil
	}
	if err := s.remote.Budget.Spend(ctx); err != nil {
		return err
	}
	return s.wroteOriginal(s.hub.Originals.PatchPodStatus(ctx, s.original, patch))
}

// apply makes the copy or patches it, and reports whether it has this version of the original.
func (h pods) apply(ctx context.Context, s *step) (bool, error) {
	want, err := s.wanted(ctx)
	if err != nil {
		return false, err
	}
	if s.existing == nil {
		err = s.create(ctx, want)
	} else if err = s.hold(ctx); err == nil {
		// A resize that is refused must not hold up the other changes.
		sent, resizeErr := h.resize(ctx, s, want)
		err = cmp.Or(h.update(ctx, s, want, sent), resizeErr)
	}
	if err != nil {
		s.warnings = s.before.Warnings
		return false, err
	}
	s.noteWarnings(ctx, want)
	if err = h.patch(ctx, s, want.EphemeralPatch(s.existing), "ephemeralcontainers"); err == nil {
		err = h.addStandIns(ctx, s)
	}
	return err == nil && want.Resources() == s.origin.Resources, err
}

// update takes the Origin.Resources that the copy now has.
func (h pods) update(ctx context.Context, s *step, want *translate.Copy, resources string) error {
	origin, _, err := s.updatedOrigin(want)
	if err != nil {
		return err
	}
	origin.Resources = resources
	wasOrphan := s.isOrphan()
	if err := h.patch(ctx, s, want.OwnerPatch(s.existing)); err != nil {
		return err
	}
	switch patch := want.PodPatch(s.existing, s.origin, origin); {
	case patch == nil:
	case origin != s.origin:
		s.notes.Repairs, err = drift.Repairs{}, h.patch(ctx, s, patch)
	case s.mayRepair(translate.PodDrift(patch, s.existing)):
		err = s.repaired(h.patch(ctx, s, patch))
	}
	if err != nil || !wasOrphan {
		return err
	}
	return s.wroteMark(s.remote.Writer.UnmarkOrphan(ctx, s.kind, s.existing))
}

// patch sends a strategic merge patch to the copy, unless it is nil.
func (pods) patch(ctx context.Context, s *step, patch []byte, subresources ...string) error {
	if patch == nil {
		return nil
	}
	if err := s.maySend(); err != nil {
		return err
	}
	o, err := s.remote.Writer.Patch(ctx, s.kind.GroupVersionResource, s.existing, types.StrategicMergePatchType, patch, subresources...)
	if target.Unserved(err) {
		return err
	} else if err != nil {
		return againIfGone(err)
	}
	return s.wroteCopy(o)
}

// relayStatus brings up the status of a version of the copy, and sends down the readiness gates that were set on the hub.
func (h pods) relayStatus(ctx context.Context, s *step, pod *translate.Object, upToDate bool) error {
	if origin, _ := s.remote.Target.Owner.OriginOf(pod); !h.boundHere(s) || origin.UID != s.original.GetUID() {
		return nil
	}
	patches, err := podstatus.Plan(podstatus.Pair{Hub: s.original, Target: pod, Applied: upToDate, Routed: s.hub.Policy.RoutesToPods}, &s.notes.PodStatus)
	if err != nil {
		return err
	}
	var downErr error
	if pod == s.existing && pod.GetDeletionTimestamp() == nil {
		downErr = h.patch(ctx, s, patches.Target, "status")
	}
	if patches.Hub == nil {
		return downErr
	}
	if err = s.remote.Budget.SpendOnStatus(ctx, len(patches.Hub)); err == nil {
		err = s.wroteOriginal(s.hub.Originals.PatchPodStatus(ctx, s.original, patches.Hub))
	}
	if err == nil {
		s.notes.PodStatus.Stored(patches, s.original)
	}
	return errors.Join(err, downErr)
}
