package runner

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/internal/decide/podstatus"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

// runPod is the step of a Pod, for which the runner stands in for the hub's scheduler and for a kubelet.
func (s *step) runPod(ctx context.Context) (progress, error) {
	if s.boundHere() && s.original.GetDeletionTimestamp() != nil {
		if err := s.finishDeletion(ctx); err != nil {
			return leaving, err
		}
	}
	if err := s.noticeLoss(ctx); err != nil {
		return leaving, err
	}
	state := s.stateOf(s.original)
	switch {
	case state == retention.OriginalPresent && !s.assignment.Ending():
		return s.sendPod(ctx)
	case s.existing != nil:
		return s.retirePod(ctx, state)
	case state == retention.OriginalPresent:
		return withheld, s.failWithdrawn(ctx)
	case s.original != nil || s.targetNamespace == "":
		return withheld, nil
	}
	return absent, nil
}

// boundHere reports whether there is an original, and it is this target's for good.
func (s *step) boundHere() bool {
	return s.original != nil && translate.NodeOf(s.original) == translate.NodeName(s.ref)
}

// paired reports whether there is a copy, and it is this very original's.
func (s *step) paired() bool {
	return s.original != nil && s.existing != nil && s.origin.UID == s.original.GetUID()
}

// startsRuns reports whether an original that has run nowhere is to run here.
func (s *step) startsRuns() bool {
	spec := s.assignment.Spec
	if s.lane.kind == translate.Pods && (s.boundHere() || (spec.Primary && s.source.HubKind == workspace.ClusterHub)) {
		// A cluster hub's workloads must go on healing while a move waits for its new side.
		return true
	}
	return spec.Primary && spec.Withdrawal == nil
}

func (s *step) sendPod(ctx context.Context) (progress, error) {
	record := runRecord(s.original)
	ranElsewhere := record != "" && record != s.ref.String()
	if translate.Pods.NeverSent(s.original) || translate.Gated(s.original) || translate.OfDaemonSet(s.original) ||
		(translate.NodeOf(s.original) != "" && !s.boundHere() && !ranElsewhere) {
		return withheld, nil
	}
	if reached, proceed, err := s.admitRun(ctx); !proceed {
		return reached, err
	}
	switch {
	case s.targetNamespace == "":
		return waiting, nil
	case !s.boundHere() && s.Target().Spec.Paused:
		return waiting, errPaused
	case !s.boundHere():
		// The hub's watch brings the bound Pod to the next step.
		return withheld, s.source.Originals.Bind(ctx, s.original, translate.NodeName(s.ref))
	case s.existing != nil && s.existing.GetDeletionTimestamp() != nil:
		return terminating, s.relayStatus(ctx, s.existing, false)
	}

	upToDate, err := s.applyPod(ctx)
	if s.existing == nil {
		return waiting, err
	}
	// A Pod counts once it is applied: one that is never ready must not hold up its namespace.
	if statusErr := s.relayStatus(ctx, s.existing, upToDate); err == nil {
		return current, statusErr
	}
	return waiting, err
}

// applyPod makes the copy or patches it, and reports whether it has this version of the original.
func (s *step) applyPod(ctx context.Context) (bool, error) {
	want, err := s.translated(ctx)
	if err != nil {
		return false, err
	}
	if s.existing == nil {
		err = s.create(ctx, want)
	} else if err = s.hold(ctx); err == nil {
		err = s.updatePod(ctx, want)
	}
	if err != nil {
		return false, err
	}
	resized := want.Resources() != s.origin.Resources
	if resized && s.entry.memory.warned != resizeWarning {
		s.warn("FieldNotSent", resizeWarning)
		s.entry.memory.warned = resizeWarning
	}
	err = s.patchPod(ctx, want.EphemeralPatch(s.existing), "ephemeralcontainers")
	return err == nil && !resized, err
}

const resizeWarning = "a resize is not sent, and the copy keeps its requests and limits; replace the Pod to change them"

func (s *step) updatePod(ctx context.Context, want *translate.Copy) error {
	facts := retention.Facts{Restored: s.restored() || !s.paired(), Copy: s.copyState()}
	origin := s.newOrigin(want)
	origin.Stamp, origin.Resources = s.origin.Stamp, s.origin.Resources
	if retention.Decide(facts).Action() == retention.Adopt {
		if s.Target().Spec.Paused {
			return errPaused
		}
		origin.Stamp = s.source.History.Stamp()
	}
	if err := s.patchPod(ctx, want.PodPatch(s.existing, s.origin, origin)); err != nil || facts.Copy != retention.CopyOrphan {
		return err
	}
	return s.markCopy(ctx, "")
}

// patchPod sends a strategic merge patch to the copy, unless it is nil.
func (s *step) patchPod(ctx context.Context, patch []byte, subresources ...string) error {
	if patch == nil {
		return nil
	}
	if s.Target().Spec.Paused {
		return errPaused
	}
	o, err := s.cluster.dynamic.Resource(translate.Pods.GroupVersionResource).Namespace(s.targetNamespace).
		Patch(ctx, s.name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: translate.FieldManager}, subresources...)
	if err != nil {
		return againIfGone(err)
	}
	return s.wroteCopy(o)
}

// relayStatus brings up the status of a version of the copy, and sends down the gates that were set on the hub.
func (s *step) relayStatus(ctx context.Context, pod *translate.Object, upToDate bool) error {
	if origin, _ := s.conn.Owner.OriginOf(pod); !s.boundHere() || origin.UID != s.original.GetUID() {
		return nil
	}
	memory := &s.entry.memory.podStatus
	patches, err := podstatus.Plan(podstatus.Pair{Hub: s.original, Target: pod, Applied: upToDate, Routed: s.source.HubKind == workspace.ClusterHub}, memory)
	if err != nil {
		return err
	}
	var downErr error
	if pod == s.existing && pod.GetDeletionTimestamp() == nil {
		downErr = s.patchPod(ctx, patches.Target, "status")
	}
	if patches.Hub == nil {
		return downErr
	}
	if err = s.budget.spendOnStatus(ctx, len(patches.Hub)); err == nil {
		err = s.writeOriginal(s.source.Originals.PatchPodStatus(ctx, s.original, patches.Hub))
	}
	if err == nil {
		memory.Stored(patches, s.original)
	}
	return errors.Join(err, downErr)
}
