// Package volumes deletes the inert PersistentVolumes and StorageClasses that are no longer used.
// They hold no data, and exist so that a claim whose storage is on a target is Bound on the hub.
package volumes

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-dev/holdfast/controllers/internal/requeue"
	"github.com/holdfast-dev/holdfast/controllers/trigger"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups="",resources=persistentvolumes,verbs=delete
// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=delete

// claimPoll is how often a volume is looked at while the hub has its claim and the cache does not.
const claimPoll = 2 * time.Second

// Reconciler deletes an inert volume once its claim has gone. The runners make
// them, but a claim can outlive its Assignment, and no owner reference can lead to it.
type Reconciler struct {
	Client         client.Client
	Originals      *originals.Store
	AwaitOriginals trigger.Gate
}

// SetupWithManager adds the reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).For(&corev1.PersistentVolume{}).WithOptions(trigger.OnLeader(2)).
		WatchesRawSource(trigger.Originals(r.Originals, func(_ context.Context, kind *translate.Kind, c watchcache.Change) []reconcile.Request {
			if kind != translate.Claims || c.Old == nil || translate.VolumeOf(c.Old) == "" || (c.New != nil && c.New.GetUID() == c.Old.GetUID()) {
				return nil
			}
			return []reconcile.Request{trigger.Request("", translate.VolumeOf(c.Old))}
		})).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	volume := &corev1.PersistentVolume{}
	if err := r.Client.Get(ctx, req.NamespacedName, volume); err != nil || !translate.IsInertVolume(volume) || volume.Spec.ClaimRef == nil || !r.AwaitOriginals(ctx) {
		return requeue.OnError(client.IgnoreNotFound(err))
	}
	ref := volume.Spec.ClaimRef
	uses := func(claim *translate.Object) bool { return claim != nil && translate.VolumeOf(claim) == volume.Name }
	if uses(r.Originals.Get(translate.Claims, ref.Namespace, ref.Name)) {
		return reconcile.Result{}, nil
	}
	if claim, err := r.Originals.GetLive(ctx, translate.Claims, ref.Namespace, ref.Name); err != nil {
		return requeue.OnError(err)
	} else if uses(claim) {
		// The cache has not seen the claim, so it may never report its deletion.
		return requeue.At(time.Now().Add(claimPoll), nil)
	}
	return requeue.OnError(client.IgnoreNotFound(r.remove(ctx, volume)))
}

// remove sets the volume's phase to Released before deleting it. The pv-protection finalizer
// holds a Bound volume, and a control plane has no controller that would change the phase.
func (r *Reconciler) remove(ctx context.Context, volume *corev1.PersistentVolume) error {
	if before := volume.DeepCopy(); volume.Status.Phase == corev1.VolumeBound {
		volume.Status.Phase = corev1.VolumeReleased
		if err := r.Client.Status().Patch(ctx, volume, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return fmt.Errorf("releasing PersistentVolume %s: %w", volume.Name, err)
		}
	}
	if volume.DeletionTimestamp != nil {
		return nil
	}
	if err := r.Client.Delete(ctx, volume, client.Preconditions{UID: &volume.UID}); err != nil {
		return fmt.Errorf("deleting PersistentVolume %s: %w", volume.Name, err)
	}
	return nil
}
