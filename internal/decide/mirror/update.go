package mirror

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

func set[T any](path string, value T) operation { return operation{"add", path, value} }

// exclusive returns a JSON patch that fails with a conflict if the mirror has changed since it was read.
func exclusive(existing *Object, operations ...operation) []byte {
	return nested.Encode(append([]operation{{"replace", "/metadata/resourceVersion", existing.GetResourceVersion()}}, operations...))
}

// Patch returns the JSON patch that brings an existing mirror up to date, or nil if it is.
// Labels and annotations that others have added on the hub stay.
func (m *Mirror) Patch(existing *Object, mark translate.MirrorMark) []byte {
	changed := mark.Hash != m.mark.Hash
	mark.Hash = m.mark.Hash
	wanted := m.object.GetAnnotations()
	wanted[v1alpha1.MirrorAnnotation] = mark.String()
	labels := merged(existing, "f:labels", existing.GetLabels(), m.object.GetLabels())
	annotations := merged(existing, "f:annotations", existing.GetAnnotations(), wanted)
	owners := append([]metav1.OwnerReference{}, m.object.GetOwnerReferences()...)
	// The hub's admission knows a mirror by its label, and a write to the scale subresource shows none. So a user can scale a mirror, and that is undone here.
	scaled := m.kind == ReplicaSets && nested.At[int64](existing.Object, "spec", "replicas") != nested.At[int64](m.object.Object, "spec", "replicas")
	hold := m.holdChanges(existing)
	if !changed && !scaled && hold == nil && maps.Equal(labels, existing.GetLabels()) && maps.Equal(annotations, existing.GetAnnotations()) &&
		equality.Semantic.DeepEqual(owners, existing.GetOwnerReferences()) {
		return nil
	}
	return exclusive(existing, append(slices.Concat(m.contentChanges(existing), hold),
		set("/metadata/labels", labels), set("/metadata/annotations", annotations), set("/metadata/ownerReferences", owners))...)
}

// merged returns a mirror's labels or annotations with the wanted ones in place of those that Holdfast wrote before.
func merged(existing *Object, field string, have, want map[string]string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, have)
	for _, entry := range ourEntries(existing) {
		for name := range nested.At[fields](entry, "fieldsV1", "f:metadata", field) {
			delete(result, strings.TrimPrefix(name, "f:"))
		}
	}
	maps.Copy(result, want)
	return result
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (m *Mirror) contentChanges(existing *Object) []operation {
	if m.kind == Pods {
		return m.podChanges(existing)
	}
	var operations []operation
	wanted := m.kind.content(m.object)
	for _, name := range wanted {
		if value := m.object.Object[name]; value != nil {
			operations = append(operations, set("/"+pointerEscapes.Replace(name), value))
		}
	}
	for _, name := range m.kind.content(existing) {
		if !slices.Contains(wanted, name) {
			operations = append(operations, operation{Op: "remove", Path: "/" + pointerEscapes.Replace(name)})
		}
	}
	return operations
}

// podChanges names single fields, since the rest of a Pod's spec cannot change, and the hub's admission may have added to it.
func (m *Mirror) podChanges(existing *Object) []operation {
	var operations []operation
	for _, list := range []string{"initContainers", "containers"} {
		for _, c := range nested.Items(m.object.Object, "spec", list) {
			if i := indexOf(nested.Items(existing.Object, "spec", list), "name", nested.At[string](c, "name")); i >= 0 {
				operations = append(operations, set(fmt.Sprintf("/spec/%s/%d/image", list, i), nested.At[string](c, "image")))
			}
		}
	}
	if deadline := nested.At[int64](m.object.Object, "spec", "activeDeadlineSeconds"); deadline > 0 {
		operations = append(operations, set("/spec/activeDeadlineSeconds", deadline))
	}
	return operations
}

// LosesOwner reports whether an existing mirror has an owner that it should not have.
func (m *Mirror) LosesOwner(existing *Object) bool {
	return slices.ContainsFunc(existing.GetOwnerReferences(), func(had metav1.OwnerReference) bool {
		return !slices.ContainsFunc(m.object.GetOwnerReferences(), func(o metav1.OwnerReference) bool { return o.UID == had.UID })
	})
}

// Status returns the status that the mirror of anything but a Pod should have, or nil if it has it.
func (k *Kind) Status(realObj, existing *Object) translate.Status {
	onHub, onTarget := translate.StatusOf(existing), translate.StatusOf(realObj)
	if !k.HasStatus || len(onTarget) == 0 {
		return nil
	}
	status := runtime.DeepCopyJSON(onTarget)
	// The real object and its mirror each have their own generation, so observedGeneration is translated.
	for _, part := range append(nested.Items(status, "conditions"), status) {
		seen, counts := part["observedGeneration"].(int64)
		switch {
		case !counts:
		case seen >= realObj.GetGeneration():
			part["observedGeneration"] = existing.GetGeneration()
		case existing.GetGeneration() > 1:
			part["observedGeneration"] = existing.GetGeneration() - 1
		default:
			delete(part, "observedGeneration")
		}
	}
	if k == Jobs {
		translate.FitJobStatus(status, onHub)
	}
	if translate.Status(status).Digest() == onHub.Digest() {
		return nil
	}
	return status
}

// StatusPatch returns the JSON patch, for that subresource, that gives a mirror a status.
func StatusPatch(existing *Object, status translate.Status) []byte {
	return exclusive(existing, set("/status", status))
}

// RetirePatch returns the merge patch that marks a mirror as Retired.
func RetirePatch(existing *Object, mark translate.MirrorMark) []byte {
	mark.Retired = true
	return nested.Encode(fields{"metadata": fields{"uid": existing.GetUID(), "annotations": fields{v1alpha1.MirrorAnnotation: mark.String()}}})
}
