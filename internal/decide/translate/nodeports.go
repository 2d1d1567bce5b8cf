package translate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// A new copy of a Service asks for the hub's node ports. A number that it cannot have is displaced: the target chooses
// another, and the copy records which of the hub's numbers that stands for, so that no later edit asks for it again.

// healthCheck names the health check's port among a Service's node ports.
const healthCheck = "healthCheck"

// portChoices is what decides a Service's node ports, besides its existing copy. Both sets have the hub's numbers.
type portChoices struct {
	// chosen are those that the user wrote, and refused those that the target has just refused.
	chosen, refused sets.Set[int64]
}

// nodePort is one of a Service's node ports, uncopied.
type nodePort struct {
	in    fields
	field string
	// id is such as "80/TCP". A port keeps its number through a change of either its id or its name.
	id, name string
}

func (p nodePort) number() int64 { return nested.At[int64](p.in, p.field) }

func sameID(a, b nodePort) bool   { return a.id == b.id }
func sameName(a, b nodePort) bool { return a.name == b.name }

func nodePortsOf(service *Object) (ports []nodePort) {
	if service == nil {
		return nil
	}
	spec := nested.At[fields](service.Object, "spec")
	for _, port := range nested.Items(spec, "ports") {
		ports = append(ports, nodePort{port, "nodePort", fmt.Sprint(port["port"], "/", port["protocol"]), "name " + nested.At[string](port, "name")})
	}
	ports = append(ports, nodePort{spec, "healthCheckNodePort", healthCheck, healthCheck})
	return slices.DeleteFunc(ports, func(p nodePort) bool { return p.number() == 0 })
}

func chosenPorts(original *Object) sets.Set[int64] {
	chosen := sets.New[int64]()
	for _, p := range nodePortsOf(original) {
		path := []string{"f:spec", "f:ports", "k:" + string(nested.Encode(fields{"port": p.in["port"], "protocol": p.in["protocol"]})), "f:nodePort"}
		if p.id == healthCheck {
			path = []string{"f:spec", "f:" + p.field}
		}
		if setByUser(original, path...) {
			chosen.Insert(p.number())
		}
	}
	return chosen
}

// liveFor returns the number that serves for a port on the existing copy, or zero.
func liveFor(p nodePort, live []nodePort) int64 {
	i := slices.IndexFunc(live, func(l nodePort) bool { return sameID(l, p) })
	if i < 0 {
		i = slices.IndexFunc(live, func(l nodePort) bool { return sameName(l, p) })
	}
	if i < 0 {
		return 0
	}
	return live[i].number()
}

// standIns returns, for each of the hub's numbers that a copy records as displaced, the number that serves in its place.
func standIns(existing *Object) map[int64]int64 {
	standIns, live := map[int64]int64{}, nodePortsOf(existing)
	if existing == nil {
		return standIns
	}
	for entry := range strings.SplitSeq(Annotation(existing, v1alpha1.DisplacedPortsAnnotation), ",") {
		id, text, _ := strings.Cut(entry, "=")
		number, err := strconv.ParseInt(text, 10, 64)
		if serves := liveFor(nodePort{id: id}, live); err == nil && serves != 0 {
			standIns[number] = serves
		}
	}
	return standIns
}

// settlePorts gives o, a Service with the hub's node ports, those to send. existing is nil for a new copy.
func (c *Copy) settlePorts(o, existing *Object) {
	ports, live, serving := nodePortsOf(o), nodePortsOf(existing), standIns(existing)
	// No number may serve for two of the hub's, as it would after a port was renamed and another took its old name.
	taken := sets.New[int64]()
	for _, p := range ports {
		hubs := p.number()
		if serving[hubs] == 0 && slices.ContainsFunc(live, func(l nodePort) bool { return l.number() == hubs && (sameID(l, p) || sameName(l, p)) }) {
			serving[hubs] = hubs
		}
		taken.Insert(serving[hubs])
	}
	for _, same := range []func(a, b nodePort) bool{sameID, sameName} {
		for _, p := range ports {
			// A number that the hub allocated is nobody's wish, and a health check's cannot change.
			hubs, i := p.number(), slices.IndexFunc(live, func(l nodePort) bool { return same(l, p) && !taken.Has(l.number()) })
			if serving[hubs] == 0 && i >= 0 && (p.id == healthCheck || !c.ports.chosen.Has(hubs)) {
				serving[hubs] = live[i].number()
				taken.Insert(serving[hubs])
			}
		}
	}
	var displaced []string
	for _, p := range ports {
		hubs := p.number()
		switch number := serving[hubs]; {
		case number == hubs || (number == 0 && !c.ports.refused.Has(hubs)):
			continue
		case number == 0:
			delete(p.in, p.field)
		default:
			p.in[p.field] = number
		}
		displaced = append(displaced, fmt.Sprint(p.id, "=", hubs))
	}
	if len(displaced) > 0 {
		annotate(o.Object, v1alpha1.DisplacedPortsAnnotation, strings.Join(displaced, ","))
	}
}

// GiveUpPort lets the target choose a node port in place of one that it has refused, and reports whether there is a new
// manifest to try. index is the port's place in spec.ports, or -1 for the health check's. A port that serves is not given up for another.
func (c *Copy) GiveUpPort(index int, existing *Object) bool {
	all := nested.Items(c.object.Object, "spec", "ports")
	for _, p := range nodePortsOf(c.object) {
		meant := p.id == healthCheck && index < 0
		if index >= 0 && index < len(all) {
			meant = p.number() == nested.At[int64](all[index], "nodePort")
		}
		if meant && !c.ports.refused.Has(p.number()) && liveFor(p, nodePortsOf(existing)) == 0 {
			c.ports.refused = c.ports.refused.Union(sets.New(p.number()))
			return true
		}
	}
	return false
}

// WithoutNodePorts removes a Service's node ports from a manifest, for a dry run beside the copy that has them.
func (k *Kind) WithoutNodePorts(manifest *Object) {
	if k == Services {
		for _, p := range nodePortsOf(manifest) {
			delete(p.in, p.field)
		}
	}
}

// otherNodePorts returns the value of v1alpha1.NodePortsAnnotation: the copy's node ports that differ from the original's.
func otherNodePorts(original, existing *Object) string {
	var others []string
	for _, p := range nodePortsOf(original) {
		if number := liveFor(p, nodePortsOf(existing)); number != 0 && number != p.number() {
			others = append(others, fmt.Sprint(p.id, "=", number))
		}
	}
	return strings.Join(others, ",")
}

// ChosenPortWarning says that the target has given another node port for one that the user wrote, or returns "".
func (c *Copy) ChosenPortWarning(existing *Object) string {
	for _, p := range nodePortsOf(c.object) {
		if number := liveFor(p, nodePortsOf(existing)); c.ports.chosen.Has(p.number()) && number != 0 && number != p.number() {
			return fmt.Sprintf("it serves on node port %d there, and not on %d, which the target could not give it", number, p.number())
		}
	}
	return ""
}
