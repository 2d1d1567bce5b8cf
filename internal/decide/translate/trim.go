package translate

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// TrimOriginal drops, before an original is cached, what translation never reads.
func (k *Kind) TrimOriginal(o *Object) {
	delete(nested.At[fields](o.Object, "metadata", "annotations"), corev1.LastAppliedConfigAnnotation)
	if k == Pods {
		dropDefaultPriorityClass(nested.At[fields](o.Object, "spec"), o)
	}
	// Only these have fields that the hub fills in and that a user may also choose, or a status with two writers.
	if k != Claims && k != Budgets && k.Name != "Service" && k.Name != "Ingress" {
		delete(nested.At[fields](o.Object, "metadata"), "managedFields")
	}
}

// TrimCopy drops, before a copy is cached, what no decision reads. Content is
// compared by hash and by managedFields, so a Secret's data is not kept.
func TrimCopy(o *Object) {
	delete(o.Object, "data")
	delete(o.Object, "binaryData")
	isPod, ours := o.GetKind() == Pods.Name, ourEntry(o)
	if isPod {
		ours = trimPodEntry(podEntry(o))
	}
	var entries []any
	if ours != nil {
		entries = append(entries, ours)
	}
	// Others' entries tell who has changed a field of ours. For a status, and for a Pod, the name is enough.
	for _, entry := range nested.Items(o.Object, "metadata", "managedFields") {
		if entry["manager"] == FieldManager {
			continue
		}
		other := fields{"manager": entry["manager"]}
		if !isPod && entry["subresource"] != "status" {
			other["fieldsV1"] = entry["fieldsV1"]
		}
		entries = append(entries, other)
	}
	metadata := nested.At[fields](o.Object, "metadata")
	if delete(metadata, "managedFields"); len(entries) > 0 {
		metadata["managedFields"] = entries
	}
}

// trimPodEntry keeps what PodPatch reads of a managedFields entry, which may be nil.
func trimPodEntry(entry fields) fields {
	spec := nested.At[fields](entry, "fieldsV1", "f:spec")
	maps.DeleteFunc(spec, func(name string, _ any) bool { return name != "f:containers" && name != "f:initContainers" })
	for list := range spec {
		for container := range nested.At[fields](spec, list) {
			maps.DeleteFunc(nested.At[fields](spec, list, container), func(name string, _ any) bool { return name != "f:image" })
		}
	}
	return entry
}

// TrimBystander trims an object on a target that is watched whether or not it is a copy. It keeps the name,
// Holdfast's marks, what the object scales if it is an autoscaler, and its Pod if it is an ephemeral claim.
func TrimBystander(o *Object) {
	trimmed := &Object{Object: fields{"spec": fields{"scaleTargetRef": nested.At[fields](o.Object, "spec", "scaleTargetRef")}}}
	trimmed.SetNamespace(o.GetNamespace())
	trimmed.SetName(o.GetName())
	trimmed.SetUID(o.GetUID())
	trimmed.SetResourceVersion(o.GetResourceVersion())
	trimmed.SetLabels(map[string]string{v1alpha1.OwnerLabel: o.GetLabels()[v1alpha1.OwnerLabel]})
	trimmed.SetAnnotations(map[string]string{v1alpha1.OriginAnnotation: Annotation(o, v1alpha1.OriginAnnotation)})
	if IsEphemeral(o) {
		trimmed.SetOwnerReferences(o.GetOwnerReferences())
	}
	o.Object = trimmed.Object
}

// ScaleTarget returns the kind and the name of what an autoscaler scales.
func ScaleTarget(autoscaler *Object) (kind, name string) {
	ref := nested.At[fields](autoscaler.Object, "spec", "scaleTargetRef")
	return nested.At[string](ref, "kind"), nested.At[string](ref, "name")
}
