package translate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// fieldPath is the names that lead to a field.
type fieldPath []string

// parseInitialFields reads the value of v1alpha1.InitialFieldsAnnotation.
func parseInitialFields(value string) ([]fieldPath, error) {
	var paths []fieldPath
	for _, text := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		const dot = "\x00"
		path := fieldPath(strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, "."), `\.`, dot), "."))
		for i := range path {
			path[i] = strings.ReplaceAll(path[i], dot, ".")
		}
		var problem string
		switch {
		case slices.Contains(path, "") || strings.HasPrefix(text, "/") || strings.ContainsAny(text, `[]*"'`):
			problem = `write names with dots between, such as spec.replicas or data.tls\.crt; a list can only be named as a whole`
		case path[0] == "metadata" && (len(path) != 3 || (path[1] != "labels" && path[1] != "annotations") || strings.HasPrefix(path[2], v1alpha1.GroupName+"/")):
			problem = `of the metadata, only a label or an annotation of your own can be named, such as metadata.labels.example\.com/tier`
		case path[0] == "apiVersion" || path[0] == "kind" || path[0] == "status":
			problem = "that is no field of a copy's content"
		default:
			paths = append(paths, path)
			continue
		}
		return nil, fmt.Errorf("annotation %s has %q: %s", v1alpha1.InitialFieldsAnnotation, text, problem)
	}
	return paths, nil
}

// readInitialFields notes which of the copy's fields are initial ones.
func (c *Copy) readInitialFields(original *Object) error {
	paths, err := parseInitialFields(Annotation(original, v1alpha1.InitialFieldsAnnotation))
	if err == nil && len(paths) > 0 && c.kind == Pods {
		err = fmt.Errorf("annotation %s has no effect on a Pod; remove it", v1alpha1.InitialFieldsAnnotation)
	}
	for _, path := range paths {
		// A field that the original lacks is fine, since it may be set now and then. One within a list or a text can never be there.
		if _, _, blocked := unstructured.NestedFieldNoCopy(c.object.Object, path...); blocked != nil {
			return fmt.Errorf("annotation %s names %s, which is inside a list or a single value; name that as a whole",
				v1alpha1.InitialFieldsAnnotation, strings.Join(path, "."))
		}
		if last := len(path) - 1; last > 1 && nested.At[fields](c.object.Object, path[0])[strings.Join(path[1:], ".")] != nil {
			return fmt.Errorf("annotation %s names %s; put a backslash before each dot within a key", v1alpha1.InitialFieldsAnnotation, strings.Join(path, "."))
		}
	}
	c.initial = append(c.initial, paths...)
	return err
}

// initialDigest identifies an initial field with its value, or is "" if the copy lacks the field.
func (c *Copy) initialDigest(path fieldPath) string {
	value, found, _ := unstructured.NestedFieldNoCopy(c.object.Object, path...)
	if !found {
		return ""
	}
	return digest([]any{path, value})[:12]
}

// initialDigests returns the value of Origin.Initial.
func (c *Copy) initialDigests() string {
	var digests []string
	for _, path := range c.initial {
		if d := c.initialDigest(path); d != "" {
			digests = append(digests, d)
		}
	}
	return strings.Join(digests, ",")
}

// yieldInitial leaves in o, of each initial field that was sent before, only what the target has not changed or removed since.
// That much must stay: an apply removes the fields that it leaves out, if nobody else has taken them.
func (c *Copy) yieldInitial(o, existing *Object) {
	var sent Origin
	_ = json.Unmarshal([]byte(Annotation(existing, v1alpha1.OriginAnnotation)), &sent) // Without an origin, nothing counts as sent.
	for _, path := range c.initial {
		if d := c.initialDigest(path); d == "" || (sent.Hash != c.Hash && !strings.Contains(sent.Initial, d)) {
			continue
		}
		ours := ourFields(existing).At(path...)
		value, there, _ := unstructured.NestedFieldNoCopy(existing.Object, path...)
		if !there {
			// The data of a ConfigMap or a Secret is not cached. What is still ours of it is as we sent it.
			value, _, _ = unstructured.NestedFieldNoCopy(c.object.Object, path...)
		}
		if ours == nil {
			unstructured.RemoveNestedField(o.Object, path...)
		} else if parent := nested.At[fields](o.Object, path[:len(path)-1]...); parent != nil {
			parent[path[len(path)-1]] = runtime.DeepCopyJSONValue(ours.Part(value))
		}
	}
}
