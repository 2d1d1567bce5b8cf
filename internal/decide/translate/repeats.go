package translate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Some lists of a pod template may repeat a key, or lack one, and the repeats have a meaning: the last of two
// variables wins, unless its source is optional and missing. Server-side apply refuses such a list, so its copy is
// written by a create or a patch, under RepeatsManager. Holdfast then takes those fields over, as if it had applied them.

// RepeatsManager is the manager of a write that Holdfast has yet to take over.
const RepeatsManager = FieldManager + "-repeats"

// keyedList is a list whose items server-side apply tells apart by the fields in key.
type keyedList struct {
	in   fields
	name string
	key  []string
}

// keyedLists returns the lists of an object's pod template in which Kubernetes allows repeats, by an id that is the same in each version of the object.
func (k *Kind) keyedLists(o *Object) map[string]keyedList {
	if !k.HasPodTemplate() {
		return nil
	}
	spec := nested.At[fields](o.Object, k.podSpec...)
	lists := map[string]keyedList{
		"hostAliases":      {spec, "hostAliases", []string{"ip"}},
		"imagePullSecrets": {spec, "imagePullSecrets", []string{"name"}},
	}
	for _, container := range allContainers(spec) {
		name := nested.At[string](container, "name")
		lists[name+"/env"] = keyedList{container, "env", []string{"name"}}
		lists[name+"/ports"] = keyedList{container, "ports", []string{"containerPort", "protocol"}}
	}
	return lists
}

// distinct returns the list's first item of each key, and reports whether that is all of them.
func (l keyedList) distinct() (items []any, all bool) {
	seen := map[string]bool{}
	for _, item := range nested.Items(l.in, l.name) {
		if key := fmt.Sprint(item[l.key[0]], "/", item[l.key[len(l.key)-1]]); item[l.key[0]] != nil && !seen[key] {
			seen[key], items = true, append(items, item)
		}
	}
	return items, len(items) == len(nested.At[[]any](l.in, l.name))
}

// WithoutRepeats returns a manifest that server-side apply would take, or nil if the one given is such.
func (k *Kind) WithoutRepeats(manifest *Object) (plain *Object) {
	for id, list := range k.keyedLists(manifest) {
		if _, all := list.distinct(); all {
			continue
		}
		if plain == nil {
			plain = manifest.DeepCopy()
		}
		list = k.keyedLists(plain)[id]
		// A Job's template cannot change, so its lists are left as they are. Holdfast does not own them.
		if list.in[list.name], _ = list.distinct(); k.RunOnce {
			delete(list.in, list.name)
		}
	}
	return plain
}

// RepeatsPatch returns the JSON patch that turns a copy into the result of a dry run of WithoutRepeats, with the manifest's repeats put back.
func (k *Kind) RepeatsPatch(manifest, dryRun *Object) []byte {
	results := k.keyedLists(dryRun)
	for id, list := range k.keyedLists(manifest) {
		if _, all := list.distinct(); !all && results[id].in != nil {
			results[id].in[list.name] = runtime.DeepCopyJSONValue(list.in[list.name])
		}
	}
	content := k.podSpec[0]
	patch := []fields{{"op": "add", "path": "/" + content, "value": dryRun.Object[content]}}
	for _, name := range []string{"resourceVersion", "labels", "annotations", "ownerReferences", "managedFields"} {
		patch = append(patch, fields{"op": "add", "path": "/metadata/" + name, "value": nested.At[fields](dryRun.Object, "metadata")[name]})
	}
	return nested.Encode(patch)
}

// AwaitsTakeover reports whether a copy has fields under RepeatsManager.
func AwaitsTakeover(existing *Object) bool {
	return slices.ContainsFunc(nested.Items(existing.Object, "metadata", "managedFields"), func(entry fields) bool { return entry["manager"] == RepeatsManager })
}

// PrepareTakeover drops, from a copy as it was read, the record of the fields under RepeatsManager that Holdfast is not to own.
func (k *Kind) PrepareTakeover(existing *Object) {
	if k.RunOnce {
		delete(fieldsOf(entryOf(existing, RepeatsManager, "Update")).At("spec"), "f:template")
	}
}
