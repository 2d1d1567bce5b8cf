package override

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const (
	tooLarge     = "the patch has %d bytes, and may have %d: put what is large in an object of its own"
	onlyAdded    = "a Secret keeps no stringData, so a rule can only add or merge a text there; all else is done under data"
	reservedMark = "no rule can change %s: Holdfast or kubectl keeps it for itself"
)

func (r *reader) merge(at *field.Path, raw []byte) {
	if len(raw) > maxPatchBytes {
		r.refuse(at, tooLarge, len(raw), maxPatchBytes)
		return
	}
	var patch fields
	if json.Unmarshal(raw, &patch) != nil || len(patch) == 0 {
		r.refuse(at, "must be a part of an object, such as {spec: {replicas: 2}}; it cannot be empty, a list or text")
		return
	}
	r.rule.merge = patch
	r.value(at, patch, 0)
	r.noMarks(at, marks(patch, nil))
	if r.forSecrets() && slices.Contains(slices.Collect(maps.Values(nested.At[fields](patch, "stringData"))), nil) {
		r.refuse(at.Child("stringData"), onlyAdded)
	}
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		metadata, isMap := patch[name].(fields)
		if name != "metadata" || !isMap {
			r.writable(at.Child(name), []string{name})
			continue
		}
		for _, inner := range slices.Sorted(maps.Keys(metadata)) {
			r.writable(at.Child(name, inner), []string{name, inner})
		}
	}
}

func (r *reader) forSecrets() bool {
	return r.rule.spec.Match.Kind != "" && Reaches(r.rule.spec, translate.Secrets)
}

// value checks the strings and the depth of a part of a patch.
func (r *reader) value(at *field.Path, value any, depth int) {
	if depth > maxPatchDepth {
		r.refuse(at, "the patch is more than %d levels deep", maxPatchDepth)
		return
	}
	switch value := value.(type) {
	case string:
		r.text(at, value)
	case []any:
		for i, item := range value {
			r.value(at.Index(i), item, depth+1)
		}
	case fields:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if isDirective(key) && (hasVariable(key) || hasVariable(string(nested.Encode(value[key])))) {
				r.refuse(at.Child(key), "a variable cannot form a patch directive")
			}
			r.text(at.Child(key), key)
			r.value(at.Child(key), value[key], depth+1)
		}
	}
}

func (r *reader) noMarks(at *field.Path, found fields) {
	for _, path := range slices.Sorted(maps.Keys(found)) {
		r.refuse(at, reservedMark, path)
	}
}

// writable refuses a path that no rule can change.
func (r *reader) writable(at *field.Path, path []string) {
	switch n := len(path); {
	case n == 0 || isDirective(path[0]):
		r.refuse(at, "no rule can replace or remove the whole object; omit keeps one off a target")
	case slices.Contains(fixedFields, path[0]):
		r.refuse(at, "no rule can change %s; match chooses the objects", path[0])
	case path[0] == "metadata" && (n == 1 || !slices.Contains(labelsAndAnnotations, path[1])):
		r.refuse(at, "of the metadata, a rule can change only labels and annotations; match chooses the objects")
	case holdsMarks(path[:n-1]) && isReserved(path[n-1]):
		r.refuse(at, reservedMark, path[n-1])
	}
}

// readable refuses a path that a rule's view of an object never has.
func (r *reader) readable(at *field.Path, path []string) {
	switch n := len(path); {
	case n > 0 && path[0] == "status",
		n > 1 && path[0] == "metadata" && !slices.Contains([]string{"name", "namespace", "labels", "annotations"}, path[1]),
		n > 2 && path[0] == "metadata" && isReserved(path[2]):
		r.refuse(at, "a rule cannot read the status, and of the metadata only the name, the namespace, and the labels and annotations that it can change")
	}
}

var (
	pointer         = regexp.MustCompile(`^(/([^~/]|~[01])*)*$`)
	pointerUnescape = strings.NewReplacer("~1", "/", "~0", "~")
)

// steps splits a JSON pointer. A variable stays within its step, even if its label's key has a slash.
func steps(pointer string) []string {
	path := strings.Split(variable.ReplaceAllStringFunc(pointer, pointerEscapes.Replace), "/")[1:]
	for i := range path {
		path[i] = pointerUnescape.Replace(path[i])
	}
	return path
}

// pointer checks a JSON pointer, and then has check judge its steps.
func (r *reader) pointer(at *field.Path, text string, check func(*field.Path, []string)) {
	if r.text(at, text); pointer.MatchString(text) {
		check(at, steps(text))
	} else {
		r.refuse(at, "must be a JSON pointer, such as /spec/replicas; within a key, write ~1 for a slash and ~0 for a tilde")
	}
}

func (r *reader) jsonPatch(at *field.Path, patch []v1alpha1.PatchOperation) {
	size := 0
	for _, op := range patch {
		if size += len(op.Path) + len(op.From); op.Value != nil {
			size += len(op.Value.Raw)
		}
	}
	if size > maxPatchBytes {
		r.refuse(at, tooLarge, size, maxPatchBytes)
		return
	}
	for i, op := range patch {
		r.operation(at.Index(i), op)
	}
}

func (r *reader) operation(at *field.Path, written v1alpha1.PatchOperation) {
	op := operation{Op: written.Op, Path: written.Path, From: written.From}
	if known := []string{"add", "remove", "replace", "move", "copy", "test"}; !slices.Contains(known, op.Op) {
		r.faults = append(r.faults, field.NotSupported(at.Child("op"), op.Op, known))
		return
	}
	if r.forSecrets() && strings.HasPrefix(op.Path, "/stringData/") && slices.Contains([]string{"remove", "replace", "test"}, op.Op) {
		r.refuse(at.Child("op"), onlyAdded)
	}
	if op.Op == "test" {
		r.pointer(at.Child("path"), op.Path, r.readable)
	} else {
		r.pointer(at.Child("path"), op.Path, r.writable)
	}

	switch needed := op.Op == "move" || op.Op == "copy"; {
	case needed && op.From == "":
		r.faults = append(r.faults, field.Required(at.Child("from"), op.Op+" needs the path of its source"))
	case op.Op == "move":
		r.pointer(at.Child("from"), op.From, r.writable)
	case op.Op == "copy":
		r.pointer(at.Child("from"), op.From, r.readable)
	case op.From != "":
		r.refuse(at.Child("from"), "only move and copy have a source")
	}

	switch needed := op.Op == "add" || op.Op == "replace" || op.Op == "test"; {
	case needed && (written.Value == nil || json.Unmarshal(written.Value.Raw, &op.Value) != nil || op.Value == nil):
		r.faults = append(r.faults, field.Required(at.Child("value"), op.Op+" needs a value other than null; op: remove takes a field away"))
	case needed:
		if r.value(at.Child("value"), op.Value, 0); op.Op != "test" {
			r.noMarks(at.Child("value"), marks(op.Value, steps(op.Path)))
		}
	case written.Value != nil:
		r.refuse(at.Child("value"), "only add, replace and test have a value")
	}
	r.rule.operations = append(r.rule.operations, op)
}
