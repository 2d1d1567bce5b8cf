package runner

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
	"github.com/holdfast-dev/holdfast/internal/engine/mirrors"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// mirrorSource is the mirrors.Target of one runner: all that its mirrors may know of, and do to, the target.
type mirrorSource struct {
	target     *target.Target
	writer     *target.Writer
	inventory  *inventory.Inventory
	bindings   *binding.Set
	widespread *widespread
	announce   func()
}

func (m *mirrorSource) SyncTarget() *v1alpha1.SyncTarget { return m.target.SyncTarget() }

func (m *mirrorSource) Await(ctx context.Context) bool { return m.target.Await(ctx) }

func (m *mirrorSource) Changed() { m.announce() }

func (m *mirrorSource) Placed(ctx context.Context) map[string]mirrors.Placed {
	placed := map[string]mirrors.Placed{}
	for _, b := range m.bindings.All() {
		a := b.Assignment()
		several, err := m.widespread.onSeveral(ctx, a.Spec.Namespace)
		if a.NamespaceTombstone() != nil || err != nil {
			continue
		}
		p := mirrors.Placed{Unread: !m.inventory.Namespaces.Synced(), Primary: a.Spec.Primary, Several: several}
		p.Moving = a.Spec.Withdrawal != nil && a.Spec.Withdrawal.Replaced
		if ns := m.inventory.Locate(a); ns != nil {
			p.TargetNamespace = ns.GetName()
		}
		placed[a.Spec.Namespace] = p
	}
	return placed
}

func (m *mirrorSource) NoteUnowned(namespace string, names []v1alpha1.ObjectName) {
	if b := m.bindings.Get(namespace); b != nil {
		b.NoteUnowned(names)
	}
}

func (m *mirrorSource) Sent(kind schema.GroupKind) (mirrors.Copies, bool) {
	sent := m.inventory.Find(func(k *translate.Kind) bool { return k.Group == kind.Group && k.Name == kind.Kind })
	if sent == nil {
		return mirrors.Copies{}, false
	}
	return mirrors.Copies{Kind: sent.Kind, Cache: sent.Cache}, true
}

func (m *mirrorSource) Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*translate.Object, error) {
	if !m.target.State().Up() {
		return nil, queue.ErrAgain
	}
	ctx, cancel := context.WithTimeout(ctx, target.StepTimeout)
	defer cancel()
	o, err := m.target.Get(ctx, resource, namespace, name)
	if o != nil || err != nil {
		return o, err
	}
	return nil, m.target.ConfirmIdentity(ctx)
}

func (m *mirrorSource) Writable() bool { return m.writer.Ready() == nil }

func (m *mirrorSource) PatchPod(ctx context.Context, pod *translate.Object, patch []byte, subresource string) (*translate.Object, error) {
	return m.writer.Patch(ctx, mirror.Pods.GroupVersionResource, pod, types.StrategicMergePatchType, patch, subresource)
}

func (m *mirrorSource) Unprotect(ctx context.Context, claim *translate.Object) error {
	return m.writer.Unprotect(ctx, claim)
}

func (m *mirrorSource) DeleteReal(ctx context.Context, namespace string, kind *mirror.Kind, facts retention.MirrorFacts, o *translate.Object, terms target.Terms) (bool, error) {
	b := m.bindings.Get(namespace)
	if b == nil {
		return false, nil
	}
	found, err := b.Gather(ctx)
	if err != nil {
		return false, err
	}
	facts.UID, facts.Hub = o.GetUID(), found.Hub
	facts.Leaving = found.Assignment == nil || found.Assignment.Ending() || m.SyncTarget().DeletionTimestamp != nil
	verdict := retention.DecideMirrored(facts)
	if verdict.Action() != retention.Delete {
		return false, nil
	}
	err = m.writer.DeleteOn(ctx, verdict, kind.GroupVersionResource, o, terms)
	return err == nil, err
}
