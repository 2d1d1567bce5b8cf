package copies

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// namespaces gives each Binding its namespace on the target.
type namespaces struct {
	hub           client.Reader
	events        events.EventRecorder
	remote        Remote
	lanes         *lanes
	ending        *ending
	healthChanged func()
}

// sync makes the namespace and lets the lanes work in it, or takes it away.
func (n *namespaces) sync(ctx context.Context, b *Binding) error {
	a := b.Assignment()
	ns, err := n.find(ctx, b)
	switch {
	case err != nil:
	case a.Ending():
		n.lanes.open(b, ns)
		err = n.ending.windDown(ctx, b, ns)
	default:
		ns, err = n.ensure(ctx, b, ns)
		n.lanes.open(b, ns)
	}

	var before, result outcome
	b.locked(func() {
		before, result = b.namespaceOutcome, outcome{progress: current}
		if n.remote.Target.Transient(err) {
			result = outcome{progress: waiting, failure: before.failure}
		} else if err != nil {
			result = outcome{progress: waiting, failure: target.FailureOf(err)}
		}
		b.namespaceOutcome = result
	})
	if result.failed() && result.failure.Message != before.failure.Message {
		n.events.Eventf(a, nil, corev1.EventTypeWarning, "SyncFailed", "Sync", "Namespace %s: %s", b.namespace, result.failure.Message)
	}
	if result.failure.Unauthorized != before.failure.Unauthorized {
		n.healthChanged()
	}
	if result != before {
		b.announce()
	}
	return err
}

// find returns a Binding's namespace on the target, or nil if a live read of the right cluster shows that it has none.
func (n *namespaces) find(ctx context.Context, b *Binding) (*translate.Object, error) {
	if ns := n.remote.Inventory.Locate(b.namespace); ns != nil {
		return ns, nil
	}
	b.locked(func() { b.now.targetNamespace = "" })
	if err := n.remote.Target.ConfirmIdentity(ctx); err != nil {
		return nil, err
	}
	for _, name := range []string{b.namespace, n.locator(b).HashedName()} {
		ns, err := n.remote.Target.Get(ctx, target.Namespaces, "", name)
		if err != nil {
			return nil, err
		}
		if ns == nil {
			continue
		}
		if found, ours := n.remote.Target.Owner.Locate(ns); ours && found == b.namespace {
			return nil, queue.ErrAgain // The watch will bring it.
		}
	}
	for _, t := range b.Assignment().Spec.Tombstones {
		b.answer(t.UID, v1alpha1.TombstoneDone)
	}
	return nil, nil
}

func (n *namespaces) locator(b *Binding) translate.Locator {
	return translate.Locator{Owner: n.remote.Target.Owner, Namespace: b.namespace}
}

// ensure makes or corrects the namespace, which is nil if it is missing. It returns
// a new one only once it is cached, since the cache is how copies find their Binding.
func (n *namespaces) ensure(ctx context.Context, b *Binding, ns *translate.Object) (*translate.Object, error) {
	var onHub corev1.Namespace
	if err := n.hub.Get(ctx, client.ObjectKey{Name: b.namespace}, &onHub); err != nil {
		return ns, againIfGone(err)
	}
	if choice := onHub.Annotations[v1alpha1.APIServerAnnotation]; choice != b.apiServerChoice {
		b.apiServerChoice = choice
		n.lanes.requeue(b, (*translate.Kind).HasPodTemplate)
	}
	level := translate.PodSecurity(n.remote.Target.SyncTarget().Spec.PodSecurity, onHub.Labels)
	switch {
	case ns != nil && ns.GetDeletionTimestamp() != nil:
		return ns, fmt.Errorf("namespace %s is being deleted on the target, and is made again once it has gone", ns.GetName())
	case ns != nil && translate.Enforces(ns, level):
		return ns, nil
	case ns != nil:
		want := translate.Namespace(ns.GetName(), n.locator(b), level)
		want.SetUID(ns.GetUID())
		_, err := n.remote.Writer.Apply(ctx, target.Namespaces, want)
		return ns, err
	}

	for _, name := range n.names(b) {
		_, err := n.remote.Writer.Apply(ctx, target.Namespaces, translate.CreateOnly(translate.Namespace(name, n.locator(b), level)))
		if !apierrors.IsConflict(err) {
			return nil, cmp.Or(err, queue.ErrAgain)
		}
		// A create whose answer was lost can land between the last read and this create.
		if _, err := n.find(ctx, b); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the target has a namespace %s that Holdfast did not make", n.locator(b).HashedName())
}

// names returns the names to try, in order. A name that was chosen once is kept.
func (n *namespaces) names(b *Binding) []string {
	hashed := n.locator(b).HashedName()
	switch chosen := b.Assignment().Status.TargetNamespace; {
	case chosen == hashed, chosen == "" && n.remote.Target.SyncTarget().Spec.NamespaceNames == v1alpha1.NamespaceNamesHashed:
		return []string{hashed}
	}
	return []string{b.namespace, hashed}
}
