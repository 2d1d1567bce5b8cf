package override

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// fixedFields are the top-level fields that no rule can change, besides most of the metadata.
var fixedFields = []string{"apiVersion", "kind", "status"}

// isReserved reports whether a label or an annotation is Holdfast's own, or kubectl's record, which no copy has.
func isReserved(key string) bool {
	return strings.HasPrefix(key, v1alpha1.GroupName+"/") || key == corev1.LastAppliedConfigAnnotation
}

// marks returns the reserved labels and annotations in a value, those of its templates included, by their paths.
func marks(value any, at []string) fields {
	found := fields{}
	eachObject(value, at, func(path []string, object fields) bool {
		if holdsMarks(path) {
			for key, mark := range object {
				if isReserved(key) {
					found[strings.Join(path, ".")+"["+key+"]"] = mark
				}
			}
		}
		return true
	})
	return found
}

// holdsMarks reports whether a path is that of an object's or a template's labels or annotations.
func holdsMarks(path []string) bool {
	n := len(path)
	return n >= 2 && path[n-2] == "metadata" && slices.Contains(labelsAndAnnotations, path[n-1])
}

// firstDifference returns the first key, in order, that two objects do not have alike.
func firstDifference(a, b fields) (string, bool) {
	for _, key := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))) {
		inA, hasA := a[key]
		if inB, hasB := b[key]; hasA != hasB || !reflect.DeepEqual(inA, inB) {
			return key, true
		}
	}
	return "", false
}

// fixed returns all of a view that no rule can change, by its path.
func fixed(view fields) fields {
	all := marks(view, nil)
	maps.Copy(all, nested.Only(maps.Clone(view), fixedFields...))
	for name, value := range nested.At[fields](view, "metadata") {
		if !slices.Contains(labelsAndAnnotations, name) {
			all["metadata."+name] = value
		}
	}
	return all
}

// check judges a rule's result. Admission refuses what it can see in a patch, but only the result shows what a move or a variable does.
func (d *draft) check(next fields) error {
	if path, differs := firstDifference(fixed(d.first), fixed(next)); differs {
		return fmt.Errorf("it changes %s, which no rule can", path)
	}
	if len(nested.Encode(next))-len(nested.Encode(d.first)) > maxGrowthBytes {
		return errGrowth
	}
	for _, name := range labelsAndAnnotations {
		entries, isMap := nested.At[any](next, "metadata", name).(fields)
		if !isMap || slices.ContainsFunc(slices.Collect(maps.Values(entries)), func(value any) bool { _, isText := value.(string); return !isText }) {
			return fmt.Errorf("metadata.%s must be a map of strings: quote numbers, true and false", name)
		}
	}
	if err := cmp.Or(checkTypes(d.kind, d.first, next), checkFrame(d.kind, d.first, next)); err != nil {
		return err
	}
	// A Secret that became a ServiceAccount's token would be filled in by the target, with its own credentials.
	if d.kind.NeverSent(d.whole(next)) && !d.kind.NeverSent(d.original) {
		return fmt.Errorf("it makes this a %s that each cluster keeps for itself, and that is never sent", d.kind.Name)
	}
	return nil
}

// frames are the parts of a built-in kind that an API server insists on, and that translation so takes for granted.
var frames = [][]string{
	{"spec"}, {"template", "spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"},
}

func checkFrame(kind *translate.Kind, before, after fields) error {
	for _, path := range frames {
		if kind.Definition == "" && nested.At[fields](before, path...) != nil && nested.At[fields](after, path...) == nil {
			return fmt.Errorf("it leaves a %s without %s", kind.Name, strings.Join(path, "."))
		}
	}
	return nil
}

// checkTypes does for a built-in kind what the hub did for its original, since translation reads a value of the wrong type
// as absent. A field that this build does not know passes if the original has it.
func checkTypes(kind *translate.Kind, before, after fields) error {
	if goType(kind) == nil {
		return nil
	}
	unknown, err := strictjson.UnmarshalStrict(nested.Encode(after), goType(kind), strictjson.DisallowUnknownFields)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// Its Value may go on to quote a number.
		given, _, _ := strings.Cut(wrong.Value, " ")
		return fmt.Errorf("%s must be of type %s, and is given a JSON %s", wrong.Field, wrong.Type, given)
	} else if _, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return errors.New("a value is not base64: plain text goes in a Secret's stringData, and in a ConfigMap's data")
	} else if err != nil {
		return fmt.Errorf("the result is not a %s: %w", kind.Name, withoutData(kind, err))
	}
	if len(unknown) == 0 {
		return nil
	}
	known, _ := strictjson.UnmarshalStrict(nested.Encode(before), goType(kind), strictjson.DisallowUnknownFields)
	// A merge can move a list's items, so only a field's own name is compared.
	lastStep := func(err error) string { return err.Error()[strings.LastIndexAny(err.Error(), ". ")+1:] }
	for _, field := range unknown {
		if !slices.ContainsFunc(known, func(other error) bool { return lastStep(other) == lastStep(field) }) {
			return fmt.Errorf("a %s has no such field: %w", kind.Name, field)
		}
	}
	return nil
}
