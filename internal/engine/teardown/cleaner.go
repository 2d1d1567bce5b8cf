package teardown

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/events"

	"github.com/holdfast-dev/holdfast/internal/decide/retention"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// Cleaner removes what is left of a namespace on the target once its copies have gone.
type Cleaner struct {
	Target    *target.Target
	Writer    *target.Writer
	Inspector Inspector
	Events    events.EventRecorder
}

// ClearUp removes the namespace of an Assignment that has ended, unless orphans or others' objects are in it.
// exit is nil if the Assignment ends because its hub namespace was deleted.
func (c Cleaner) ClearUp(ctx context.Context, inquiry *Inquiry, exit *retention.Exit, targetNamespace string) error {
	if orphans, err := c.Inspector.hasOrphans(ctx, targetNamespace); err != nil || orphans {
		return err
	}
	found, err := inquiry.Gather(ctx)
	grounds := retention.Facts{Hub: found.Hub}
	switch {
	case found.Hub != retention.HubNormal:
		return cmp.Or(err, queue.ErrAgain)
	case found.Assignment.NamespaceTombstone() != nil:
		grounds.Original = retention.OriginalDeleted
		if err := c.removeClaims(ctx, grounds, targetNamespace); err != nil {
			return err
		}
	case found.Assignment.Committed() && exit != nil:
		grounds.Exit = *exit
	}
	if retention.Decide(grounds).Action() != retention.Delete {
		return nil
	}
	return c.removeNamespace(ctx, grounds, targetNamespace)
}

// remove asks for a verdict on one object, on grounds that hold for its whole namespace, and takes it to the door.
func (c Cleaner) remove(ctx context.Context, grounds retention.Facts, resource schema.GroupVersionResource, o *translate.Object) error {
	return c.Writer.Delete(ctx, retention.Decide(grounds.About(o.GetUID())), resource, o)
}

// removeClaims deletes the claims born in a namespace, and fails with queue.ErrAgain until they have gone.
func (c Cleaner) removeClaims(ctx context.Context, grounds retention.Facts, targetNamespace string) error {
	claims, err := c.Target.List(ctx, translate.Claims.GroupVersionResource, targetNamespace, "")
	if err != nil {
		return err
	}
	for i := range claims {
		if _, isCopy := c.Target.Owner.OriginOf(&claims[i]); isCopy {
			continue // Its kind is not synced, so it stays, and with it the namespace.
		}
		err = queue.ErrAgain
		if claims[i].GetDeletionTimestamp() == nil {
			if err := c.remove(ctx, grounds, translate.Claims.GroupVersionResource, &claims[i]); err != nil {
				return err
			}
		}
	}
	return err
}

// removeNamespace deletes a namespace if it is vacant. Deleting one takes all
// that is in it, so one that cannot be fully listed stays too.
func (c Cleaner) removeNamespace(ctx context.Context, grounds retention.Facts, name string) error {
	ns, err := c.Target.Get(ctx, target.Namespaces, "", name)
	if err != nil || ns == nil || ns.GetDeletionTimestamp() != nil {
		return err
	}
	occupant, err := c.Inspector.occupant(ctx, name)
	_, partial := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err)
	if _, refused := errors.AsType[*apierrors.StatusError](err); partial || refused {
		occupant, err = "something that cannot be listed ("+target.Describe(err)+")", nil
	}
	if err != nil {
		return err
	}
	if occupant != "" {
		c.Events.Eventf(c.Target.SyncTarget(), ns, corev1.EventTypeNormal, "NamespaceKept", "Keep",
			"Namespace %s stays on the target, because it holds %s.", name, occupant)
		return c.removeTokens(ctx, grounds, name)
	}
	return c.remove(ctx, grounds, target.Namespaces, ns)
}

// removeTokens clears a namespace that stays behind of the hub tokens that nothing mounts. They have been revoked.
func (c Cleaner) removeTokens(ctx context.Context, grounds retention.Facts, targetNamespace string) error {
	secrets := c.Inspector.Inventory.Of(translate.Secrets)
	if secrets == nil {
		return nil
	}
	revoked := slices.DeleteFunc(secrets.List(targetNamespace), func(o *translate.Object) bool {
		_, ours := c.Target.Owner.TokenOf(o)
		return !ours
	})
	if len(revoked) == 0 {
		return nil
	}
	mounted, err := c.Inspector.MountedSecrets(ctx, targetNamespace)
	for _, secret := range revoked {
		if err == nil && !slices.Contains(mounted, secret.GetName()) {
			err = c.remove(ctx, grounds, translate.Secrets.GroupVersionResource, secret)
		}
	}
	return err
}
