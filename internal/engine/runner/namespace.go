package runner

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/replica"
)

type task int

const (
	namespaceTask task = iota
	surveyTask
	pruneTask
	stateTask
)

// chore is a piece of work that is not about one object.
type chore struct {
	task      task
	namespace string
}

func namespaceChore(namespace string) chore { return chore{namespaceTask, namespace} }

func (r *Runner) doChore(ctx context.Context, c chore) error {
	select {
	case <-r.surroundings.namespaces.Filled():
	case <-ctx.Done():
		return errAgain
	}
	var err error
	switch b := r.binding(c.namespace); {
	case c.task == surveyTask:
		err = r.survey()
	case c.task == pruneTask:
		err = r.prune(ctx)
	case c.task == stateTask && b == nil:
	case c.task == stateTask:
		err = r.confirmStateless(ctx, b)
	case b != nil:
		return r.syncNamespace(ctx, b)
	default:
		if ns := r.surroundings.locate(c.namespace); ns != nil {
			err = r.abandon(ctx, c.namespace, ns)
		}
	}
	if err != nil && !r.transient(err) {
		log.FromContext(ctx).Error(err, "A chore on the target failed", "namespace", c.namespace)
	}
	return err
}

// transient reports whether an error is no failure, and only asks for another attempt.
func (r *Runner) transient(err error) bool {
	return errors.Is(err, errAgain) || errors.Is(err, errPaused) || errors.Is(err, replica.ErrFenced) ||
		apierrors.IsConflict(err) || r.ctx.Err() != nil
}

// syncNamespace gives a binding its namespace on the target, or takes it away.
func (r *Runner) syncNamespace(ctx context.Context, b *binding) error {
	a := b.view().assignment
	ns, err := r.findNamespace(ctx, b)
	switch {
	case err != nil:
	case a.Ending():
		r.open(b, ns)
		err = r.windDown(ctx, b, ns)
	default:
		ns, err = r.ensureNamespace(ctx, b, ns)
		r.open(b, ns)
	}

	var before, result outcome
	b.locked(func() {
		before = b.namespaceOutcome
		result = outcome{progress: current}
		if r.transient(err) {
			result = before
			result.progress = waiting
		} else if err != nil {
			result = outcome{progress: waiting, failure: describe(err), unauthorized: unauthorized(err)}
		}
		b.namespaceOutcome = result
	})
	if result.failure != "" && result.failure != before.failure {
		r.source.Events.Eventf(a, nil, corev1.EventTypeWarning, "SyncFailed", "Sync", "Namespace %s: %s", b.namespace, result.failure)
	}
	if result.unauthorized != before.unauthorized {
		r.healthChanged()
	}
	if result != before {
		b.changed()
	}
	return err
}

// findNamespace returns a binding's namespace on the target, or nil if a live
// read of the right cluster shows that it has none.
func (r *Runner) findNamespace(ctx context.Context, b *binding) (*translate.Object, error) {
	if ns := r.surroundings.locate(b.namespace); ns != nil {
		return ns, nil
	}
	b.locked(func() { b.now.targetNamespace = "" })
	// A proxy can come to lead elsewhere without breaking a connection.
	if id, err := identify(ctx, r.cluster.core); err != nil {
		return nil, err
	} else if id != r.Target().Status.ClusterID {
		r.link.probeNow()
		return nil, errAgain
	}
	for _, name := range []string{b.namespace, r.locator(b).HashedName()} {
		ns, err := r.cluster.get(ctx, namespacesResource, "", name)
		if err != nil {
			return nil, err
		}
		if ns == nil {
			continue
		}
		if found, ours := r.conn.Owner.Locate(ns); ours && found == b.namespace {
			return nil, errAgain // The watch will bring it.
		}
	}
	for _, t := range b.view().assignment.Spec.Tombstones {
		b.answer(t.UID, v1alpha1.TombstoneDone)
	}
	return nil, nil
}

func (r *Runner) locator(b *binding) translate.Locator {
	return translate.Locator{Owner: r.conn.Owner, Namespace: b.namespace}
}

// open lets the lanes work in a namespace, and queues what the change bears on.
func (r *Runner) open(b *binding, ns *translate.Object) {
	var v view
	same := false
	b.locked(func() {
		b.now.targetNamespace = ""
		if ns != nil && (ns.GetDeletionTimestamp() == nil || b.now.assignment.Ending()) {
			b.now.targetNamespace = ns.GetName()
		}
		v, same = b.now, b.now.same(b.visited)
	})
	if !same {
		r.enqueueAll(b, v)
		b.locked(func() { b.visited = v })
		b.changed()
	}
	for _, t := range v.assignment.Spec.Tombstones {
		if t.GroupResource == namespacesRef || b.answered(t.UID) != "" {
			continue
		}
		if l := r.laneOf(t.GroupResource); l != nil && !unserved(l.copies) {
			l.enqueue(b, t.Name)
		} else {
			// A kind that is not synced has nothing deleted.
			b.answer(t.UID, v1alpha1.TombstoneDone)
		}
	}
}

// ensureNamespace makes or corrects the namespace, which is nil if it is missing.
// It returns it only once it is cached, since the cache is how copies find their binding.
func (r *Runner) ensureNamespace(ctx context.Context, b *binding, ns *translate.Object) (*translate.Object, error) {
	var hubs corev1.Namespace
	if err := r.source.Cache.Get(ctx, client.ObjectKey{Name: b.namespace}, &hubs); apierrors.IsNotFound(err) {
		return ns, errAgain
	} else if err != nil {
		return ns, err
	}
	r.followAPIServerChoice(b, &hubs)
	level := translate.PodSecurity(r.Target().Spec.PodSecurity, hubs.Labels)
	switch {
	case ns != nil && ns.GetDeletionTimestamp() != nil:
		return ns, fmt.Errorf("namespace %s is being deleted on the target, and is made again once it has gone", ns.GetName())
	case ns != nil && translate.Enforces(ns, level):
		return ns, nil
	case r.Target().Spec.Paused:
		return ns, errPaused
	case ns != nil:
		want := translate.Namespace(ns.GetName(), r.locator(b), level)
		want.SetUID(ns.GetUID())
		_, err := r.cluster.apply(ctx, namespacesResource, want)
		return ns, err
	}

	for _, name := range r.namespaceNames(b) {
		_, err := r.cluster.apply(ctx, namespacesResource, translate.CreateOnly(translate.Namespace(name, r.locator(b), level)))
		if err == nil {
			return nil, errAgain
		} else if !apierrors.IsConflict(err) {
			return nil, err
		}
		// A create whose answer was lost can land between the read and this one.
		if _, err := r.findNamespace(ctx, b); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the target has a namespace %s that Holdfast did not make", r.locator(b).HashedName())
}

// namespaceNames returns the names to try, in order. A name that was chosen once is kept.
func (r *Runner) namespaceNames(b *binding) []string {
	hashed := r.locator(b).HashedName()
	switch chosen := b.view().assignment.Status.TargetNamespace; {
	case chosen == hashed, chosen == "" && r.Target().Spec.NamespaceNames == v1alpha1.NamespaceNamesHashed:
		return []string{hashed}
	}
	return []string{b.namespace, hashed}
}
