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
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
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
func (n *namespaces) sync(ctx context.Context, b *binding.Binding) error {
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

	before := b.NamespaceOutcome()
	result := binding.Outcome{Progress: binding.Current}
	if n.remote.Target.Transient(err) {
		result = binding.Outcome{Progress: binding.Waiting, Failure: before.Failure}
	} else if err != nil {
		result = binding.Outcome{Progress: binding.Waiting, Failure: target.FailureOf(err)}
	}
	b.SetNamespaceOutcome(result)
	if result.Failed() && result.Failure.Message != before.Failure.Message {
		n.events.Eventf(a, nil, corev1.EventTypeWarning, "SyncFailed", "Sync", "Namespace %s: %s", b.Namespace, result.Failure.Message)
	}
	if result.Failure.Unauthorized != before.Failure.Unauthorized {
		n.healthChanged()
	}
	return err
}

// find returns a Binding's namespace on the target, or nil if a live read of the right cluster shows that it has none.
func (n *namespaces) find(ctx context.Context, b *binding.Binding) (*translate.Object, error) {
	if ns := n.remote.Inventory.Locate(b.Namespace); ns != nil {
		return ns, nil
	}
	b.Open(nil)
	if err := n.remote.Target.ConfirmIdentity(ctx); err != nil {
		return nil, err
	}
	for _, name := range []string{b.Namespace, n.locator(b).HashedName()} {
		ns, err := n.remote.Target.Get(ctx, target.Namespaces, "", name)
		if err != nil {
			return nil, err
		}
		if ns == nil {
			continue
		}
		if found, ours := n.remote.Target.Owner.Locate(ns); ours && found == b.Namespace {
			return nil, queue.ErrAgain // The watch will bring it.
		}
	}
	for _, t := range b.Assignment().Spec.Tombstones {
		b.Answer(t.UID, v1alpha1.TombstoneDone)
	}
	return nil, nil
}

func (n *namespaces) locator(b *binding.Binding) translate.Locator {
	return translate.Locator{Owner: n.remote.Target.Owner, Namespace: b.Namespace}
}

// ensure makes or corrects the namespace, which is nil if it is missing. It returns
// a new one only once it is cached, since the cache is how copies find their Binding.
func (n *namespaces) ensure(ctx context.Context, b *binding.Binding, ns *translate.Object) (*translate.Object, error) {
	var onHub corev1.Namespace
	if err := n.hub.Get(ctx, client.ObjectKey{Name: b.Namespace}, &onHub); err != nil {
		return ns, againIfGone(err)
	}
	if b.NoteAPIServerChoice(onHub.Annotations[v1alpha1.APIServerAnnotation]) {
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
func (n *namespaces) names(b *binding.Binding) []string {
	hashed := n.locator(b).HashedName()
	switch chosen := b.Assignment().Status.TargetNamespace; {
	case chosen == hashed, chosen == "" && n.remote.Target.SyncTarget().Spec.NamespaceNames == v1alpha1.NamespaceNamesHashed:
		return []string{hashed}
	}
	return []string{b.Namespace, hashed}
}
