package translate

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/nsselector"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const namespaceSelector = "namespaceSelector"

// SelectorAdvice ends a warning about a namespace selector.
var SelectorAdvice = fmt.Sprintf("to select the target's own namespaces, set the annotation %s: %s; if the hub's are meant, check their labels and Placements, and set it to %s to end this warning",
	v1alpha1.NamespaceSelectorsAnnotation, v1alpha1.SelectTargetNamespaces, v1alpha1.SelectHubNamespaces)

// ScopeOf returns what an original's annotation says of its namespace selectors, or "".
func ScopeOf(original *Object) v1alpha1.SelectorScope {
	return v1alpha1.SelectorScope(Annotation(original, v1alpha1.NamespaceSelectorsAnnotation))
}

func checkScope(original *Object) error {
	if scope := ScopeOf(original); scope != "" && scope != v1alpha1.SelectHubNamespaces && scope != v1alpha1.SelectTargetNamespaces {
		return fmt.Errorf("annotation %s must be %s or %s, not %q",
			v1alpha1.NamespaceSelectorsAnnotation, v1alpha1.SelectHubNamespaces, v1alpha1.SelectTargetNamespaces, scope)
	}
	return nil
}

func translatesSelectors(original *Object, to Destination) bool {
	return !to.SelectorsAsWritten && ScopeOf(original) != v1alpha1.SelectTargetNamespaces
}

// SelectsNamespaces reports whether the copy has a translated namespace selector, whose warnings depend on the target's other namespaces.
func (c *Copy) SelectsNamespaces() bool { return c.selects }

// selectCopies returns the selector of the copies of the hub namespaces that match. Unless the original
// says that it means the hub's, it warns if none of those, or none of a name that it lists, is on the target: the target's own were then probably meant.
func (c *Copy) selectCopies(written *metav1.LabelSelector, original *Object, to Destination) fields {
	hub := nsselector.Hub(to.Owner.HubID)
	c.selects = true
	for _, part := range nsselector.ByName(written) {
		if ScopeOf(original) == "" && to.SelectsAny != nil && !nsselector.SelectsSystem(part) && !to.SelectsAny(hub.Copies(part)) {
			c.Warn(v1alpha1.WarningNamespaceSelector, fmt.Sprintf("its selector of namespaces %s selects none, since no hub namespace that matches is on this target; %s",
				metav1.FormatLabelSelector(part), SelectorAdvice))
			break
		}
	}
	return toFields(*hub.Copies(written))
}

// policyDown makes a NetworkPolicy's peers select the copies of the hub's namespaces.
func policyDown(c *Copy, original *Object, to Destination) error {
	if !translatesSelectors(original, to) {
		return nil
	}
	for direction, list := range map[string]string{"ingress": "from", "egress": "to"} {
		for _, rule := range nested.Items(c.spec(), direction) {
			for _, peer := range nested.Items(rule, list) {
				if system := c.peerDown(peer, original, to); system != nil {
					rule[list] = append(nested.At[[]any](rule, list), system)
				}
			}
		}
	}
	return nil
}

// peerDown translates a peer in place. If that leaves out the target's kube-system, it returns a further peer for it.
func (c *Copy) peerDown(peer fields, original *Object, to Destination) (system fields) {
	written := fromFields[metav1.LabelSelector](nested.At[fields](peer, namespaceSelector))
	if peer[namespaceSelector] == nil || nsselector.OnlySystem(written) {
		return nil
	}
	forDNS := nested.At[string](peer, "podSelector", "matchLabels", "k8s-app") == "kube-dns"
	if nsselector.OpenEnded(written) && ScopeOf(original) == "" && !forDNS {
		c.Warn(v1alpha1.WarningNamespaceSelector, "its selector of all namespaces selects those of this hub and kube-system, and none of the target's own, "+
			"such as an ingress controller's; "+SelectorAdvice)
	}
	if nsselector.SelectsSystem(written) {
		system = runtime.DeepCopyJSON(peer)
		system[namespaceSelector] = toFields(*nsselector.Named(metav1.NamespaceSystem))
	}
	peer[namespaceSelector] = c.selectCopies(written, original, to)
	return system
}

// affinityDown makes a template's pod affinities look in the copies of the hub's namespaces, and records how they were written.
func affinityDown(c *Copy, template fields, original *Object, to Destination) {
	affinity := nested.At[fields](template, "spec", "affinity")
	if affinity == nil || !translatesSelectors(original, to) {
		return
	}
	written := string(nested.Encode(affinity))
	for _, side := range []string{"podAffinity", "podAntiAffinity"} {
		for _, term := range nested.Items(affinity, side, "requiredDuringSchedulingIgnoredDuringExecution") {
			c.termDown(term, original, to)
		}
		for _, weighted := range nested.Items(affinity, side, "preferredDuringSchedulingIgnoredDuringExecution") {
			c.termDown(nested.At[fields](weighted, "podAffinityTerm"), original, to)
		}
	}
	if string(nested.Encode(affinity)) != written {
		annotate(template, v1alpha1.AffinityAnnotation, written)
	}
}

// termDown translates a term, which looks in the namespaces that it names and in those that it selects. Another hub
// namespace's name on the target can change, and the pods must not be replaced for that, so it is selected by its label.
func (c *Copy) termDown(term fields, original *Object, to Destination) {
	var names []any
	var others []string
	for _, item := range nested.At[[]any](term, "namespaces") {
		switch name, _ := item.(string); name {
		case original.GetNamespace():
			names = append(names, to.Namespace)
		case metav1.NamespaceSystem:
			names = append(names, name)
		default:
			others = append(others, name)
		}
	}
	written := fromFields[metav1.LabelSelector](nested.At[fields](term, namespaceSelector))
	switch selects := term[namespaceSelector] != nil; {
	case selects && len(others) > 0 && !nsselector.OpenEnded(written):
		c.Warn(v1alpha1.WarningNamespaceSelector, fmt.Sprintf("a pod affinity has both a namespaceSelector and the namespaces %v, and only the selector is sent; use one of the two", others))
		fallthrough
	case selects:
		if nsselector.SelectsSystem(written) && !slices.Contains(names, any(metav1.NamespaceSystem)) {
			names = append(names, metav1.NamespaceSystem)
		}
		term[namespaceSelector] = c.selectCopies(written, original, to)
	case len(others) > 0:
		term[namespaceSelector] = c.selectCopies(nsselector.Named(others...), original, to)
	}
	if delete(term, "namespaces"); len(names) > 0 {
		term["namespaces"] = names
	}
}
