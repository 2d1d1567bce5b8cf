package workspace

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// MaxPathLength is the length of a path at most.
const MaxPathLength = 512

const separator = ":"

var clusterIDPattern = regexp.MustCompile(`^[a-z0-9]{16}$`)

// Parent returns the path of a workspace's parent, or "" for root.
func Parent(path string) string {
	parent, _ := cutLast(path)
	return parent
}

func cutLast(path string) (parent, last string) {
	i := strings.LastIndex(path, separator)
	return path[:max(i, 0)], path[i+1:]
}

// CheckReference returns nil if path is an existing workspace's, or is empty,
// which means the referring object's own. Otherwise the error gives the cause
// and the nearest existing path.
func (t Tree) CheckReference(at *field.Path, path string) *field.Error {
	if path == "" || t.byPath[path] != nil {
		return nil
	}
	if len(path) > MaxPathLength {
		return field.TooLong(at, "", MaxPathLength)
	}
	cause := malformation(path)
	if cause == "" {
		if parent, last := cutLast(path); last == v1alpha1.KubernetesExportName && t.byPath[parent] != nil {
			return field.Invalid(at, path, fmt.Sprintf("that is an export, not a workspace; use path %q with export %q", parent, last))
		}
		cause = "no such workspace"
	}
	return field.Invalid(at, path, cause+suggest(t.nearestPath(path)))
}

// CheckNewPath returns nil if a new workspace may have path: it is well formed
// and free, and its parent exists.
func (t Tree) CheckNewPath(at *field.Path, path string) *field.Error {
	if len(path) > MaxPathLength {
		return field.TooLong(at, "", MaxPathLength)
	}
	if cause := malformation(path); cause != "" {
		if repaired := repair(path); malformation(repaired) == "" && t.byPath[repaired] == nil {
			cause += fmt.Sprintf("; did you mean %q?", repaired)
		}
		return field.Invalid(at, path, cause)
	}
	if owner := t.byPath[path]; owner != nil {
		return field.Invalid(at, path, fmt.Sprintf("Workspace %q already has this path", owner.Name))
	}
	if parent := Parent(path); parent != "" && t.byPath[parent] == nil {
		return field.Invalid(at, path, fmt.Sprintf("its parent %q does not exist", parent)+suggest(t.nearestPath(parent)))
	}
	return nil
}

func suggest(path string) string {
	if path == "" {
		return ""
	}
	return fmt.Sprintf("; the nearest existing path is %q", path)
}

// malformation says why path is not "root" followed by DNS labels, or returns
// "". A URL breaks most rules at once, so the most telling causes come first.
func malformation(path string) string {
	segments := strings.Split(path, separator)
	switch {
	case strings.Contains(path, "://"):
		return "that is a URL, not a path"
	case strings.ContainsFunc(path, unicode.IsSpace):
		return "must not contain white space"
	case strings.Contains(path, "*"):
		return "no wildcards are allowed"
	case strings.ContainsAny(path, otherSeparators):
		return "the separator is a colon"
	case strings.ContainsFunc(path, func(r rune) bool { return 'A' <= r && r <= 'Z' }):
		return "must be lower case only"
	}
	for _, segment := range segments {
		if cause := segmentMalformation(segment); cause != "" {
			return cause
		}
	}
	switch {
	case isClusterID(segments[0]):
		return "starts with a kcp logical cluster id; use the path from root"
	case segments[0] != v1alpha1.RootPath:
		return "must start with root"
	}
	return ""
}

func segmentMalformation(segment string) string {
	for _, r := range segment {
		if (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' {
			return fmt.Sprintf("the character %q is not allowed, only a-z, 0-9 and '-'", r)
		}
	}
	switch {
	case segment == "":
		return "has an empty segment"
	case strings.HasPrefix(segment, "-") || strings.HasSuffix(segment, "-"):
		return "a segment starts and ends with a letter or digit"
	case len(segment) > validation.DNS1123LabelMaxLength:
		return fmt.Sprintf("a segment has at most %d characters", validation.DNS1123LabelMaxLength)
	}
	return ""
}

// isClusterID recognises kcp's 16 random base-36 characters. It asks for a
// digit, so that a word of that length is not taken for one.
func isClusterID(segment string) bool {
	return clusterIDPattern.MatchString(segment) && strings.ContainsAny(segment, "0123456789")
}
