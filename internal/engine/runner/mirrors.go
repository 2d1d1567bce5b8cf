package runner

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
)

// mirrored is a runner as mirrors.Target.
type mirrored struct{ *Runner }

func (r *Runner) newMirrors() *mirrors.Mirrors {
	return r.source.Mirrors.For(mirrored{r}, r.cluster.dynamic, r.conn.Owner)
}

// mirrorsReport words the state of the mirrors. Its reason is empty while that is not known.
func (r *Runner) mirrorsReport() Problem {
	report := r.mirrors.Report()
	if report.Cause != nil {
		report.Message += ": " + describe(report.Cause) + "."
	}
	if report.Reason == v1alpha1.ReasonForbidden {
		report.Message += " " + r.credentials().Grant
	}
	return Problem{report.Reason, report.Message}
}

func (m mirrored) SyncTarget() *v1alpha1.SyncTarget { return m.Target() }

func (m mirrored) Await(ctx context.Context) bool { return m.link.await(ctx) }

func (m mirrored) Changed() { m.observers.Target(client.ObjectKeyFromObject(m.Target())) }

func (m mirrored) Placed(ctx context.Context) map[string]mirrors.Placed {
	placed := map[string]mirrors.Placed{}
	for _, b := range m.allBindings() {
		a := b.view().assignment
		several, err := m.source.onSeveral(ctx, b.namespace)
		if a.NamespaceTombstone() != nil || err != nil {
			continue
		}
		p := mirrors.Placed{Unread: !m.surroundings.namespaces.Synced(), Primary: a.Spec.Primary, Several: several}
		if ns := m.surroundings.locate(b.namespace); ns != nil {
			p.TargetNamespace = ns.GetName()
		}
		placed[b.namespace] = p
	}
	return placed
}

func (m mirrored) Sent(kind schema.GroupKind) (mirrors.Copies, bool) {
	lanes := m.allLanes()
	i := slices.IndexFunc(lanes, func(l *lane) bool { return l.kind.Group == kind.Group && l.kind.Name == kind.Kind })
	if i < 0 {
		return mirrors.Copies{}, false
	}
	return mirrors.Copies{Kind: lanes[i].kind, Cache: lanes[i].copies}, true
}

func (m mirrored) Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*translate.Object, error) {
	if !m.link.state().up() {
		return nil, errAgain
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	o, err := m.cluster.get(ctx, resource, namespace, name)
	if o != nil || err != nil {
		return o, err
	}
	// The address may have come to lead elsewhere since the last probe.
	id, err := identify(ctx, m.cluster.core)
	if err == nil && id != m.Target().Status.ClusterID {
		m.link.probeNow()
		err = errAgain
	}
	return nil, err
}

func (m mirrored) DeletePod(ctx context.Context, namespace string, facts retention.MirrorFacts, pod *translate.Object, grace *int64) (bool, error) {
	b := m.binding(namespace)
	if b == nil {
		return false, nil
	}
	found, err := m.gather(ctx, b)
	if err != nil {
		return false, err
	}
	facts.Hub = found.hub
	facts.Leaving = found.assignment == nil || found.assignment.Ending() || m.Target().DeletionTimestamp != nil
	verdict := retention.DecideMirrored(facts)
	if verdict.Action() != retention.Delete {
		return false, nil
	}
	err = m.deleteWithin(ctx, verdict, mirror.Pods.GroupVersionResource, pod, grace)
	return err == nil, err
}
