package divide

import (
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
)

type fields = map[string]any

// Part is what one target gets of an object that is divided.
type Part struct {
	Content *translate.Object
	// Share is that of the Deployment: the object itself, or the one that it scales or protects.
	Share *Share
	// Warning is set if the total is too small for this target to get any.
	Warning string
}

// dividedFields are, by kind, the numbers in a spec that are shared out.
var dividedFields = map[*translate.Kind][]string{
	translate.Deployments: {"replicas"},
	translate.Autoscalers: {"minReplicas", "maxReplicas"},
	translate.Budgets:     {"minAvailable", "maxUnavailable"},
}

// ConflictError says that an Override has changed a number that is divided.
type ConflictError struct{ Field string }

func (e *ConflictError) Error() string {
	return fmt.Sprintf("an Override changes spec.%s, which is divided among the targets; use the Placement's weights, or leave the Deployment out of its spec.divide", e.Field)
}

// Part returns this target's part of an original, or nil if that is not divided. content is what Overrides have made of the original,
// and existing is the copy that the target has, or nil.
func (s Setting) Part(kind *translate.Kind, original, content, existing *translate.Object) (*Part, error) {
	deployment := s.deploymentOf(kind, original)
	if deployment == nil {
		return nil, nil
	}
	for _, name := range dividedFields[kind] {
		if !reflect.DeepEqual(specOf(original)[name], specOf(content)[name]) {
			return nil, &ConflictError{name}
		}
	}
	part := &Part{Content: content.DeepCopy(), Share: s.ShareOf(deployment)}
	switch spec := specOf(part.Content); kind {
	case translate.Deployments:
		part.deployment(spec, specOf(existing))
	case translate.Autoscalers:
		part.autoscaler(spec, specOf(existing))
	default:
		part.budget(spec, specOf(existing))
	}
	return part, nil
}

func specOf(o *translate.Object) fields {
	if o == nil {
		return nil
	}
	return nested.At[fields](o.Object, "spec")
}

func number(spec fields, name string) int32 { return int32(nested.At[int64](spec, name)) }

// deploymentOf returns the divided Deployment that an original is, scales or protects, or nil.
// A budget that also protects one that is not divided keeps its numbers.
func (s Setting) deploymentOf(kind *translate.Kind, original *translate.Object) (found *translate.Object) {
	if s.Assignment.Spec.Division == nil || dividedFields[kind] == nil {
		return nil
	}
	candidates := []*translate.Object{original}
	if kind != translate.Deployments {
		candidates = slices.DeleteFunc(slices.Clone(s.Originals(translate.Deployments)), func(d *translate.Object) bool { return !concerns(kind, original, d) })
	}
	for _, deployment := range candidates {
		if !s.Divides(deployment) {
			return nil
		} else if found == nil || deployment.GetName() < found.GetName() {
			found = deployment
		}
	}
	return found
}

func concerns(kind *translate.Kind, o, deployment *translate.Object) bool {
	if kind == translate.Autoscalers {
		scaled, name := translate.ScaleTarget(o)
		return scaled == translate.Deployments.Name && name == deployment.GetName()
	}
	written, given := specOf(o)["selector"].(fields)
	var parsed metav1.LabelSelector
	if !given || runtime.DefaultUnstructuredConverter.FromUnstructured(written, &parsed) != nil {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(&parsed)
	template := translate.Object{Object: nested.At[fields](specOf(deployment), "template")}
	return err == nil && selector.Matches(labels.Set(template.GetLabels()))
}

func (p *Part) deployment(spec, existing fields) {
	s := p.Share
	replicas := s.Replicas(number(existing, "replicas"))
	if s.autoscaler != nil {
		p.warn("its autoscaler's maxReplicas", translate.MaxReplicas(s.autoscaler), "runs no replica")
	} else {
		p.warn("spec.replicas", number(spec, "replicas"), "runs no replica")
	}
	spec["replicas"] = int64(replicas)

	// The targets roll out side by side, so together they may have no more pods down than the original allows.
	update := nested.At[fields](spec, "strategy", "rollingUpdate")
	if update == nil || (len(s.members) == 1 && s.self == 0) {
		return
	}
	if absolute, is := update["maxUnavailable"].(int64); is {
		update["maxUnavailable"] = int64(s.own(s.apportion(int32(absolute))))
	}
	// With neither, a cluster takes one pod down all the same.
	if scaled(update["maxUnavailable"], max(s.Goal, 1), false) == 0 && scaled(update["maxSurge"], max(s.Goal, 1), true) == 0 {
		update["maxSurge"] = int64(1)
	}
}

// FewestAvailable returns how many of a Deployment's pods must be available for a cluster to call it Available.
func FewestAvailable(deployment *translate.Object) int64 {
	total := translate.Replicas(deployment)
	return int64(total) - int64(scaled(nested.At[fields](deployment.Object, "spec", "strategy", "rollingUpdate")["maxUnavailable"], total, false))
}

func scaled(value any, total int32, roundUp bool) int {
	parsed := intstr.Parse(fmt.Sprint(value))
	n, _ := intstr.GetScaledValueFromIntOrPercent(&parsed, int(total), roundUp) // The hub has checked it.
	return n
}

// autoscaler sets the bounds, which cannot be zero. A target that is to run nothing has no replicas, which switches its autoscaler off.
func (p *Part) autoscaler(spec, existing fields) {
	s := p.Share
	least, most := s.own(s.apportion(number(spec, "minReplicas"))), s.own(s.apportion(number(spec, "maxReplicas")))
	if number(spec, "minReplicas") > 0 {
		least = max(least, 1)
	}
	if s.rebalancing() {
		least = max(least, s.Goal) // Otherwise it would not grow before the load comes.
	}
	if existing != nil && (s.awaited > 0 || s.expired()) {
		if most = max(most, number(existing, "maxReplicas")); s.Goal == 0 {
			least = number(existing, "minReplicas")
		}
	}
	spec["minReplicas"], spec["maxReplicas"] = int64(least), int64(max(most, least, 1))
}

// budget leaves percentages as they are. A target that is giving its pods up protects them as before.
func (p *Part) budget(spec, existing fields) {
	for _, name := range dividedFields[translate.Budgets] {
		absolute, is := spec[name].(int64)
		if !is {
			continue
		}
		spec[name] = int64(p.Share.own(p.Share.apportion(int32(absolute))))
		if kept, had := existing[name].(int64); had && p.Share.self < 0 {
			spec[name] = kept
		}
		if name == "maxUnavailable" && p.Share.Goal > 0 {
			p.warn("spec.maxUnavailable", int32(absolute), "allows no eviction")
		}
	}
}

// warn names the members that get nothing of a total, if this target is one of them.
func (p *Part) warn(what string, total int32, effect string) {
	s := p.Share
	shares := s.apportion(total)
	if total == 0 || s.self < 0 || s.members[s.self].Weight == 0 || shares[s.self] > 0 {
		return
	}
	var none []string
	for i, m := range s.members {
		if shares[i] == 0 && m.Weight > 0 {
			none = append(none, m.Name)
		}
	}
	p.Warning = fmt.Sprintf("it %s on %s, since %s is %d, which is too small to divide among %d targets", effect, wording.FirstFew(none), what, total, len(s.members))
}
