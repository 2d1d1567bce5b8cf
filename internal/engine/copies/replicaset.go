package copies

import (
	"context"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// replicaSets handles ReplicaSets that users write. A Deployment may adopt one, scale it down, and in the end delete it.
type replicaSets struct{ plain }

func (replicaSets) noteCopy(b *binding.Binding, change watchcache.Change) {
	if change.New == nil && !change.Listed && translate.Spent(change.Old) {
		b.Edit(binding.Key{Kind: translate.ReplicaSets, Name: change.Old.GetName()}, func(e *binding.Entry) { e.LastCopy = change.Old })
	}
}

// admit does not make a spent copy again, which would only be scaled down and deleted once more. Its original goes, as on a cluster.
func (replicaSets) admit(ctx context.Context, s *step) (binding.Progress, bool, error) {
	origin, ours := s.remote.Target.Owner.OriginOf(s.before.LastCopy)
	switch {
	case s.existing != nil || !ours || origin.UID != s.original.GetUID():
		return binding.Waiting, true, nil
	case !s.Assignment.Spec.Primary:
		return binding.Withheld, false, nil
	}
	if !s.hasDeploymentFor(s.before.LastCopy) {
		return binding.Waiting, true, nil
	}
	return binding.Withheld, false, s.hub.Originals.DeleteSpent(ctx, s.original)
}

// hasDeploymentFor reports whether the hub has the Deployment that controls a ReplicaSet's copy, and
// whether that would adopt the original. A target's word alone changes or deletes no original.
func (s *step) hasDeploymentFor(replicaSet *translate.Object) bool {
	deployment := s.hub.Originals.Get(translate.Deployments, s.binding.Namespace, translate.ControllerName(replicaSet))
	return deployment != nil && translate.Selects(deployment, s.original)
}
