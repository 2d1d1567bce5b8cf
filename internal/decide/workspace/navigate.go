package workspace

import (
	"errors"
	"fmt"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// IsAbsolute reports whether typed means the same from every workspace.
func IsAbsolute(typed string) bool {
	return typed == v1alpha1.RootPath || strings.HasPrefix(typed, v1alpha1.RootPath+separator)
}

// Child returns the path of a parent's child.
func Child(parent, name string) string { return parent + separator + name }

// Base returns the last segment of a path.
func Base(path string) string {
	_, last := cutLast(path)
	return last
}

// Navigate returns the Workspace that typed leads to from the path from: "..",
// an absolute path, or one below from.
func (t Tree) Navigate(from, typed string) (*v1alpha1.Workspace, error) {
	path := Child(from, typed)
	switch {
	case typed == "":
		return nil, errors.New("the path is empty")
	case typed == ".." && Parent(from) == "":
		return nil, fmt.Errorf("%s has no parent", from)
	case typed == "..":
		path = Parent(from)
	case IsAbsolute(typed):
		path = typed
	case t.byPath[path] == nil && t.byPath[repair(path)] == nil && strings.ContainsAny(typed, separator+otherSeparators):
		// "root/team" and "rot:team" are miswritten absolute paths.
		path = typed
	}
	if err := t.CheckReference(nil, path); err != nil {
		if len(path) > MaxPathLength {
			return nil, fmt.Errorf("a path has at most %d characters", MaxPathLength)
		}
		return nil, fmt.Errorf("%q: %s", path, err.Detail)
	}
	return t.byPath[path], nil
}
