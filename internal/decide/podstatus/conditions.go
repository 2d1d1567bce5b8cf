package podstatus

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// maxOtherConditions bounds the types that come up and are neither Kubernetes' own nor gates of the hub's Pod.
const maxOtherConditions = 32

// lasting are the types that every Pod gets and keeps. The hub writes two of them too, which the target's then replace.
var lasting = []corev1.PodConditionType{
	corev1.PodScheduled, corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady,
}

// relayed is the content of RelayedAnnotation. On the hub, a type that both sides may set
// has the valuePrint of what came up: any other value there was set on the hub.
type relayed map[corev1.PodConditionType]string

func relayedTo(pod *corev1.Pod) relayed {
	var record relayed
	if json.Unmarshal([]byte(pod.Annotations[RelayedAnnotation]), &record) != nil {
		return nil
	}
	return record
}

func (r relayed) String() string {
	if len(r) == 0 {
		return ""
	}
	return string(nested.Encode(r))
}

// valuePrint leaves out observedGeneration, which each side counts apart and an older server drops.
func valuePrint(c corev1.PodCondition) string {
	c.ObservedGeneration = 0
	sum := sha256.Sum256(nested.Encode(c))
	return hex.EncodeToString(sum[:8])
}

func find(pod *corev1.Pod, t corev1.PodConditionType) (corev1.PodCondition, bool) {
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == t })
	if i < 0 {
		return corev1.PodCondition{}, false
	}
	return pod.Status.Conditions[i], true
}

// isGate reports whether a type may go down. What Kubernetes itself writes on the hub never does, even if a gate names it.
func (p *pods) isGate(t corev1.PodConditionType) bool {
	return t != corev1.DisruptionTarget && !slices.Contains(lasting, t) &&
		slices.Contains(p.hub.Spec.ReadinessGates, corev1.PodReadinessGate{ConditionType: t})
}

// contested reports whether a value that is set on the hub comes before the target's.
func (p *pods) contested(t corev1.PodConditionType) bool {
	return t == corev1.DisruptionTarget || p.isGate(t)
}

// setOnHub returns the hub's condition of a contested type, unless it is the one that came up.
func (p *pods) setOnHub(t corev1.PodConditionType) (corev1.PodCondition, bool) {
	c, found := find(p.hub, t)
	return c, found && p.cameUp[t] != valuePrint(c)
}

// belongsToHub reports whether the target has no say in a type.
func (p *pods) belongsToHub(t corev1.PodConditionType) bool {
	if !p.contested(t) {
		return false
	}
	c, set := p.setOnHub(t)
	if t == corev1.DisruptionTarget {
		// A disruption that the hub has called off must not hide one on the target.
		return set && c.Status == corev1.ConditionTrue
	}
	// What went down is only an echo, also once the hub has removed its own.
	_, echo := p.wentDown[t]
	return set || echo
}

func (p *pods) gatesDown() patch {
	down := patch{record: relayed{}}
	for _, gate := range p.hub.Spec.ReadinessGates {
		t := gate.ConditionType
		if _, done := down.record[t]; done || !p.isGate(t) {
			continue
		}
		want, set := p.setOnHub(t)
		have, found := find(p.target, t)
		_, echo := p.wentDown[t]
		switch {
		case set:
			down.record[t] = ""
			if !found || valuePrint(have) != valuePrint(want) {
				want.ObservedGeneration = p.generation(want.ObservedGeneration, p.hub, p.target)
				down.set = append(down.set, want)
			}
		case echo && found:
			down.remove = append(down.remove, t)
		}
	}
	return down
}

func (p *pods) conditionsUp() patch {
	up := patch{record: relayed{}}
	for _, want := range p.offered() {
		switch t := want.Type; {
		case p.contested(t):
			up.record[t] = valuePrint(want)
		case !slices.Contains(lasting, t):
			up.record[t] = ""
		}
		have, found := find(p.hub, want.Type)
		// The hub keeps an observedGeneration that a write leaves out.
		if !found || valuePrint(have) != valuePrint(want) || (want.ObservedGeneration != 0 && have.ObservedGeneration != want.ObservedGeneration) {
			up.set = append(up.set, want)
			up.exclusive = up.exclusive || p.contested(want.Type)
		}
	}
	for _, t := range slices.Sorted(maps.Keys(p.cameUp)) {
		_, stays := up.record[t]
		_, found := find(p.hub, t)
		_, replaced := p.setOnHub(t)
		if stays || !found || slices.Contains(lasting, t) || (replaced && p.contested(t)) {
			continue
		}
		up.remove = append(up.remove, t)
		up.exclusive = up.exclusive || p.contested(t)
	}
	return up
}

// offered returns the target's conditions that come up, as the hub should have them.
func (p *pods) offered() []corev1.PodCondition {
	var conditions []corev1.PodCondition
	others := 0
	for _, c := range p.target.Status.Conditions {
		other := !p.contested(c.Type) && !slices.Contains(lasting, c.Type)
		if (other && others == maxOtherConditions) || p.belongsToHub(c.Type) || len(validation.IsQualifiedName(string(c.Type))) > 0 ||
			slices.ContainsFunc(conditions, func(earlier corev1.PodCondition) bool { return earlier.Type == c.Type }) {
			continue
		}
		if other {
			others++
		}
		c.ObservedGeneration = p.generation(c.ObservedGeneration, p.target, p.hub)
		c.Status, c.Reason, c.Message = cut(c.Status, maxWord), cut(c.Reason, maxWord), cut(c.Message, maxLine)
		conditions = append(conditions, c)
	}
	return conditions
}
