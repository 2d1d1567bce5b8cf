// Package nested works on decoded JSON. Its reads copy nothing, so a change to what they return changes the source.
package nested

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// At returns the value at path, or T's zero value if there is no T there.
func At[T any](from map[string]any, path ...string) T {
	value, _, _ := unstructured.NestedFieldNoCopy(from, path...)
	typed, _ := value.(T)
	return typed
}

// Items returns the objects of the list at path.
func Items(from map[string]any, path ...string) []map[string]any {
	var objects []map[string]any
	for _, item := range At[[]any](from, path...) {
		if object, ok := item.(map[string]any); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// Encode marshals what came from JSON, or is made of strings, and so cannot fail to.
func Encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// Only removes an object's other fields, and returns it.
func Only(object map[string]any, names ...string) map[string]any {
	maps.DeleteFunc(object, func(name string, _ any) bool { return !slices.Contains(names, name) })
	return object
}
