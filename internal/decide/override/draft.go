package override

import (
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// draft is an original on its way through the rules.
//
// A rule works on a view, which lacks the status, Holdfast's own labels and annotations, and all other metadata but the name and
// the namespace. What is not there can be neither lost nor read, so a copy never depends on what changes by itself.
type draft struct {
	kind     *translate.Kind
	original *translate.Object
	// first is the original's view, and view the last rule's. Neither is changed in place.
	first, view fields
	// claimed has the fields of the spec that a rule has set, and that no user had.
	claimed []string
}

var labelsAndAnnotations = []string{"labels", "annotations"}

func newDraft(kind *translate.Kind, original *translate.Object) *draft {
	view := maps.Clone(original.Object)
	delete(view, "status")
	metadata := fields{"name": original.GetName(), "namespace": original.GetNamespace()}
	for _, name := range labelsAndAnnotations {
		// Both are always there, so that adding a key does not depend on which tool wrote the original.
		visible := fields{}
		maps.Copy(visible, nested.At[fields](original.Object, "metadata", name))
		maps.DeleteFunc(visible, func(key string, _ any) bool { return isReserved(key) })
		metadata[name] = visible
	}
	view["metadata"] = metadata
	if isSecret(kind) {
		view["stringData"] = fields{}
	}
	return &draft{kind: kind, original: original, first: view, view: view}
}

func isSecret(kind *translate.Kind) bool {
	return kind.GroupResource() == translate.Secrets.GroupResource()
}

// apply runs one rule, and reports whether it changed anything.
func (d *draft) apply(r *rule, v values) (bool, error) {
	var next fields
	var err error
	switch {
	case r.fault != nil:
		return false, r.fault
	case r.spec.Omit:
		return false, nil
	case len(r.spec.Images) > 0:
		next = runtime.DeepCopyJSON(d.view)
		err = rewriteImages(r.spec.Images, v, next)
	default:
		if next, err = r.patched(d.kind, v, d.view); err == nil {
			err = d.settle(next)
		}
	}
	if err != nil {
		return false, err
	}
	claims := unauthored(d.original, r.specFields(), next)
	d.claimed = append(d.claimed, claims...)
	if reflect.DeepEqual(d.view, next) {
		return len(claims) > 0, nil
	}
	if err := d.check(next); err != nil {
		return false, err
	}
	d.view = next
	return true, nil
}

// settle gives a patched view the form of a view again. A Secret's stringData goes into its data, as an API server would put it.
func (d *draft) settle(view fields) error {
	if metadata := nested.At[fields](view, "metadata"); metadata != nil {
		for _, name := range labelsAndAnnotations {
			if metadata[name] == nil {
				metadata[name] = fields{}
			}
		}
	}
	plain, isMap := view["stringData"].(fields)
	if !isSecret(d.kind) || (!isMap && view["stringData"] != nil) {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(plain)) {
		text, isText := plain[key].(string)
		if !isText {
			return fmt.Errorf("stringData.%s must be a string: quote it", key)
		}
		if view["data"] == nil {
			view["data"] = fields{}
		}
		if data, ok := view["data"].(fields); ok {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
	}
	view["stringData"] = fields{}
	return nil
}

// content returns the original with the rules' changes, or the original itself if there are none.
func (d *draft) content() *translate.Object {
	if len(d.claimed) == 0 && reflect.DeepEqual(d.first, d.view) {
		return d.original
	}
	content := d.whole(d.view).DeepCopy()
	recordAuthorship(d.original, content, d.claimed)
	return content
}

// whole puts back what a view lacks. The result shares its parts with the view and the original.
func (d *draft) whole(view fields) *translate.Object {
	object, metadata := maps.Clone(view), maps.Clone(nested.At[fields](d.original.Object, "metadata"))
	for _, name := range labelsAndAnnotations {
		all := maps.Clone(nested.At[fields](view, "metadata", name))
		for key, value := range nested.At[fields](metadata, name) {
			if isReserved(key) {
				all[key] = value
			}
		}
		if len(all) > 0 || metadata[name] != nil {
			metadata[name] = all
		}
	}
	object["metadata"] = metadata
	if status, has := d.original.Object["status"]; has {
		object["status"] = status
	}
	if isSecret(d.kind) {
		delete(object, "stringData")
	}
	return &translate.Object{Object: object}
}
