package translate

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Annotation returns one annotation, without the copy that GetAnnotations makes.
func Annotation(o *Object, key string) string {
	return nested.At[string](o.Object, "metadata", "annotations", key)
}

// setByUser reports whether a user wrote the field at a managedFields path, as
// opposed to the hub filling it in. Without managedFields, nobody can tell, and
// the value is taken to be the user's.
func setByUser(original *Object, path ...string) bool {
	entries := nested.Items(original.Object, "metadata", "managedFields")
	for _, entry := range entries {
		if nested.At[fields](nested.At[fields](entry, "fieldsV1"), path...) != nil {
			return true
		}
	}
	return len(entries) == 0
}

// fromFields converts a part of an object that an API server has validated as a T.
func fromFields[T any](part fields) *T {
	typed := new(T)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(part, typed)
	return typed
}
