package apischema

import (
	"iter"
	"maps"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

type (
	// node is the schema of one value.
	node = structuralschema.Structural
	// checks are the bounds, enum and the like of a node or a clause.
	checks = structuralschema.ValueValidation
	// clause is a branch of allOf, anyOf, oneOf or not.
	clause = structuralschema.NestedValueValidation
)

const (
	typeObject  = "object"
	typeArray   = "array"
	typeString  = "string"
	typeInteger = "integer"
	typeNumber  = "number"
	typeBoolean = "boolean"

	listSet = "set"
	listMap = "map"
)

// types is a set of the JSON types that a value may have.
type types uint8

const (
	objects types = 1 << iota
	arrays
	texts
	integers
	fractions
	booleans

	allTypes = objects | arrays | texts | integers | fractions | booleans
)

var typesByName = map[string]types{
	"": allTypes, typeObject: objects, typeArray: arrays, typeString: texts,
	typeInteger: integers, typeNumber: integers | fractions, typeBoolean: booleans,
}

func typesOf(n *node) types {
	if n.XIntOrString {
		return integers | texts
	}
	return typesByName[n.Type]
}

func mayBe(n *node, some types) bool { return typesOf(n)&some != 0 }

func typeName(n *node) string {
	switch {
	case n.XIntOrString:
		return "integer or string"
	case n.Type == "":
		return "any"
	}
	return n.Type
}

var (
	// anything is the value of a preserved unknown field.
	anything = &node{
		Generic:         structuralschema.Generic{Nullable: true},
		Extensions:      structuralschema.Extensions{XPreserveUnknownFields: true},
		ValueValidation: &checks{},
	}
	// hollow is the value under "additionalProperties: true". It may have any
	// type, but the API server prunes every field of an object there.
	hollow = &node{Generic: structuralschema.Generic{Nullable: true}, ValueValidation: &checks{}}
)

// fieldOf returns the schema of an object's field, or nil if n has no such field.
func fieldOf(n *node, name string) *node {
	if child, found := n.Properties[name]; found {
		return &child
	}
	return othersOf(n)
}

// othersOf returns the schema of the fields that n does not name, or nil.
func othersOf(n *node) *node {
	switch more := n.AdditionalProperties; {
	case more != nil && more.Structural != nil:
		return more.Structural
	case more != nil && more.Bool:
		return hollow
	case more == nil && n.XPreserveUnknownFields:
		return anything
	}
	return nil
}

func itemsOf(n *node) *node {
	switch {
	case n.Items != nil:
		return n.Items
	case n.XPreserveUnknownFields:
		return anything
	}
	return hollow
}

// pair is the same field in two schemas: from is the one that values are valid under, usually the
// export's, and to is the one that must accept them. to is nil if only from has the field.
type pair struct {
	from, to *node
	at       *field.Path
}

// trivial reports whether to takes and keeps every value of from. It is what
// ends a walk, since anything and hollow contain themselves.
func (p pair) trivial() bool { return p.to == anything || p.from == p.to }

func (p pair) field(name string) pair {
	return pair{fieldOf(p.from, name), fieldOf(p.to, name), p.at.Child(name)}
}

func (p pair) items() pair { return pair{itemsOf(p.from), itemsOf(p.to), p.at.Key("*")} }

// children yields the fields and items that a value of from can have, in a fixed order.
func (p pair) children() iter.Seq[pair] {
	return func(yield func(pair) bool) {
		if mayBe(p.from, objects) {
			names := slices.Collect(maps.Keys(p.from.Properties))
			others := othersOf(p.from)
			if others != nil {
				names = slices.AppendSeq(names, maps.Keys(p.to.Properties))
			}
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				if !yield(p.field(name)) {
					return
				}
			}
			if others != nil && !yield(pair{others, othersOf(p.to), p.at.Child("*")}) {
				return
			}
		}
		if mayBe(p.from, arrays) {
			yield(p.items())
		}
	}
}

func (p pair) path() string {
	if p.at == nil {
		return "(root)"
	}
	return shorten(p.at.String())
}

// parse reads a schema for comparison. What the API server takes for granted is
// written out, so that schemas that mean the same look the same.
func parse(raw []byte) (*node, error) {
	root, err := structural(raw)
	if err != nil {
		return nil, err
	}
	root.XEmbeddedResource = true
	root.ValueValidation.Required = append(root.ValueValidation.Required, "metadata")
	spellOut(root)
	return root, nil
}

// spellOut adds to a schema what the API server implies, such as the metadata of an embedded resource.
func spellOut(n *node) {
	if n.XEmbeddedResource {
		addField(n, "apiVersion", typed(typeString))
		addField(n, "kind", typed(typeString))
		addField(n, "metadata", typed(typeObject))
		n.Properties["metadata"] = objectMeta(n.Properties["metadata"])
		n.ValueValidation.Required = append(n.ValueValidation.Required, "apiVersion", "kind")
	}
	if n.XIntOrString {
		dropTypeClauses(n.ValueValidation)
	}
	slices.Sort(n.ValueValidation.Required)
	for name, child := range n.Properties {
		spellOut(&child)
		n.Properties[name] = child
	}
	if n.Items != nil {
		// A list that preserves unknown fields does so in its items.
		n.Items.XPreserveUnknownFields = n.Items.XPreserveUnknownFields || n.XPreserveUnknownFields
		spellOut(n.Items)
	}
	if more := n.AdditionalProperties; more != nil && more.Structural != nil {
		spellOut(more.Structural)
	}
}

// objectMeta completes a resource's metadata, which is never pruned by its
// schema, with the fields that schemas tend to repeat.
func objectMeta(metadata node) node {
	text := typed(typeString)
	textMap, textList := typed(typeObject), typed(typeArray)
	textMap.AdditionalProperties = &structuralschema.StructuralOrBool{Structural: &text, Bool: true}
	textList.Items = &text
	for name, child := range map[string]node{
		"name": text, "generateName": text, "namespace": text, "labels": textMap, "annotations": textMap, "finalizers": textList,
	} {
		addField(&metadata, name, child)
		if declared := metadata.Properties[name]; declared.AdditionalProperties == nil {
			declared.AdditionalProperties = child.AdditionalProperties
			metadata.Properties[name] = declared
		}
	}
	metadata.XPreserveUnknownFields = true
	return metadata
}

func typed(name string) node {
	return node{Generic: structuralschema.Generic{Type: name}, ValueValidation: &checks{}}
}

func addField(n *node, name string, child node) {
	if n.Properties == nil {
		n.Properties = map[string]node{}
	}
	if _, found := n.Properties[name]; !found {
		n.Properties[name] = child
	}
}

// dropTypeClauses removes the anyOf that only repeats x-kubernetes-int-or-string.
// No other clause of a structural schema may have a type.
func dropTypeClauses(c *checks) {
	if len(c.AnyOf) == 2 && c.AnyOf[0].ForbiddenGenerics.Type == typeInteger && c.AnyOf[1].ForbiddenGenerics.Type == typeString {
		c.AnyOf = nil
	}
	if len(c.AllOf) > 0 {
		dropTypeClauses(&c.AllOf[0].ValueValidation)
	}
}

func hasDefault(n *node) bool { return n.Default.Object != nil }

// alwaysHas reports whether every stored object of n has the field.
func alwaysHas(n *node, name string) bool {
	_, required := slices.BinarySearch(n.ValueValidation.Required, name)
	return required || n.Properties[name].Default.Object != nil
}
