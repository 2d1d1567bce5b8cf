package copies

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/target"
	"github.com/holdfast-dev/holdfast/internal/kube/queue"
)

// +kubebuilder:rbac:groups="",resources=persistentvolumes,verbs=create
// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=create

// claims handles PersistentVolumeClaims. A claim whose copy is bound gets an inert volume on the hub, so that it shows as bound there too.
type claims struct{ plain }

var errClaimLost = errors.New("its copy had a volume, and was deleted on the target. No empty claim takes its place: " +
	"restore the copy with its labels and annotations, or delete the claim on the hub and create it anew")

func (h claims) sync(ctx context.Context, s *step) (binding.Progress, error) {
	reached, err := h.plain.sync(ctx, s)
	if reached == binding.Terminating && err == nil && s.paired() && translate.Unprotected(s.original, s.existing) {
		err = s.remote.Writer.Unprotect(ctx, s.existing)
	}
	return reached, err
}

func (h claims) create(ctx context.Context, s *step, want *translate.Copy) error {
	if s.boundClaim() == "" {
		return h.plain.create(ctx, s, want)
	}
	if err := s.fetch(ctx); err != nil {
		return err
	}
	if s.existing != nil {
		s.existing = nil
		return queue.ErrAgain
	}
	return errClaimLost
}

// boundClaim returns the original's UID if it is a stateful claim whose copy has, or once had, a volume on this cluster.
func (s *step) boundClaim() types.UID {
	if s.kind != translate.Claims || s.original == nil || !s.kind.Stateful(s.original) || translate.Detached(s.original) {
		return ""
	}
	uid, stored := s.original.GetUID(), s.Assignment.Status.BoundClaims
	if s.before.Bound == uid || (s.paired() && translate.IsBound(s.existing)) ||
		(stored != nil && stored.Cluster == s.remote.Target.SyncTarget().Status.ClusterID && slices.Contains(stored.Originals, uid)) {
		return uid
	}
	return ""
}

func (h claims) bringStatusUp(ctx context.Context, s *step, upToDate bool) error {
	if !s.Assignment.Spec.Primary {
		return nil
	}
	if follows, err := h.showVolume(ctx, s); !follows || err != nil {
		return err
	}
	return s.writeStatus(ctx, upToDate)
}

// showVolume makes the inert volume, and reports whether the copy's status may follow.
//
// A hub that binds claims works a claim's phase out for itself, from its volume. There the
// status follows only where the two agree, or each side would undo the other for ever.
func (claims) showVolume(ctx context.Context, s *step) (bool, error) {
	hubBinds, bound := s.hub.Policy.BindsClaims, translate.IsBound(s.existing)
	if s.original.GetDeletionTimestamp() != nil {
		return !hubBinds, nil
	}
	// The hub's own provisioners could still take a claim that was made before its namespace joined a workspace. Naming a volume stops them.
	if translate.VolumeOf(s.original) == "" && (bound || hubBinds) {
		if err := s.wroteOriginal(s.hub.Originals.NameVolume(ctx, s.original, translate.InertName(s.original.GetUID()))); err != nil {
			return false, err
		}
	}
	if !bound || !translate.IsInertName(translate.VolumeOf(s.original)) {
		return !hubBinds, nil
	}

	want, err := translate.InertVolume(s.original, s.existing)
	if err != nil {
		return false, err
	}
	class := translate.ClassOf(s.original)
	if hubBinds && class != "" {
		want.Annotations = map[string]string{v1alpha1.ClaimClassAnnotation: class}
	}
	volumes := inertVolumes{hub: client.WithFieldOwner(s.hub.Cache, translate.FieldManager), live: s.hub.Live, budget: s.remote.Budget, hubBinds: hubBinds}
	ours, err := volumes.ensure(ctx, want)
	if err != nil {
		return false, fmt.Errorf("writing PersistentVolume %s on the hub: %w", want.Name, err)
	}
	if ours && want.Annotations != nil {
		err = volumes.ensureClass(ctx, class)
	}
	return err == nil && (ours || !hubBinds), err
}

// inertVolumes writes, on the hub, the volumes and classes that stand for a target's storage.
type inertVolumes struct {
	hub      client.Client
	live     client.Reader
	budget   *target.Budget
	hubBinds bool
}

// ensure reports false if the name is taken by a volume that is not this claim's.
func (v inertVolumes) ensure(ctx context.Context, want *corev1.PersistentVolume) (bool, error) {
	volume := &corev1.PersistentVolume{}
	err := v.hub.Get(ctx, client.ObjectKeyFromObject(want), volume)
	if apierrors.IsNotFound(err) {
		err = v.live.Get(ctx, client.ObjectKeyFromObject(want), volume)
	}
	if apierrors.IsNotFound(err) {
		if volume, err = want.DeepCopy(), v.budget.Spend(ctx); err == nil {
			err = v.hub.Create(ctx, volume)
		}
	}
	if err != nil {
		return false, err
	}
	claim := want.Spec.ClaimRef
	if ref := volume.Spec.ClaimRef; !translate.IsInertVolume(volume) || (ref != nil && (ref.Namespace != claim.Namespace || ref.Name != claim.Name)) {
		return false, nil
	}

	before := volume.DeepCopy()
	volume.Spec.Capacity, volume.Spec.AccessModes, volume.Spec.StorageClassName = want.Spec.Capacity, want.Spec.AccessModes, want.Spec.StorageClassName
	if ref := volume.Spec.ClaimRef; ref == nil || ref.UID != claim.UID {
		volume.Spec.ClaimRef = claim
	}
	if !equality.Semantic.DeepEqual(before, volume) {
		if err := v.budget.Spend(ctx); err != nil {
			return false, err
		}
		if err := v.hub.Patch(ctx, volume, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return false, againIfGone(err)
		}
	}
	if v.hubBinds || volume.Status.Phase == corev1.VolumeBound {
		return true, nil
	}
	before, volume.Status.Phase = volume.DeepCopy(), corev1.VolumeBound
	return true, againIfGone(v.hub.Status().Patch(ctx, volume, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})))
}

// ensureClass leaves a class of the hub's own as it is, even one that allows no growth.
func (v inertVolumes) ensureClass(ctx context.Context, name string) error {
	err := v.hub.Get(ctx, client.ObjectKey{Name: name}, &storagev1.StorageClass{})
	if apierrors.IsNotFound(err) {
		err = client.IgnoreAlreadyExists(v.hub.Create(ctx, translate.InertClass(name)))
	}
	if err != nil {
		return fmt.Errorf("giving the hub StorageClass %s, without which the claim cannot grow: %w", name, err)
	}
	return nil
}
