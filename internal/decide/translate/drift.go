package translate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/internal/decide/fieldset"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Drift says which field of ours someone has changed or removed on the existing copy, and who, or returns "".
// Whoever does so takes the field out of our managedFields. An admission
// webhook that rewrites our own request does not, so it is never fought.
func (c *Copy) Drift(existing *Object) string {
	o := c.object
	if c.mayYield(existing) {
		o = c.yieldedTo(existing)
	}
	want := maps.Clone(c.kind.trackedOf(o).Object)
	delete(want, "apiVersion")
	delete(want, "kind")
	metadata := maps.Clone(nested.At[fields](want, "metadata"))
	delete(metadata, "name")
	delete(metadata, "namespace")
	if len(c.owners) > 0 {
		metadata["ownerReferences"] = c.ownerItems()
	}
	want["metadata"] = metadata
	if c.kind.RunOnce {
		// Its template cannot be put back, and is kept as the target has it.
		spec := maps.Clone(nested.At[fields](want, "spec"))
		delete(spec, "template")
		want["spec"] = spec
	}
	set := ourFields(existing)
	if len(set) == 0 {
		return "its record of Holdfast's fields was removed"
	}
	path, lacks := set.Lacks(want)
	if !lacks {
		return ""
	}
	for _, entry := range otherEntries(existing) {
		if fieldsOf(entry).Has(path) {
			return path.String() + " was changed by " + nested.At[string](entry, "manager")
		}
	}
	return path.String() + " was removed" + BySuspects(existing)
}

// BySuspects returns words to follow "was changed" that name a copy's other managers. A cluster does not record who removes a field.
func BySuspects(existing *Object) string {
	var names []string
	for _, entry := range otherEntries(existing) {
		names = append(names, nested.At[string](entry, "manager"))
	}
	if slices.Sort(names); len(names) == 0 {
		return " by someone whom only the target's audit log names"
	}
	return ", probably by " + strings.Join(slices.Compact(names), " or ")
}

// mayYield reports whether yieldedTo can differ from the copy.
func (c *Copy) mayYield(existing *Object) bool {
	return len(c.initial) > 0 || c.kind == Services || slices.ContainsFunc(otherEntries(existing), func(e fields) bool { return e["fieldsV1"] != nil })
}

// yieldedTo returns the copy without what is the target's to say on the existing one: empty placeholders that
// it has filled, initial fields that have not changed on the hub, and the node ports that it chose.
func (c *Copy) yieldedTo(existing *Object) *Object {
	o := c.object.DeepCopy()
	for _, entry := range otherEntries(existing) {
		fieldsOf(entry).Remove(o.Object, func(value any) bool {
			// An empty object of a built-in kind says something, as a selector of everything does.
			return value == "" || (c.kind.Definition != "" && fieldset.Empty(value))
		})
	}
	c.yieldInitial(o, existing)
	if c.kind == Services {
		c.settlePorts(o, existing)
	}
	return o
}

// OwnsReplicas reports whether the copy's replicas are as Holdfast last set them.
func OwnsReplicas(existing *Object) bool { return ourFields(existing).At("spec", "replicas") != nil }

// FieldsDigest identifies the set of fields that we own on a copy.
func FieldsDigest(existing *Object) string { return digest(ourFields(existing)) }

func ourFields(existing *Object) fieldset.Set { return fieldsOf(ourEntry(existing)) }

func fieldsOf(entry fields) fieldset.Set { return nested.At[fields](entry, "fieldsV1") }

func ourEntry(existing *Object) fields { return entryOf(existing, FieldManager, "Apply") }

// entryOf returns a manager's entry in managedFields for one operation on the object itself, or nil.
func entryOf(existing *Object, manager, operation string) fields {
	for _, entry := range nested.Items(existing.Object, "metadata", "managedFields") {
		if entry["manager"] == manager && entry["operation"] == operation && cmp.Or(entry["subresource"], "") == "" {
			return entry
		}
	}
	return nil
}

// otherEntries returns the entries in managedFields that are not Holdfast's.
func otherEntries(existing *Object) []fields {
	return slices.DeleteFunc(nested.Items(existing.Object, "metadata", "managedFields"), func(entry fields) bool {
		return entry["manager"] == FieldManager || entry["manager"] == RepeatsManager
	})
}
