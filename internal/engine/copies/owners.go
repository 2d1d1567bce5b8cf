package copies

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/engine/binding"
	"github.com/holdfast-dev/holdfast/internal/engine/inventory"
)

// copiesFor returns the copies of the kind that an owner reference names, or nil if that is not sent.
func (s *step) copiesFor(ref metav1.OwnerReference) *inventory.Copies {
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	return s.remote.Inventory.Find(func(k *translate.Kind) bool { return k.Group == kind.Group && k.Name == kind.Kind })
}

// setOwners gives the copy those of its original's owners that have copies. It does not wait
// for the others, since an owner may depend on what it owns: a step follows when they are there.
func (s *step) setOwners(want *translate.Copy) {
	var owners []metav1.OwnerReference
	controlledOnHub := false
	for _, ref := range s.kind.OwnersToSend(s.original) {
		copies := s.copiesFor(ref)
		if copies == nil {
			controlledOnHub = controlledOnHub || (s.kind == translate.Pods && ref.Controller != nil && *ref.Controller)
			continue
		}
		there := copies.Get(s.TargetNamespace, ref.Name)
		if origin, ours := s.remote.Target.Owner.OriginOf(there); ours && origin.UID == ref.UID && there.GetDeletionTimestamp() == nil {
			ref.APIVersion, ref.UID = copies.Kind.GroupVersion().String(), there.GetUID()
			owners = append(owners, ref)
		} else if s.hub.Originals.Get(copies.Kind, s.binding.Namespace, ref.Name) != nil || s.before.Progress == binding.Unvisited {
			s.awaitOwner(binding.Key{Kind: copies.Kind, Name: ref.Name})
		}
	}
	if len(owners) > 0 || controlledOnHub {
		want.SetOwners(owners, s.remote.Inventory.Namespaces.Get("", s.TargetNamespace), controlledOnHub)
	}
}

// awaitOwner has the object looked at again once its owner has a copy. If that was only just made, the cache has yet to show it.
func (s *step) awaitOwner(owner binding.Key) {
	hasCopy := func(e binding.Entry) binding.Standing {
		return binding.Standing{Ready: e.Progress == binding.Applied || e.Progress == binding.Current}
	}
	if s.binding.Await(owner, s.key(), hasCopy).Ready {
		s.lookAgainAfter(s.timings.ReplacementPoll)
	}
}

// showAdoption gives an original the controller that has adopted its copy, and takes it away when that has let the copy go.
func (s *step) showAdoption(ctx context.Context) error {
	if !s.kind.Adoptable() || !s.paired() || s.original.GetDeletionTimestamp() != nil || s.existing.GetDeletionTimestamp() != nil {
		return nil
	}
	adopter, ref := translate.AdoptedBy(s.original), metav1.GetControllerOf(s.existing)
	switch {
	case ref == nil && adopter != "":
	case ref == nil || metav1.GetControllerOfNoCopy(s.original) != nil:
		return nil
	default:
		copies := s.copiesFor(*ref)
		if copies == nil {
			return nil
		}
		there := copies.Get(s.TargetNamespace, ref.Name)
		origin, ours := s.remote.Target.Owner.OriginOf(there)
		// An owner is given only once: if it is gone from the original, a user has deleted it with the orphan policy.
		if !ours || there.GetUID() != ref.UID || origin.UID == adopter {
			return nil
		}
		// The hub's garbage collector would delete an original whose owner is not there.
		owner, err := s.hub.Originals.GetLive(ctx, copies.Kind, s.binding.Namespace, ref.Name)
		if owner == nil || owner.GetUID() != origin.UID || owner.GetDeletionTimestamp() != nil {
			return err
		}
		ref = &metav1.OwnerReference{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID(), Controller: new(true)}
	}
	if err := s.remote.Budget.Spend(ctx); err != nil {
		return err
	}
	return s.wroteOriginal(s.hub.Originals.SetAdopter(ctx, s.kind, s.original, ref))
}
