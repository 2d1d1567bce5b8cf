package copies

import (
	"context"
	"fmt"
	"time"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// writeStatus gives the original its copy's status, and the annotations that go with that.
func (s *step) writeStatus(ctx context.Context, upToDate bool) error {
	status, ok := s.kind.Up(s.original, s.existing, upToDate)
	if !ok {
		return nil
	}
	if s.hub.Policy.RoutesToPods {
		s.kind.Unroute(status)
	}
	var annotations map[string]string
	if upToDate {
		annotations = s.kind.AnnotationsUp(s.original, s.existing)
	}
	sending, stored := status.Digest(), translate.StatusOf(s.original).Digest()
	// The hub may prune or default what it is sent. Sending the same again would change nothing.
	if len(annotations) == 0 && (sending == stored || (sending == s.notes.SentStatus && stored == s.notes.StoredStatus)) {
		return nil
	}
	if err := s.remote.Budget.SpendOnStatus(ctx, status.Size()); err != nil {
		return err
	}
	if err := s.wroteOriginal(s.hub.Originals.SetStatusAndAnnotations(ctx, s.kind, s.original, status, annotations)); err != nil {
		return err
	}
	s.notes.SentStatus, s.notes.StoredStatus = sending, translate.StatusOf(s.original).Digest()
	return nil
}

// writeReplicas gives the original the replicas that an autoscaler or an owner has given its
// copy, and reports whether it has. The original's next step then follows, with its new generation.
func (s *step) writeReplicas(ctx context.Context) (bool, error) {
	if !s.origin.Autoscaled {
		s.notes.Replicas = nil
		return false, nil
	}
	hubs, targets := translate.Replicas(s.original), translate.Replicas(s.existing)
	if known := s.notes.Replicas; known != nil && *known != hubs && hubs != targets {
		s.notes.ScaledAt = time.Now()
		s.warn("Autoscaled", fmt.Sprintf("spec.replicas was set to %d, and stays %d: the target sets it, and of your numbers only 0 is sent", hubs, targets))
	}
	s.notes.Replicas = &hubs
	// A zero on the hub would switch the autoscaler off. And one that a user has deleted is only waiting for its copy to go.
	if hubs == targets || (!s.kind.Controlled(s.existing) && (targets < 1 || !s.hasLastingAutoscaler())) {
		return false, nil
	}
	// A user who sets the replicas may be about to delete the autoscaler, and the number must then still be there.
	if left := s.timings.AutoscalerPeriod - time.Since(s.notes.ScaledAt); left > 0 {
		s.lookAgainAfter(left)
		return false, nil
	}
	if err := s.remote.Budget.Spend(ctx); err != nil {
		return false, err
	}
	version, err := s.hub.Originals.Scale(ctx, s.kind, s.original, targets)
	if err != nil {
		return false, againIfGone(err)
	}
	s.notes.Replicas, s.notes.WroteOriginal = &targets, watchcache.Wrote(version)
	return true, nil
}

// hasLastingAutoscaler reports whether the copy has an autoscaler that was born on the target, or whose original is still on the hub.
func (s *step) hasLastingAutoscaler() bool {
	for _, autoscaler := range s.remote.Inventory.AutoscalersOf(s.kind, s.TargetNamespace, s.name) {
		if _, isCopy := s.remote.Target.Owner.OriginOf(autoscaler); !isCopy || s.hub.Originals.Get(translate.Autoscalers, s.binding.Namespace, autoscaler.GetName()) != nil {
			return true
		}
	}
	return false
}
