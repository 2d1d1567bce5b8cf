package podstatus

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// maxOtherConditions bounds the conditions that are brought to the hub besides the standard ones and the readiness gates.
const maxOtherConditions = 32

// standardTypes are the conditions that every Pod gets and keeps. The hub writes two of them too, which the target's then replace.
var standardTypes = []corev1.PodConditionType{
	corev1.PodScheduled, corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady,
}

// relayed is the content of RelayedAnnotation: the conditions that were brought from the other side. On the hub, a contested
// type has the valueDigest of what was brought, so that any other value is known to have been set on the hub. The others have "".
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

// valueDigest leaves out observedGeneration, which each side counts apart and an older server drops.
func valueDigest(c corev1.PodCondition) string {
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

// isGate reports whether a type is a readiness gate, whose condition is sent from the hub to the target.
// What Kubernetes itself writes on the hub is never sent, even if a gate names it.
func (p *pods) isGate(t corev1.PodConditionType) bool {
	return t != corev1.DisruptionTarget && !slices.Contains(standardTypes, t) &&
		slices.Contains(p.hub.Spec.ReadinessGates, corev1.PodReadinessGate{ConditionType: t})
}

// contested reports whether both sides may set a type. The hub's value then wins.
func (p *pods) contested(t corev1.PodConditionType) bool {
	return t == corev1.DisruptionTarget || p.isGate(t)
}

// setOnHub returns the hub's condition of a contested type, and false if there is none or it was brought from the target.
func (p *pods) setOnHub(t corev1.PodConditionType) (corev1.PodCondition, bool) {
	c, found := find(p.hub, t)
	return c, found && p.cameUp[t] != valueDigest(c)
}

// belongsToHub reports whether the target has no say in a type.
func (p *pods) belongsToHub(t corev1.PodConditionType) bool {
	if !p.contested(t) {
		return t == corev1.PodReady && heldAsLost(p.hub)
	}
	c, set := p.setOnHub(t)
	if t == corev1.DisruptionTarget {
		// A disruption that the hub has called off must not hide one on the target.
		return set && c.Status == corev1.ConditionTrue
	}
	// A condition that was sent to the target must not come back as the target's own, even after the hub has removed it.
	_, echo := p.wentDown[t]
	return set || echo
}

// gatesDown returns the write that gives the target's Pod the readiness gates' conditions that are set on the hub.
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
			if !found || valueDigest(have) != valueDigest(want) {
				want.ObservedGeneration = p.generation(want.ObservedGeneration, p.hub, p.target)
				down.set = append(down.set, want)
			}
		case echo && found:
			down.remove = append(down.remove, t)
		}
	}
	return down
}

// conditionsUp returns the write that gives the hub's Pod the target's conditions, and removes those that the target no longer has.
func (p *pods) conditionsUp() patch {
	up := patch{record: relayed{}}
	for _, want := range p.offered() {
		switch t := want.Type; {
		case p.contested(t):
			up.record[t] = valueDigest(want)
		case !slices.Contains(standardTypes, t):
			up.record[t] = ""
		}
		have, found := find(p.hub, want.Type)
		// The hub keeps an observedGeneration that a write leaves out.
		if !found || valueDigest(have) != valueDigest(want) || (want.ObservedGeneration != 0 && have.ObservedGeneration != want.ObservedGeneration) {
			up.set = append(up.set, want)
			up.exclusive = up.exclusive || p.contested(want.Type)
		}
	}
	for _, t := range slices.Sorted(maps.Keys(p.cameUp)) {
		_, stays := up.record[t]
		_, found := find(p.hub, t)
		_, replaced := p.setOnHub(t)
		if stays || !found || slices.Contains(standardTypes, t) || (replaced && p.contested(t)) {
			continue
		}
		up.remove = append(up.remove, t)
		up.exclusive = up.exclusive || p.contested(t)
	}
	return up
}

// offered returns those of the target's conditions that are brought to the hub, as the hub should have them.
func (p *pods) offered() []corev1.PodCondition {
	var conditions []corev1.PodCondition
	others := 0
	for _, c := range p.target.Status.Conditions {
		other := !p.contested(c.Type) && !slices.Contains(standardTypes, c.Type)
		if (other && others == maxOtherConditions) || p.belongsToHub(c.Type) || len(validation.IsQualifiedName(string(c.Type))) > 0 ||
			slices.ContainsFunc(conditions, func(earlier corev1.PodCondition) bool { return earlier.Type == c.Type }) {
			continue
		}
		if other {
			others++
		}
		if c.Type == corev1.PodReady && c.Reason == v1alpha1.ReasonTargetLost {
			c.Reason = "" // From a target that is a hub itself. Here it would hold the condition for good.
		}
		c.ObservedGeneration = p.generation(c.ObservedGeneration, p.target, p.hub)
		c.Status, c.Reason, c.Message = cut(c.Status, maxWord), cut(c.Reason, maxWord), cut(c.Message, maxLine)
		conditions = append(conditions, c)
	}
	return conditions
}
