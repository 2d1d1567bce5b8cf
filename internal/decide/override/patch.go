package override

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// The bounds are of JSON. A patch's size and depth bound the time that it takes, which grows with their square.
const (
	maxPatchBytes  = 64 << 10
	maxPatchDepth  = 64
	maxGrowthBytes = 256 << 10
)

var errGrowth = fmt.Errorf("the object would grow by more than %d KiB", maxGrowthBytes>>10)

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	From  string `json:"from,omitempty"`
	Value any    `json:"value,omitempty"`
}

// isDirective reports whether a key tells a strategic merge what to do.
func isDirective(key string) bool {
	return key == "$patch" || key == "$retainKeys" || strings.HasPrefix(key, "$setElementOrder") || strings.HasPrefix(key, "$deleteFromPrimitiveList")
}

func hasDirective(patch fields) (found bool) {
	eachObject(patch, nil, func(_ []string, object fields) bool {
		for key := range object {
			found = found || isDirective(key)
		}
		return !found
	})
	return found
}

// goType returns an empty value of a built-in kind, or nil for any other.
func goType(kind *translate.Kind) runtime.Object {
	typed, err := scheme.Scheme.New(kind.GroupVersion().WithKind(kind.Name))
	if err != nil || kind.Definition != "" {
		return nil
	}
	return typed
}

// patched returns what a rule's patch makes of an object, which stays as it is.
func (r *rule) patched(kind *translate.Kind, v values, object fields) (result fields, err error) {
	// Both libraries panic on some malformed patches, and one tenant's must not stop the operator.
	defer func() {
		if recover() != nil {
			result, err = nil, errors.New("the patch does not fit the shape of the object")
		}
	}()
	var encoded []byte
	if r.merge != nil {
		encoded, err = r.merged(kind, v, nested.Encode(object))
	} else {
		encoded, err = r.operated(kind, v, nested.Encode(object))
	}
	if err != nil {
		return nil, err
	}
	return result, json.Unmarshal(encoded, &result)
}

func (r *rule) merged(kind *translate.Kind, v values, object []byte) (result []byte, err error) {
	patch, err := v.inFields(r.merge)
	if err != nil {
		return nil, err
	}
	switch typed := goType(kind); {
	case typed != nil:
		result, err = strategicpatch.StrategicMergePatch(object, nested.Encode(patch), typed)
	case hasDirective(patch):
		return nil, fmt.Errorf("directives such as $patch work only on built-in kinds, which %s is not: use jsonPatch", kind.Name)
	default:
		result, err = jsonpatch.MergePatch(object, nested.Encode(patch))
	}
	if err != nil {
		return nil, fmt.Errorf("merge: %w", withoutData(kind, err))
	}
	return result, nil
}

func (r *rule) operated(kind *translate.Kind, v values, object []byte) ([]byte, error) {
	operations := make([]operation, len(r.operations))
	for i, written := range r.operations {
		path, pathErr := v.inPointer(written.Path)
		from, fromErr := v.inPointer(written.From)
		value, valueErr := v.inJSON(written.Value)
		if err := cmp.Or(pathErr, fromErr, valueErr); err != nil {
			return nil, err
		}
		operations[i] = operation{Op: written.Op, Path: path, From: from, Value: value}
	}
	patch, err := jsonpatch.DecodePatch(nested.Encode(operations))
	if err != nil {
		return nil, fmt.Errorf("jsonPatch: %w", withoutData(kind, err))
	}
	options := jsonpatch.NewApplyOptions()
	options.AccumulatedCopySizeLimit = maxGrowthBytes
	result, err := patch.ApplyWithOptions(object, options)
	if _, tooBig := errors.AsType[*jsonpatch.AccumulatedCopySizeError](err); tooBig {
		return nil, errGrowth
	} else if err != nil {
		return nil, fmt.Errorf("jsonPatch: %w", withoutData(kind, err))
	}
	return result, nil
}

// withoutData returns a library's error, unless it may quote a Secret. Those that it keeps for a Secret name only a path.
func withoutData(kind *translate.Kind, err error) error {
	if !isSecret(kind) || errors.Is(err, jsonpatch.ErrMissing) || errors.Is(err, jsonpatch.ErrTestFailed) {
		return err
	}
	return errors.New("it does not fit the shape of a Secret")
}
