package runner

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

// sendable reports whether the original may go to the target. A copy that is
// already there stays as it is if not.
func (s *step) sendable(ctx context.Context) (bool, error) {
	switch kind := s.lane.kind; {
	case kind.NeverSent(s.original):
		return false, nil
	case s.existing == nil && s.original.GetDeletionTimestamp() != nil:
		return false, nil
	case kind == translate.Secrets:
		return s.secretGoes(ctx)
	}
	return true, nil
}

// secretGoes keeps a home namespace's Secrets, which may open other clusters, on the hub by default.
func (s *step) secretGoes(ctx context.Context) (bool, error) {
	namespace := s.binding.namespace
	var targets v1alpha1.SyncTargetList
	if err := s.source.Cache.List(ctx, &targets, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return false, fmt.Errorf("listing SyncTargets: %w", err)
	}
	for i := range targets.Items {
		if ref := targets.Items[i].Spec.Connection.KubeconfigSecretRef; ref != nil && ref.Name == s.name {
			if s.existing != nil {
				return false, fmt.Errorf("this Secret was sent before SyncTarget %s named it; delete its copy on the target, and replace the credentials", targets.Items[i].Name)
			}
			if s.entry.progress != withheld && (translate.Offered(s.original) || s.referredTo()) {
				s.warn("CredentialsNotSent", fmt.Sprintf("this Secret holds the credentials of SyncTarget %s, and is never sent", targets.Items[i].Name))
			}
			return false, nil
		}
	}
	var homes v1alpha1.WorkspaceList
	if err := s.source.Cache.List(ctx, &homes, client.MatchingFields{lookup.ByNamespace: namespace}); err != nil {
		return false, fmt.Errorf("listing Workspaces: %w", err)
	}
	home := namespace == s.assignment.Namespace || len(targets.Items) > 0 || len(homes.Items) > 0
	// A namespace may be about to become a home, and a kubeconfig a target's.
	if (!home && !translate.HoldsKubeconfig(s.original)) || translate.Offered(s.original) || s.referredTo() {
		return true, nil
	}
	if !home && s.entry.progress != withheld {
		s.warn("CredentialsNotSent", fmt.Sprintf(`this Secret holds a kubeconfig, and is sent only if a workload refers to it or it has the annotation %s: "true"`, v1alpha1.SendAnnotation))
	}
	return false, nil
}

// referredTo reports whether an original that goes to this target names the Secret.
func (s *step) referredTo() bool {
	for _, l := range s.allLanes() {
		if !l.kind.NeedsExport() {
			continue
		}
		for _, o := range s.source.Originals.List(l.kind, s.binding.namespace) {
			if !translate.Detached(o) && slices.Contains(l.kind.SecretNames(o), s.name) {
				return true
			}
		}
	}
	return false
}
