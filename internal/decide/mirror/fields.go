package mirror

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Object is a real object, a mirror or an original.
type Object = unstructured.Unstructured

// fields is a JSON object within an Object.
type fields = map[string]any

const ourPrefix = v1alpha1.GroupName + "/"

// withoutOurs returns a new map that lacks Holdfast's keys, so that a target can set none of them on the hub.
func withoutOurs(from map[string]string) map[string]string {
	kept := map[string]string{}
	maps.Copy(kept, from)
	maps.DeleteFunc(kept, func(key, _ string) bool { return strings.HasPrefix(key, ourPrefix) })
	return kept
}

// Digest identifies a value that came from JSON.
func Digest[T any](value T) string {
	sum := sha256.Sum256(nested.Encode(value))
	return hex.EncodeToString(sum[:8])
}

// Size estimates the length of a value as JSON, without writing that.
func Size(value any) int {
	const punctuation, scalar = 3, 8
	size := punctuation
	switch v := value.(type) {
	case string:
		size += len(v)
	case fields:
		for name, child := range v {
			size += len(name) + punctuation + Size(child)
		}
	case []any:
		for _, item := range v {
			size += Size(item)
		}
	default:
		size = scalar
	}
	return size
}
