// Package nested reads within decoded JSON. It copies nothing, so a change to what it returns changes the source.
package nested

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
