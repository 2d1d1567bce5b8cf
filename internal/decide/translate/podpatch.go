package translate

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/fieldset"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// A Pod is created once and then patched. An apply would fail on what the target
// has added to it, and on the repeated variables that Pods are allowed to have.

var containerLists = []string{"initContainers", "containers"}

// NewPod returns the Pod to create. Ephemeral containers can only be added afterwards.
func (c *Copy) NewPod(origin Origin) *Object {
	pod := c.Manifest(origin, nil)
	pod.SetResourceVersion("")
	delete(nested.At[fields](pod.Object, "spec"), "ephemeralContainers")
	return pod
}

// images returns the value of Origin.Images.
func (c *Copy) images() string {
	if c.kind != Pods {
		return ""
	}
	var digests []string
	for _, list := range containerLists {
		for _, container := range nested.Items(c.spec(), list) {
			digests = append(digests, imageDigest(container))
		}
	}
	return strings.Join(digests, ",")
}

func imageDigest(container fields) string {
	return digest([]string{nested.At[string](container, "name"), nested.At[string](container, "image")})[:12]
}

// PodPatch returns the strategic merge patch that takes an existing Pod from one
// origin to another and undoes drift, or nil if there is nothing to do.
//
// As with an apply, a field has drifted if someone has taken it out of our
// managedFields, so what admission made of our own write is not fought.
func (c *Copy) PodPatch(existing *Object, from, to Origin) []byte {
	ours, changed := nested.At[fields](podEntry(existing), "fieldsV1"), from != to
	metadata, spec := fields{}, fields{}
	for _, name := range []string{"labels", "annotations"} {
		want, have := nested.At[fields](c.object.Object, "metadata", name), nested.At[fields](existing.Object, "metadata", name)
		owned, patch := nested.At[fields](ours, "f:metadata", "f:"+name), fields{}
		for key, value := range want {
			if have[key] != value && (changed || owned["f:"+key] == nil) {
				patch[key] = value
			}
		}
		for key := range have {
			if owned["f:"+key] != nil && want[key] == nil && !strings.HasPrefix(key, v1alpha1.GroupName+"/") {
				patch[key] = nil
			}
		}
		if name == "annotations" && changed {
			patch[v1alpha1.OriginAnnotation] = string(nested.Encode(to))
		}
		if len(patch) > 0 {
			metadata[name] = patch
		}
	}
	for _, list := range containerLists {
		if images := c.imagesToSet(list, existing, from); len(images) > 0 {
			spec[list] = images
		}
	}
	if changed {
		c.tighten(spec, nested.At[fields](existing.Object, "spec"))
	}
	if len(metadata) == 0 && len(spec) == 0 {
		return nil
	}
	metadata["uid"] = existing.GetUID()
	if spec["tolerations"] != nil {
		metadata["resourceVersion"] = existing.GetResourceVersion() // That list is replaced whole.
	}
	return nested.Encode(fields{"metadata": metadata, "spec": spec})
}

// PodDrift words, as Copy.Drift does, what a PodPatch between equal origins undoes.
func PodDrift(patch []byte, existing *Object) string {
	var undone fields
	_ = json.Unmarshal(patch, &undone) // PodPatch wrote it.
	what := "an image"
	for _, name := range []string{"annotations", "labels"} {
		if keys := slices.Sorted(maps.Keys(nested.At[fields](undone, "metadata", name))); len(keys) > 0 {
			what = fieldset.Path{"f:metadata", "f:" + name, "f:" + keys[0]}.String()
		}
	}
	return what + " was changed" + BySuspects(existing)
}

// imagesToSet leaves alone an image that the original has not changed: admission may
// have pointed it at another registry, and setting it back would restart the container.
func (c *Copy) imagesToSet(list string, existing *Object, from Origin) []fields {
	ours := nested.At[fields](podEntry(existing), "fieldsV1", "f:spec", "f:"+list)
	var images []fields
	for _, want := range nested.Items(c.spec(), list) {
		have := named(nested.Items(existing.Object, "spec", list), want)
		drifted := ours != nil && nested.At[fields](ours, "k:"+string(nested.Encode(fields{"name": want["name"]})), "f:image") == nil
		if have != nil && have["image"] != want["image"] && (drifted || !strings.Contains(from.Images, imageDigest(want))) {
			images = append(images, fields{"name": want["name"], "image": want["image"]})
		}
	}
	return images
}

// tighten adds to a patch what may change in one direction only: a shorter deadline, and more tolerations.
func (c *Copy) tighten(patch, have fields) {
	const deadline = "activeDeadlineSeconds"
	if want := nested.At[int64](c.spec(), deadline); want > 0 && (have[deadline] == nil || want < nested.At[int64](have, deadline)) {
		patch[deadline] = want
	}
	tolerations := nested.Items(have, "tolerations")
	for _, want := range nested.Items(c.spec(), "tolerations") {
		if !slices.ContainsFunc(tolerations, func(t fields) bool {
			return t["key"] == want["key"] && t["operator"] == want["operator"] && t["value"] == want["value"] && t["effect"] == want["effect"]
		}) {
			tolerations = append(tolerations, want)
			patch["tolerations"] = tolerations
		}
	}
}

// EphemeralPatch returns the strategic merge patch that adds the ephemeral containers which an existing Pod lacks, or nil.
func (c *Copy) EphemeralPatch(existing *Object) []byte {
	const list = "ephemeralContainers"
	lacking := slices.DeleteFunc(nested.Items(c.spec(), list), func(want fields) bool { return named(nested.Items(existing.Object, "spec", list), want) != nil })
	if len(lacking) == 0 {
		return nil
	}
	return nested.Encode(fields{"metadata": fields{"uid": existing.GetUID()}, "spec": fields{list: lacking}})
}

// named returns the member of a list that has the name of like, or nil.
func named(list []fields, like fields) fields {
	for _, item := range list {
		if item["name"] == like["name"] {
			return item
		}
	}
	return nil
}

// podEntry returns the managedFields entry of our create and our patches.
func podEntry(existing *Object) fields { return entryOf(existing, FieldManager, "Update") }
