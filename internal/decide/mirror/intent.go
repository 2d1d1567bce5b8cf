package mirror

import (
	"encoding/json"
	"maps"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// intentCondition is the type of the condition in which a new mirror carries its Intent through the hub's admission. The status is the one
// place that every webhook is shown, however often it is called, and that is never stored: the hub drops it from a new object.
const intentCondition = v1alpha1.GroupName + "/intent"

// Intent is a new mirror as Holdfast wrote it. The hub's admission may add limits, sidecars,
// volumes or a class that the real object lacks, and a webhook of Holdfast's then puts this back.
type Intent struct {
	Labels      json.RawMessage `json:"labels"`
	Annotations json.RawMessage `json:"annotations"`
	Spec        json.RawMessage `json:"spec"`
}

// WithIntent returns a manifest that carries its Intent, if it is of a kind that can. It shares the given one's fields.
func (k *Kind) WithIntent(manifest *Object) *Object {
	if DefaultKind(k.Ref()) == nil || !k.HasStatus {
		return manifest
	}
	intent := Intent{nested.Encode(manifest.GetLabels()), nested.Encode(manifest.GetAnnotations()), nested.Encode(manifest.Object["spec"])}
	carrier := &Object{Object: maps.Clone(manifest.Object)}
	carrier.Object["status"] = fields{"conditions": []any{fields{"type": intentCondition, "status": "True", "message": string(nested.Encode(intent))}}}
	return carrier
}

// IntentOf returns the Intent that an object carries, and false if it has none.
func IntentOf(o *Object) (Intent, bool) {
	var intent Intent
	conditions := nested.Items(o.Object, "status", "conditions")
	i := indexOf(conditions, "type", intentCondition)
	if i < 0 || json.Unmarshal([]byte(nested.At[string](conditions[i], "message")), &intent) != nil {
		return Intent{}, false
	}
	return intent, true
}
