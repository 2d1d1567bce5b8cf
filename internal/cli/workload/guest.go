package workload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/cli/display"
	"github.com/holdfast-dev/holdfast/internal/cli/session"
)

// guestList is the Secret in which another workspace's target lists the current workspace's orphans.
type guestList struct {
	hub     client.Client
	secret  *corev1.Secret
	orphans v1alpha1.Orphans
}

// pruneAsGuest prunes the current workspace's orphans on another's target. It returns false if no target of that name lists any.
func pruneAsGuest(ctx context.Context, op *operation, confirm *session.Confirmation, timeout time.Duration) (bool, error) {
	list, err := op.findGuestList(ctx)
	if list == nil {
		return false, err
	}
	for {
		if err := list.read(ctx); err != nil {
			return true, err
		}
		shown, err := op.confirmOrphans(ctx, confirm, list.orphans)
		if err != nil || len(shown.Sample) == 0 {
			return true, err
		}
		if err := list.prune(ctx, shown, shown.PruneRequest(op.namespace), timeout); err != nil {
			return true, err
		}
		op.out.Say("Deleted %d orphan(s).", len(shown.Sample))
	}
}

func (op *operation) findGuestList(ctx context.Context) (*guestList, error) {
	var secrets corev1.SecretList
	if err := op.hub.List(ctx, &secrets, client.InNamespace(op.home), client.MatchingFields{"type": v1alpha1.OrphansSecretType}); err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("looking for orphans on other workspaces' targets: %w", err)
	}
	var found *guestList
	var targets []string
	for i := range secrets.Items {
		target := string(secrets.Items[i].Data[v1alpha1.OrphansTargetKey])
		if target == op.ref.Name || path.Base(target) == op.ref.Name {
			found, targets = &guestList{hub: op.hub, secret: &secrets.Items[i]}, append(targets, target)
		}
	}
	if len(targets) > 1 {
		return nil, fmt.Errorf("the workspace has orphans on several targets of that name: give one of %s", display.Sorted(targets))
	}
	return found, nil
}

// read takes a list that has gone for an empty one.
func (l *guestList) read(ctx context.Context) error {
	latest := &corev1.Secret{}
	switch err := l.hub.Get(ctx, client.ObjectKeyFromObject(l.secret), latest); {
	case apierrors.IsNotFound(err):
		l.orphans, l.secret.Annotations = v1alpha1.Orphans{}, nil
		return nil
	case err != nil:
		return fmt.Errorf("reading the list of orphans: %w", err)
	}
	l.secret, l.orphans = latest, v1alpha1.Orphans{}
	if err := json.Unmarshal(latest.Data[v1alpha1.OrphansListKey], &l.orphans); err != nil {
		return fmt.Errorf("reading the list of orphans in Secret %s: %w", latest.Name, err)
	}
	return nil
}

// prune returns nil once the orphans have gone. On a failure it withdraws the request, which could otherwise delete them much later.
func (l *guestList) prune(ctx context.Context, shown v1alpha1.Orphans, request string, timeout time.Duration) error {
	if err := l.annotate(ctx, func(m *metav1.ObjectMeta) { metav1.SetMetaDataAnnotation(m, v1alpha1.PruneAnnotation, request) }); apierrors.IsConflict(err) {
		return errOrphansChanged
	} else if err != nil {
		return fmt.Errorf("asking for the prune: %w", err)
	}
	err := wait.PollUntilContextTimeout(ctx, session.PollInterval, timeout, false, func(ctx context.Context) (bool, error) {
		return l.read(ctx) == nil && stillListed(shown, l.orphans) == 0, nil
	})
	switch {
	case err == nil:
		return nil
	case !metav1.HasAnnotation(l.secret.ObjectMeta, v1alpha1.PruneAnnotation):
		return fmt.Errorf("the operator took the request, but %d of its orphans are still listed; see the events of Secret %s/%s",
			stillListed(shown, l.orphans), l.secret.Namespace, l.secret.Name)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	if err := l.annotate(ctx, func(m *metav1.ObjectMeta) { delete(m.Annotations, v1alpha1.PruneAnnotation) }); err != nil {
		return fmt.Errorf("the request may still be carried out; remove the annotation %s from Secret %s to withdraw it: %w", v1alpha1.PruneAnnotation, l.secret.Name, err)
	}
	return errors.New("the request was not taken, and is withdrawn: the target may be lost, paused or removed")
}

func (l *guestList) annotate(ctx context.Context, change func(*metav1.ObjectMeta)) error {
	patch := client.MergeFromWithOptions(l.secret.DeepCopy(), client.MergeFromWithOptimisticLock{})
	change(&l.secret.ObjectMeta)
	return l.hub.Patch(ctx, l.secret, patch)
}
