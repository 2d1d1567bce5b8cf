package translate

import (
	"cmp"
	"encoding/json"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const (
	ingressClassField = "ingressClassName"
	// legacyIngressClass is older than the field. Many controllers still go by it, and prefer it.
	legacyIngressClass = "kubernetes.io/ingress.class"
)

// writtenClass is the content of v1alpha1.IngressClassAnnotation: the class as the user wrote it, in either place.
type writtenClass struct {
	Field  string `json:"ingressClassName,omitempty"`
	Legacy string `json:"annotation,omitempty"`
}

func parseWrittenClass(text string) writtenClass {
	var written writtenClass
	if json.Unmarshal([]byte(text), &written) != nil {
		return writtenClass{}
	}
	return written
}

func ingressDown(c *Copy, original *Object, _ Destination) error {
	if !IngressDiverted(original) && !setByUser(original, "f:spec", "f:"+ingressClassField) {
		delete(c.spec(), ingressClassField)
	}
	parseWrittenClass(Annotation(original, v1alpha1.IngressClassAnnotation)).restore(c.object)
	return nil
}

// IngressDiverted reports whether an Ingress has the class that keeps a cluster hub's own controllers away.
func IngressDiverted(ingress *Object) bool { return ingressClassOf(ingress) == v1alpha1.IngressClass }

func ingressClassOf(ingress *Object) string {
	return nested.At[string](ingress.Object, "spec", ingressClassField)
}

// DivertIngress gives an Ingress that a cluster hub admits Holdfast's class, and records the user's for the copy.
// One that is to stay on the hub gets the user's back. old is nil on create.
func DivertIngress(old, ingress *Object) {
	recorded := Annotation(ingress, v1alpha1.IngressClassAnnotation)
	if old != nil {
		recorded = cmp.Or(recorded, Annotation(old, v1alpha1.IngressClassAnnotation))
	}
	written := parseWrittenClass(recorded)
	if Detached(ingress) {
		written.restore(ingress)
		delete(nested.At[fields](ingress.Object, "metadata", "annotations"), v1alpha1.IngressClassAnnotation)
		return
	}

	spec, class, legacy := nested.At[fields](ingress.Object, "spec"), ingressClassOf(ingress), Annotation(ingress, legacyIngressClass)
	invalid := class != "" && len(validation.IsDNS1123Subdomain(class)) > 0
	contradictory := old == nil && class != "" && legacy != "" && class != legacy && class != v1alpha1.IngressClass && legacy != v1alpha1.IngressClass
	if spec == nil || invalid || contradictory {
		return // The hub's own validation refuses these, in its own words.
	}
	if class != v1alpha1.IngressClass {
		// The hub has filled in its default class by now, which means nothing to a target.
		if written.Field = ""; setByUser(ingress, "f:spec", "f:"+ingressClassField) {
			written.Field = class
		}
	}
	if legacy != v1alpha1.IngressClass {
		written.Legacy = legacy
	}
	spec[ingressClassField] = v1alpha1.IngressClass
	if legacy != "" {
		// It is overwritten and not removed, or an apply that drops it would change nothing, and go unseen.
		annotate(ingress.Object, legacyIngressClass, v1alpha1.IngressClass)
	}
	annotate(ingress.Object, v1alpha1.IngressClassAnnotation, string(nested.Encode(written)))
}

// RestoreIngress gives a diverted Ingress back to the hub's own controllers, with the class that the user wrote.
func RestoreIngress(ingress *Object) {
	parseWrittenClass(Annotation(ingress, v1alpha1.IngressClassAnnotation)).restore(ingress)
	delete(nested.At[fields](ingress.Object, "metadata", "annotations"), v1alpha1.IngressClassAnnotation)
}

// restore puts what the user wrote wherever an Ingress has Holdfast's class.
func (w writtenClass) restore(ingress *Object) {
	replace := func(in fields, key, value string) {
		if in[key] != v1alpha1.IngressClass {
			return
		}
		if delete(in, key); value != "" {
			in[key] = value
		}
	}
	replace(nested.At[fields](ingress.Object, "spec"), ingressClassField, w.Field)
	replace(nested.At[fields](ingress.Object, "metadata", "annotations"), legacyIngressClass, w.Legacy)
}
