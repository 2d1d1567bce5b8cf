// Package nsselector makes a selector of the hub's namespaces select their copies on a target.
//
// A hub namespace's labels cannot go down as they are: on a target, labels switch policies on and off, and the target's
// own namespaces may have the same ones. So each goes down under a key that only this hub uses, and a selector asks for those keys.
package nsselector

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Hub is the id of the hub whose namespaces are meant.
type Hub string

// Key returns the key that a label of a hub namespace has on a target. It ends in the key's own name, for people who read it there.
func (h Hub) Key(key string) string {
	sum := sha256.Sum256([]byte(string(h) + "/" + key))
	name := key[strings.LastIndex(key, "/")+1:]
	if len(validation.IsQualifiedName(name)) > 0 {
		name = "invalid" // No namespace has such a label.
	}
	return hex.EncodeToString(sum[:8]) + ".ns." + v1alpha1.GroupName + "/" + name
}

// NameKey returns the key under which the copy of a namespace has the name that it has on the hub.
func (h Hub) NameKey() string { return h.Key(corev1.LabelMetadataName) }

// Labels returns the labels by which the copy of a hub namespace is selected.
func (h Hub) Labels(name string, onHub map[string]string) map[string]string {
	translated := map[string]string{h.NameKey(): name}
	for key, value := range onHub {
		translated[h.Key(key)] = value
	}
	return translated
}

// Copies returns the selector of the copies of those hub namespaces that match.
func (h Hub) Copies(of *metav1.LabelSelector) *metav1.LabelSelector {
	// Without this, a selector that only excludes would select every stranger.
	copies := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: h.NameKey(), Operator: metav1.LabelSelectorOpExists}}}
	for _, r := range requirements(of) {
		r.Key = h.Key(r.Key)
		copies.MatchExpressions = append(copies.MatchExpressions, r)
	}
	return copies
}

// Named returns the selector of the namespaces with those names.
func Named(names ...string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: names},
	}}
}

// ByName splits a selector that lists several names into one for each name. It returns any other as it is.
func ByName(s *metav1.LabelSelector) []*metav1.LabelSelector {
	i := slices.IndexFunc(s.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		return r.Key == corev1.LabelMetadataName && r.Operator == metav1.LabelSelectorOpIn && len(r.Values) > 1
	})
	if i < 0 {
		return []*metav1.LabelSelector{s}
	}
	var parts []*metav1.LabelSelector
	for _, name := range s.MatchExpressions[i].Values {
		part := s.DeepCopy()
		part.MatchExpressions[i].Values = []string{name}
		parts = append(parts, part)
	}
	return parts
}

// SelectsSystem reports whether a selector matches kube-system by no more than its name. That namespace is never
// copied, and the target's own stands for the hub's: it is where a pod's DNS server is.
func SelectsSystem(s *metav1.LabelSelector) bool { return matchesName(s, metav1.NamespaceSystem) }

// OnlySystem reports whether a selector can match no other namespace than kube-system, and so needs no translation.
func OnlySystem(s *metav1.LabelSelector) bool {
	return slices.ContainsFunc(requirements(s), func(r metav1.LabelSelectorRequirement) bool {
		return r.Key == corev1.LabelMetadataName && r.Operator == metav1.LabelSelectorOpIn && slices.Equal(r.Values, []string{metav1.NamespaceSystem})
	})
}

// OpenEnded reports whether a selector matches any namespace of which it has never heard, as the empty one does.
func OpenEnded(s *metav1.LabelSelector) bool { return matchesName(s, "") }

func matchesName(s *metav1.LabelSelector, name string) bool {
	selector, err := metav1.LabelSelectorAsSelector(s)
	return err == nil && selector.Matches(labels.Set{corev1.LabelMetadataName: name})
}

func requirements(s *metav1.LabelSelector) []metav1.LabelSelectorRequirement {
	var all []metav1.LabelSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		all = append(all, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{s.MatchLabels[key]}})
	}
	return append(all, s.MatchExpressions...)
}
