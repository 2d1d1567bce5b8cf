package inventory

import (
	"slices"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// HubNamespace returns the hub namespace that a target's namespace stands for, if Holdfast made it.
func (i *Inventory) HubNamespace(targetNamespace string) (string, bool) {
	if ns := i.Namespaces.Get("", targetNamespace); ns != nil {
		return i.target.Owner.Locate(ns)
	}
	return "", false
}

// Locate returns the target's namespace for a hub namespace, or nil.
func (i *Inventory) Locate(namespace string) *translate.Object {
	for _, name := range []string{namespace, translate.Locator{Owner: i.target.Owner, Namespace: namespace}.HashedName()} {
		if found, ours := i.HubNamespace(name); ours && found == namespace {
			return i.Namespaces.Get("", name)
		}
	}
	return nil
}

// Located returns, in order, the hub namespaces that have a namespace on the target.
func (i *Inventory) Located() []string {
	var names []string
	for _, ns := range i.Namespaces.List("") {
		if namespace, ours := i.target.Owner.Locate(ns); ours {
			names = append(names, namespace)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsState reports whether a claim on the target counts as state: it was born there, or is a stateful copy.
func (i *Inventory) IsState(claim *translate.Object) bool {
	origin, isCopy := i.target.Owner.OriginOf(claim)
	if !isCopy {
		return !translate.IsEphemeral(claim)
	}
	return origin.Stateful
}

// Autoscaled reports whether an autoscaler on the target names a copy.
func (i *Inventory) Autoscaled(kind *translate.Kind, targetNamespace, name string) bool {
	return kind.Scalable() && slices.ContainsFunc(i.Autoscalers.List(targetNamespace), func(autoscaler *translate.Object) bool {
		scaledKind, scaledName := translate.ScaleTarget(autoscaler)
		return scaledKind == kind.Name && scaledName == name
	})
}
