package translate

import (
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const (
	enforceLabel = "pod-security.kubernetes.io/enforce"
	// hashedSuffix is how many characters of the locator's hash a namespace's name gets.
	hashedSuffix = 8
)

var levels = []v1alpha1.PodSecurityLevel{v1alpha1.PodSecurityPrivileged, v1alpha1.PodSecurityBaseline, v1alpha1.PodSecurityRestricted}

// HashedName returns the name for a namespace that cannot, or should not, keep its own.
func (l Locator) HashedName() string {
	const longest = 63 - 1 - hashedSuffix
	return strings.TrimRight(l.Namespace[:min(len(l.Namespace), longest)], "-") + "-" + digest(l)[:hashedSuffix]
}

// PodSecurity returns the stricter of a target's level and a hub namespace's.
func PodSecurity(target v1alpha1.PodSecurityLevel, hubLabels map[string]string) v1alpha1.PodSecurityLevel {
	if own := v1alpha1.PodSecurityLevel(hubLabels[enforceLabel]); slices.Index(levels, own) > slices.Index(levels, target) {
		return own
	}
	return target
}

// Enforces reports whether a target's namespace enforces that level.
func Enforces(namespace *Object, level v1alpha1.PodSecurityLevel) bool {
	return nested.At[string](namespace.Object, "metadata", "labels", enforceLabel) == string(level)
}

// Namespace returns the namespace to apply on a target. The hub namespace's
// labels stay behind: on a target, labels switch policies on and off.
func Namespace(name string, l Locator, level v1alpha1.PodSecurityLevel) *Object {
	ns := &Object{Object: fields{"apiVersion": "v1", "kind": "Namespace"}}
	ns.SetName(name)
	ns.SetLabels(map[string]string{v1alpha1.OwnerLabel: l.Label(), enforceLabel: string(level)})
	ns.SetAnnotations(map[string]string{v1alpha1.LocatorAnnotation: string(nested.Encode(l))})
	return ns
}
