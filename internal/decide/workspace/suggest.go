package workspace

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// otherSeparators are what people type in place of a colon.
const otherSeparators = `/.\`

// maxTypos is how far a suggestion may be from what was typed. Beyond two
// edits, short names all resemble each other.
const maxTypos = 2

// NearestName returns the name of the Workspace that was probably meant by
// name, or "" if none is close.
func (t Tree) NearestName(name string) string {
	if len(name) > MaxPathLength {
		return ""
	}
	if near := closest(strings.ToLower(name), slices.Sorted(maps.Keys(t.byName))); near != "" {
		return near
	}
	if path := t.similarPath(repair(name)); path != "" {
		return t.byPath[path].Name
	}
	return ""
}

// nearestPath returns a similar path, else the deepest ancestor that exists.
// Only a hub without root has neither.
func (t Tree) nearestPath(typed string) string {
	path := repair(typed)
	if similar := t.similarPath(path); similar != "" {
		return similar
	}
	for path != "" && t.byPath[path] == nil {
		path = Parent(path)
	}
	return path
}

// similarPath returns path with its typos mended, else a path with the same
// last segment, else "".
func (t Tree) similarPath(path string) string {
	paths := slices.Sorted(maps.Keys(t.byPath))
	if near := closest(path, paths); near != "" {
		return near
	}
	_, last := cutLast(path)
	for _, candidate := range paths {
		if strings.HasSuffix(candidate, separator+last) {
			return candidate
		}
	}
	return ""
}

// repair undoes the usual ways of miswriting a path. The result starts with
// root, but may still be malformed.
func repair(typed string) string {
	path := strings.ToLower(typed)
	if _, address, isURL := strings.Cut(path, "://"); isURL {
		// kcp serves a workspace at /clusters/<path>/.
		_, path, _ = strings.Cut(address, "/clusters/")
		path, _, _ = strings.Cut(path, "/")
	}
	segments := strings.FieldsFunc(strings.ReplaceAll(path, "_", "-"), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(separator+otherSeparators+"*", r)
	})
	if len(segments) > 0 && (isClusterID(segments[0]) || distance(segments[0], v1alpha1.RootPath) <= 1) {
		segments = segments[1:]
	}
	for i, segment := range segments {
		segments[i] = strings.Trim(segment, "-")
	}
	return strings.Join(append([]string{v1alpha1.RootPath}, segments...), separator)
}

// closest returns the first of the candidates nearest to typed, or "" if none
// is within maxTypos.
func closest(typed string, candidates []string) string {
	best, least := "", maxTypos+1
	for _, candidate := range candidates {
		if d := distance(typed, candidate); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// Resembles reports whether typed could be a misspelling of name.
func Resembles(typed, name string) bool { return within(strings.ToLower(typed), name, maxTypos) }

// distance counts the insertions, deletions, substitutions and swaps that turn
// a into b, up to maxTypos+1. The cap keeps it linear in their length.
func distance(a, b string) int {
	for edits := range maxTypos + 1 {
		if within(a, b, edits) {
			return edits
		}
	}
	return maxTypos + 1
}

func within(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= edits
	}
	if edits == 0 {
		return false
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(a[1:], b[1:], edits-1) || within(a[1:], b, edits-1) || within(a, b[1:], edits-1) ||
		(swapped && within(a[2:], b[2:], edits-1))
}
