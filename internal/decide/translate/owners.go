package translate

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// OwnersToSend returns those of an original's owner references that its copy should have, if the owners are sent too.
// A claim gets none, so that nothing but Holdfast ever deletes its data. One that came up from the target stays the target's to keep.
// Nor does a CronJob own a Job from the hub, such as `kubectl create job --from` makes: it would delete the copy from its history before the result is up.
func (k *Kind) OwnersToSend(original *Object) []metav1.OwnerReference {
	if k == Claims || nested.At[[]any](original.Object, "metadata", "ownerReferences") == nil {
		return nil
	}
	return slices.DeleteFunc(original.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
		return ref.UID == AdoptedBy(original) || (k.RunOnce && ref.Kind == CronJobs.Name)
	})
}

// SetOwners gives the copy its owner references, which name copies on the target, and one more to its namespace there.
// A garbage collector deletes only what has lost all of its owners, and the namespace cannot go before the copy does.
// So the target's controllers see the two as related, and Holdfast alone decides when the dependent goes.
//
// controlled is true for a Pod whose controller is on the hub only. The namespace stands in for that: without a controller, `kubectl drain` refuses the target's node.
func (c *Copy) SetOwners(owners []metav1.OwnerReference, namespace *Object, controlled bool) {
	if c.owners = nil; namespace == nil || (len(owners) == 0 && !controlled) {
		return
	}
	anchor := metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: namespace.GetName(), UID: namespace.GetUID()}
	if controlled {
		anchor.Controller = new(true)
	}
	c.owners = append(slices.Clone(owners), anchor)
	for i := range c.owners {
		c.owners[i].BlockOwnerDeletion = nil // Setting it can take a right to the owner's finalizers.
	}
}

func (c *Copy) ownerItems() []any {
	items := make([]any, len(c.owners))
	for i, ref := range c.owners {
		items[i] = toFields(ref)
	}
	return items
}

// ownersDigest returns the value of Origin.Owners. A Pod's owners are compared with those that it has.
func (c *Copy) ownersDigest() string {
	if len(c.owners) == 0 || c.kind == Pods {
		return ""
	}
	return digest(c.owners)[:12]
}

// OwnerPatch returns the strategic merge patch that gives an existing Pod the owners that it lacks, or nil. It takes no controller's place.
func (c *Copy) OwnerPatch(existing *Object) []byte {
	if len(c.owners) == 0 {
		return nil
	}
	have, controlled := existing.GetOwnerReferences(), metav1.GetControllerOfNoCopy(existing) != nil
	lacking := slices.DeleteFunc(slices.Clone(c.owners), func(want metav1.OwnerReference) bool {
		return (controlled && want.Controller != nil && *want.Controller) || slices.ContainsFunc(have, func(ref metav1.OwnerReference) bool { return ref.UID == want.UID })
	})
	if len(lacking) == 0 {
		return nil
	}
	return nested.Encode(fields{"metadata": fields{"uid": existing.GetUID(), "ownerReferences": lacking}})
}

// Adoptable reports whether a cluster's controllers adopt the objects of a kind that their selectors match.
func (k *Kind) Adoptable() bool { return k == Pods || k == ReplicaSets }

// AdoptedBy returns the hub's UID of the owner whose copy has adopted an original's, or "".
func AdoptedBy(original *Object) types.UID {
	return types.UID(Annotation(original, v1alpha1.AdoptedByAnnotation))
}

// AdoptionPatch returns the strategic merge patch that shows on an original that an owner has adopted it, or with nil, that its adopter has let it go.
func AdoptionPatch(original *Object, owner *metav1.OwnerReference) []byte {
	var adopter *types.UID
	reference := fields{"uid": AdoptedBy(original), "$patch": "delete"}
	if owner != nil {
		adopter, reference = &owner.UID, toFields(*owner)
	}
	return nested.Encode(fields{"metadata": fields{
		"resourceVersion": original.GetResourceVersion(), "ownerReferences": []fields{reference}, "annotations": fields{v1alpha1.AdoptedByAnnotation: adopter},
	}})
}
