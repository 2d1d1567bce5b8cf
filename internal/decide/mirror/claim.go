package mirror

import (
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// claimFinalizers are those that Holdfast takes off a claim's mirror when it removes that. The second is the hub's own,
// which would keep the mirror for as long as a Pod names it, although it has no data to protect.
var claimFinalizers = []string{v1alpha1.SyncFinalizer, translate.ClaimProtection}

// storagePrefixes begin the annotations by which a cluster asks its provisioners for a volume, and records the binding.
var storagePrefixes = []string{"pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/storage-provisioner"}

// unpruned keeps Argo CD from a claim's mirror. That has the real claim's tracking label and no owner,
// so it would pass for a resource that has left Git, and pruning it would delete the data.
var unpruned = map[string]string{
	"argocd.argoproj.io/sync-options":    "Prune=false,Delete=false",
	"argocd.argoproj.io/compare-options": "IgnoreExtraneous",
}

// claimUp keeps the hub's provisioners and pruners from a claim's mirror, and gives it the finalizer that Held looks for.
func claimUp(o, realObj *Object) {
	annotations := map[string]string{}
	maps.Copy(annotations, o.GetAnnotations())
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return slices.ContainsFunc(storagePrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	maps.Copy(annotations, unpruned)
	o.SetAnnotations(annotations)
	if realObj.GetDeletionTimestamp() == nil {
		o.SetFinalizers([]string{v1alpha1.SyncFinalizer})
	}
}

// Held reports whether a claim's mirror has Holdfast's finalizer. Only the deletion of such a mirror asks for that of the claim,
// and the finalizer keeps the request on the hub through restarts and outages. An uninstall takes it off before it deletes mirrors.
func Held(claim *Object) bool { return slices.Contains(claim.GetFinalizers(), v1alpha1.SyncFinalizer) }

// passedOnAnnotation is on a deleted mirror whose claim is being deleted too. A Pod can make
// that last for any time, and without its target the hub could not tell it from a request that waits.
const passedOnAnnotation = v1alpha1.GroupName + "/deletion-passed-on"

// AwaitsTarget reports whether a claim's mirror holds a request to delete the claim that is not known to have reached the target.
func AwaitsTarget(claim *Object) bool {
	_, passedOn := claim.GetAnnotations()[passedOnAnnotation]
	return claim.GetDeletionTimestamp() != nil && Held(claim) && !passedOn
}

// PassedOnPatch returns the merge patch that ends AwaitsTarget.
func PassedOnPatch(claim *Object) []byte {
	return nested.Encode(fields{"metadata": fields{"uid": claim.GetUID(), "annotations": fields{passedOnAnnotation: "true"}}})
}

// NeedsRelease reports whether a claim's mirror has a finalizer that ReleasePatch takes off.
func NeedsRelease(claim *Object) bool {
	return slices.ContainsFunc(claim.GetFinalizers(), func(f string) bool { return slices.Contains(claimFinalizers, f) })
}

// ReleasePatch returns the strategic merge patch that lets a claim's deleted mirror go.
func ReleasePatch(claim *Object) []byte {
	return nested.Encode(fields{"metadata": fields{"uid": claim.GetUID(), "$deleteFromPrimitiveList/finalizers": claimFinalizers}})
}

// holdChanges returns what gives a claim's mirror Holdfast's finalizer, or takes it off. Other finalizers stay.
func (m *Mirror) holdChanges(existing *Object) []operation {
	if m.kind != Claims || Held(existing) == Held(m.object) {
		return nil
	}
	finalizers := slices.DeleteFunc(existing.GetFinalizers(), func(f string) bool { return f == v1alpha1.SyncFinalizer })
	return []operation{set("/metadata/finalizers", append(append([]string{}, finalizers...), m.object.GetFinalizers()...))}
}
