package translate

import (
	"encoding/json"
	"fmt"
	"strings"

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

// covers reports whether a managedFields set holds every field of value.
func covers(set fields, value any) bool {
	if len(set) == 0 {
		return true // A leaf: a scalar, or a list or map that is owned as a whole.
	}
	switch v := value.(type) {
	case fields:
		for name, child := range v {
			if member, ok := set["f:"+name].(fields); !empty(child) && (!ok || !covers(member, child)) {
				return false
			}
		}
	case []any:
		for _, item := range v {
			if !coversItem(set, item) {
				return false
			}
		}
	}
	return true
}

func coversItem(set fields, item any) bool {
	object, ok := item.(fields)
	if !ok {
		encoded, err := json.Marshal(item)
		return err == nil && set["v:"+string(encoded)] != nil
	}
	for name := range set {
		var key fields
		if encoded, ok := strings.CutPrefix(name, "k:"); !ok || json.Unmarshal([]byte(encoded), &key) != nil {
			continue
		}
		if hasKey(object, key) && covers(nested.At[fields](set, name), object) {
			return true
		}
	}
	return false
}

func hasKey(object, key fields) bool {
	for name, want := range key {
		// A key that the item leaves out has its default in the set. Numbers are
		// int64 on one side and float64 on the other.
		if got, ok := object[name]; ok && fmt.Sprint(got) != fmt.Sprint(want) {
			return false
		}
	}
	return true
}

// empty reports whether a value has nothing in it that a manager could own.
func empty(value any) bool {
	switch v := value.(type) {
	case fields:
		for _, child := range v {
			if !empty(child) {
				return false
			}
		}
		return true
	case []any:
		return len(v) == 0
	}
	return value == nil
}
