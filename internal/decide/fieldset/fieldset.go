// Package fieldset compares an object's content with the record, in its managedFields, of who set which field.
package fieldset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

type fields = map[string]any

// Set is the fieldsV1 of one manager, or a part of it. An empty member is a leaf: a scalar, or a list or map that is owned as a whole.
type Set map[string]any

// Path leads to a member of a Set, by steps such as `f:spec` and `k:{"name":"web"}`.
type Path []string

// String returns the path as a user would write it, such as `spec.containers[name=web].image`.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		if name, isField := strings.CutPrefix(step, "f:"); isField {
			text.WriteString("." + strings.ReplaceAll(name, ".", `\.`))
			continue
		}
		var parts []string
		key := keyOf(step)
		for _, name := range slices.Sorted(maps.Keys(key)) {
			parts = append(parts, fmt.Sprint(name, "=", key[name]))
		}
		text.WriteString("[" + strings.Join(parts, ",") + "]")
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Has reports whether the set holds a path, or a leaf above it.
func (s Set) Has(path Path) bool {
	for _, step := range path {
		member, held := s[step].(fields)
		if !held || len(member) == 0 {
			return held
		}
		s = member
	}
	return true
}

// At returns the member for a field, by the names that lead to it, or nil.
func (s Set) At(names ...string) Set {
	for _, name := range names {
		s = nested.At[fields](s, "f:"+name)
	}
	return s
}

// Lacks returns a field of value that the set does not hold, and false if it holds all. Of several, it always returns the same.
func (s Set) Lacks(value any) (first Path, lacks bool) {
	if len(s) == 0 {
		return nil, false
	}
	note := func(path Path) {
		if !lacks || slices.Compare(path, first) < 0 {
			first, lacks = path, true
		}
	}
	within := func(step string, child any) {
		if member, held := s[step].(fields); !held {
			note(append(Path{step}, firstLeaf(child)...))
		} else if path, lacks := Set(member).Lacks(child); lacks {
			note(append(Path{step}, path...))
		}
	}
	switch v := value.(type) {
	case fields:
		for name, child := range v {
			if !Empty(child) {
				within("f:"+name, child)
			}
		}
	case []any:
		for _, item := range v {
			if step := s.stepOf(item); step == "" {
				note(nil)
			} else {
				within(step, item)
			}
		}
	}
	return first, lacks
}

// firstLeaf returns the way to a value's only field, for as far as it has just one.
func firstLeaf(value any) Path {
	if object, _ := value.(fields); len(object) == 1 {
		for name, child := range object {
			return append(Path{"f:" + name}, firstLeaf(child)...)
		}
	}
	return nil
}

// stepOf returns the name that an item of a list has in the set, or "".
func (s Set) stepOf(item any) (found string) {
	object, isObject := item.(fields)
	if !isObject {
		if step := "v:" + string(nested.Encode(item)); s[step] != nil {
			return step
		}
		return ""
	}
	for step := range s {
		if key := keyOf(step); key != nil && hasKey(object, key) && step > found {
			found = step
		}
	}
	return found
}

func keyOf(step string) (key fields) {
	if encoded, isKey := strings.CutPrefix(step, "k:"); !isKey || json.Unmarshal([]byte(encoded), &key) != nil {
		return nil
	}
	return key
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

// Empty reports whether a value has nothing in it that a manager could own.
func Empty(value any) bool {
	switch v := value.(type) {
	case fields:
		for _, child := range v {
			if !Empty(child) {
				return false
			}
		}
		return true
	case []any:
		return len(v) == 0
	}
	return value == nil
}

// Remove takes out of value, in place, the fields that the set holds and whose values match.
func (s Set) Remove(value any, matches func(value any) bool) {
	switch v := value.(type) {
	case fields:
		for name, child := range v {
			if member, held := s["f:"+name].(fields); held && matches(child) {
				delete(v, name)
			} else if held {
				Set(member).Remove(child, matches)
			}
		}
	case []any:
		for _, item := range v {
			Set(nested.At[fields](s, s.stepOf(item))).Remove(item, matches)
		}
	}
}

// Part returns as much of value as the set holds. It shares memory with value.
func (s Set) Part(value any) any {
	if len(s) == 0 {
		return value
	}
	switch v := value.(type) {
	case fields:
		part := fields{}
		for name, child := range v {
			if member, held := s["f:"+name].(fields); held {
				part[name] = Set(member).Part(child)
			}
		}
		return part
	case []any:
		part := []any{}
		for _, item := range v {
			if member, held := s[s.stepOf(item)].(fields); held {
				part = append(part, Set(member).Part(item))
			}
		}
		return part
	}
	return value
}
