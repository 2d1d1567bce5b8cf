package mirror

import (
	"fmt"
	"slices"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// A mirror and its real Pod can each be resized. The mirror's managedFields tell which it was: a user's
// resize leaves an entry there in the same write, and Holdfast removes that once the target has answered.

func asksResize(entry fields) bool {
	return entry["subresource"] == "resize" && entry["manager"] != translate.FieldManager
}

// AsksResize reports whether a Pod's mirror has a resize that has yet to be passed on.
func AsksResize(existing *Object) bool {
	return slices.ContainsFunc(nested.Items(existing.Object, "metadata", "managedFields"), asksResize)
}

// ResizeAnsweredPatch returns the JSON patch after which AsksResize is false. It needs the whole mirror, and not a cache's.
func ResizeAnsweredPatch(existing *Object) []byte {
	var removals []operation
	for i, entry := range slices.Backward(nested.Items(existing.Object, "metadata", "managedFields")) {
		if asksResize(entry) {
			removals = append(removals, operation{Op: "remove", Path: fmt.Sprintf("/metadata/managedFields/%d", i)})
		}
	}
	return exclusive(existing, removals...)
}

// ResizePatch returns the strategic merge patch, for that subresource, that gives a mirror the real Pod's requests and limits, or nil.
func ResizePatch(realObj, existing *Object) []byte {
	// If neither has changed since it was made, a difference is the work of the hub's admission.
	if AsksResize(existing) || (realObj.GetGeneration() <= 1 && existing.GetGeneration() <= 1) {
		return nil
	}
	return translate.ResizePatch(realObj, existing, true)
}
