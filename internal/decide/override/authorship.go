package override

import (
	"maps"
	"reflect"
	"slices"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// Translation drops a storage class, an ingress class or IP families that the hub filled in, and insists on a node port
// only if a user chose it. It tells these apart by managedFields, so those have to show what a rule sets as a user's choice.

// specFields returns the fields of the spec that a patch gives a value.
func (r *rule) specFields() []string {
	names := slices.Collect(maps.Keys(nested.At[fields](r.merge, "spec")))
	for _, op := range r.operations {
		if path := steps(op.Path); len(path) == 2 && path[0] == "spec" && op.Op != "test" {
			names = append(names, path[1])
		}
	}
	return names
}

// unauthored returns those of a view's spec fields that no user has written in the original. A rule that sets one
// to the hub's default so still counts as a change.
func unauthored(original *translate.Object, names []string, view fields) []string {
	entries := nested.Items(original.Object, "metadata", "managedFields")
	return slices.DeleteFunc(names, func(name string) bool {
		return len(entries) == 0 || nested.At[any](view, "spec", name) == nil ||
			slices.ContainsFunc(entries, func(entry fields) bool { return nested.At[fields](entry, "fieldsV1", "f:spec", "f:"+name) != nil })
	})
}

// recordAuthorship adds to content's managedFields the claimed fields of its spec, and the fields and node ports that differ from
// the original's. Without managedFields, all is taken to be a user's anyway.
func recordAuthorship(original, content *translate.Object, claimed []string) {
	metadata, spec := nested.At[fields](content.Object, "metadata"), nested.At[fields](content.Object, "spec")
	entries, was := nested.At[[]any](metadata, "managedFields"), nested.At[fields](original.Object, "spec")
	owned := fields{}
	for name, value := range spec {
		if slices.Contains(claimed, name) || !reflect.DeepEqual(value, was[name]) {
			owned["f:"+name] = fields{}
		}
	}
	if len(entries) == 0 || len(owned) == 0 {
		return
	}
	for _, port := range nested.Items(spec, "ports") {
		hubs := func(other fields) bool { return reflect.DeepEqual(other["nodePort"], port["nodePort"]) }
		if ports := nested.At[fields](owned, "f:ports"); ports != nil && port["nodePort"] != nil && !slices.ContainsFunc(nested.Items(was, "ports"), hubs) {
			ports["k:"+string(nested.Encode(fields{"port": port["port"], "protocol": port["protocol"]}))] = fields{"f:nodePort": fields{}}
		}
	}
	metadata["managedFields"] = append(entries, fields{"manager": "override", "operation": "Update", "fieldsType": "FieldsV1", "fieldsV1": fields{"f:spec": owned}})
}
