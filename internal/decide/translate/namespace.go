package translate

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/nsselector"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const (
	enforceLabel = "pod-security.kubernetes.io/enforce"
	// hashedSuffix is how many characters of the locator's hash a namespace's name gets.
	hashedSuffix = 8
)

var levels = []v1alpha1.PodSecurityLevel{v1alpha1.PodSecurityPrivileged, v1alpha1.PodSecurityBaseline, v1alpha1.PodSecurityRestricted}

// hashedNames is how many tenants, one after the other, can leave a namespace of one name on a target.
const hashedNames = 8

// LocatorFor returns the locator of an Assignment's namespace.
func (o Owner) LocatorFor(a *v1alpha1.Assignment) Locator {
	return Locator{Owner: o, Namespace: a.Spec.Namespace, Tenant: a.Spec.Tenant, UID: a.Spec.NamespaceUID}
}

// Names yields the names that the namespace can have on a target: its own, and then those for one that cannot, or should not, keep that.
func (l Locator) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		const longest = 63 - 1 - hashedSuffix
		if !yield(l.Namespace) {
			return
		}
		stem, hash := strings.TrimRight(l.Namespace[:min(len(l.Namespace), longest)], "-"), digest(Locator{Owner: l.Owner, Namespace: l.Namespace})
		for range hashedNames {
			if !yield(stem + "-" + hash[:hashedSuffix]) {
				return
			}
			hash = digest(hash)
		}
	}
}

// Admits reports whether an Assignment may use the target's namespace that has this locator and that name.
// A namespace belongs to one tenant, unless the very hub namespace that it stands for has moved to another.
func (l Locator) Admits(name string, a *v1alpha1.Assignment, target *v1alpha1.SyncTarget) bool {
	switch {
	case l.Namespace != a.Spec.Namespace:
		return false
	case l.Tenant != "" && a.Spec.Tenant != "":
		return l.Tenant == a.Spec.Tenant || l.StandsFor(a.Spec.NamespaceUID)
	case l.Tenant == "" && a.Namespace == target.Namespace:
		return true // Whose it is is not known, and the target's own workspace can read it anyway.
	}
	return a.Status.TargetNamespace == name
}

// StandsFor reports whether the locator is of the hub namespace with that UID.
func (l Locator) StandsFor(uid types.UID) bool { return l.UID != "" && l.UID == uid }

// Holder returns the path of the workspace that may adopt what is in the namespace.
func (l Locator) Holder() string { return cmp.Or(l.Tenant, l.Workspace) }

// PodSecurity returns the stricter of a target's level and a hub namespace's.
func PodSecurity(target v1alpha1.PodSecurityLevel, hubLabels map[string]string) v1alpha1.PodSecurityLevel {
	if own := v1alpha1.PodSecurityLevel(hubLabels[enforceLabel]); slices.Index(levels, own) > slices.Index(levels, target) {
		return own
	}
	return target
}

// NamespaceLabels returns the labels that a hub namespace's copy has besides Holdfast's mark: the Pod Security level, those by which
// translated selectors find it, and those that the SyncTarget lets through. No other goes down: on a target, labels switch policies on and off.
func (o Owner) NamespaceLabels(target *v1alpha1.SyncTargetSpec, onHub metav1.Object) map[string]string {
	hubs := onHub.GetLabels()
	labels := nsselector.Hub(o.HubID).Labels(onHub.GetName(), hubs)
	for _, key := range target.NamespaceLabels {
		if value, has := hubs[key]; has {
			labels[key] = value
		}
	}
	labels[enforceLabel] = string(PodSecurity(cmp.Or(target.ExceptionFor(onHub.GetName()).PodSecurity, target.PodSecurity), hubs))
	return labels
}

// Namespace returns the namespace to apply on a target.
func Namespace(name string, l Locator, labels map[string]string) *Object {
	ns := &Object{Object: fields{"apiVersion": "v1", "kind": "Namespace"}}
	ns.SetName(name)
	all := map[string]string{v1alpha1.OwnerLabel: l.Label()}
	maps.Copy(all, labels)
	ns.SetLabels(all)
	ns.SetAnnotations(map[string]string{v1alpha1.LocatorAnnotation: string(nested.Encode(l))})
	return ns
}

// StaleLabel returns a label in which a target's namespace differs from the one to apply, or "" if there is none.
func StaleLabel(existing, want *Object) string {
	have, labels := existing.GetLabels(), want.GetLabels()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if value, has := have[key]; !has || value != labels[key] {
			return key
		}
	}
	for _, step := range slices.Sorted(maps.Keys(ourFields(existing).At("metadata", "labels"))) {
		if key, isField := strings.CutPrefix(step, "f:"); isField && key != corev1.LabelMetadataName {
			if _, wanted := labels[key]; !wanted {
				return key
			}
		}
	}
	return ""
}

// LabelTaken reports whether a target's namespace has a label that someone else has set.
func LabelTaken(existing *Object, key string) bool {
	_, has := existing.GetLabels()[key]
	return has && ourFields(existing).At("metadata", "labels", key) == nil
}
