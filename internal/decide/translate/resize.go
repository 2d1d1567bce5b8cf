package translate

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Resources returns the value of Origin.Resources.
func (c *Copy) Resources() string {
	if c.kind != Pods {
		return ""
	}
	return SizeOf(c.object)
}

// SizeOf identifies a Pod's requests and limits.
func SizeOf(pod *Object) string {
	all := []fields{nested.At[fields](pod.Object, "spec", "resources")}
	for _, list := range containerLists {
		for _, container := range nested.Items(pod.Object, "spec", list) {
			all = append(all, nested.At[fields](container, "resources"))
		}
	}
	return digest(all)[:12]
}

// ResizePatch returns what gives an existing Pod the copy's requests and limits, or nil.
func (c *Copy) ResizePatch(existing *Object) []byte { return ResizePatch(c.object, existing, false) }

// ResizePatch returns the strategic merge patch, for pods/resize, that gives a Pod the requests and limits of
// another, or nil if it has them. Those that only it has stay: its admission added them, and none can be removed.
// An exclusive patch fails with a conflict if the Pod has changed since it was read.
func ResizePatch(like, pod *Object, exclusive bool) []byte {
	want, have := nested.At[fields](like.Object, "spec"), nested.At[fields](pod.Object, "spec")
	spec := fields{}
	if lacksResources(have, want) {
		spec["resources"] = want["resources"]
	}
	for _, list := range containerLists {
		var resized []fields
		for _, container := range nested.Items(want, list) {
			if own := named(nested.Items(have, list), container); own != nil && lacksResources(own, container) {
				change := fields{"name": container["name"], "resources": container["resources"]}
				if policy := container["resizePolicy"]; policy != nil {
					change["resizePolicy"] = policy
				}
				resized = append(resized, change)
			}
		}
		if resized != nil {
			spec[list] = resized
		}
	}
	if len(spec) == 0 {
		return nil
	}
	metadata := fields{"uid": pod.GetUID()}
	if exclusive {
		metadata["resourceVersion"] = pod.GetResourceVersion()
	}
	return nested.Encode(fields{"metadata": metadata, "spec": spec})
}

// lacksResources compares two containers, or two Pods' specs. API servers store each quantity in its canonical form.
func lacksResources(have, want fields) bool {
	for _, bound := range []string{"requests", "limits"} {
		for name, quantity := range nested.At[fields](want, "resources", bound) {
			if !equality.Semantic.DeepEqual(nested.At[fields](have, "resources", bound)[name], quantity) {
				return true
			}
		}
	}
	return false
}
