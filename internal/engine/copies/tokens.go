package copies

import (
	"context"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/teardown"
	"github.com/holdfast-dev/holdfast/internal/engine/tokens"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// tokenNamespace is a Binding as package tokens sees it.
type tokenNamespace struct {
	binding       *binding.Binding
	tasks         *queue.Queue[task]
	healthChanged func()
}

func (n tokenNamespace) Placement() (*v1alpha1.Assignment, string) {
	v := n.binding.View()
	return v.Assignment, v.TargetNamespace
}

func (n tokenNamespace) Grant(secret string) (translate.Grant, bool) { return n.binding.Grant(secret) }

func (n tokenNamespace) Gather(ctx context.Context) (teardown.Evidence, error) {
	return n.binding.Gather(ctx)
}

func (n tokenNamespace) TokenSynced(changed, rightsChanged bool) {
	if changed {
		n.binding.Announce()
	}
	if rightsChanged {
		n.healthChanged()
	}
	if n.binding.Assignment().Ending() {
		n.tasks.AddAfter(namespaceTask(n.binding.Namespace), endingDelay)
	}
}

// followTokenBasis has the namespace's tokens looked at, if the step is about an object on the hub that they are made from.
func followTokenBasis(s *step) {
	if tokens.IsBasis(s.remote.Target.Ref, s.kind, s.name) {
		s.binding.Tokens.Revisit()
	}
}

// configMaps handles ConfigMaps, one of which holds the CA that goes with each token.
type configMaps struct{ plain }

func (h configMaps) sync(ctx context.Context, s *step) (binding.Progress, error) {
	followTokenBasis(s)
	return h.plain.sync(ctx, s)
}
