package apischema_test

import (
	"encoding/json"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"
)

// The pools are small, so that values often sit right on a bound.
var (
	fieldNames = []string{"a", "b", "c"}
	scalars    = map[string][]any{
		"string":  {"", "a", "b", "ab", "aaa", "2040-01-01", "1.2.3.4"},
		"integer": {int64(-2), int64(-1), int64(0), int64(1), int64(2), int64(3), int64(4), int64(1) << 40},
		"number":  {int64(-1), int64(0), int64(1), int64(2), int64(4), -0.5, 0.5, 1.25, 1.5, 2.5, 1e39},
		"boolean": {true, false},
	}
	scalarTypes = slices.Sorted(maps.Keys(scalars))
)

type generator struct{ *rapid.T }

// pick is uniform, where rapid's own choice favours the first options.
func pick[T any](g generator, options ...T) T {
	return options[(rapid.Uint64().Draw(g.T, "")*0x9e3779b97f4a7c15>>32)%uint64(len(options))]
}

func (g generator) oneIn(n int) bool { return pick(g, append(make([]bool, n-1), true)...) }

func (g generator) count() *int64 {
	return pick(g, nil, new(int64(0)), new(int64(1)), new(int64(2)), new(int64(3)))
}

func (g generator) json(s *props) apiextensionsv1.JSON {
	raw, err := json.Marshal(g.value(s))
	if err != nil {
		g.Fatal(err)
	}
	return apiextensionsv1.JSON{Raw: raw}
}

// skeleton returns a schema with types and no checks.
func (g generator) skeleton(depth int) props {
	kinds := []string{"string", "integer", "number", "boolean", "int-or-string", "any"}
	if depth > 0 {
		kinds = append(kinds, "object", "object", "object", "object", "object", "map", "array", "array", "array")
	}
	s := props{Type: pick(g, kinds...)}
	switch s.Type {
	case "int-or-string":
		s = props{XIntOrString: true}
	case "any":
		s = props{XPreserveUnknownFields: new(true)}
	case "object":
		s.Properties = map[string]props{"a": g.skeleton(depth - 1), pick(g, fieldNames...): g.skeleton(depth - 1)}
	case "map":
		s = props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(g.skeleton(depth - 1))}}
	case "array":
		s.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(g.skeleton(depth - 1))}
	}
	return s
}

// mutate tweaks one node at or under s.
func (g generator) mutate(s *props) {
	switch {
	case g.oneIn(3):
	case len(s.Properties) > 0:
		name := pick(g, slices.Sorted(maps.Keys(s.Properties))...)
		child := s.Properties[name]
		g.mutate(&child)
		s.Properties[name] = child
		return
	case s.Items != nil:
		g.mutate(s.Items.Schema)
		return
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		g.mutate(s.AdditionalProperties.Schema)
		return
	}
	g.tweak(s)
}

// tweak sets, changes or clears one keyword.
func (g generator) tweak(s *props) {
	options := []func(){
		func() { s.Nullable = !s.Nullable },
		func() { s.Default = pick(g, nil, new(g.json(s))) },
		func() { s.Enum = pick(g, nil, append(s.Enum, g.json(&props{Type: s.Type}), g.json(s))) },
		func() { g.tweakClauses(s) },
		func() { *s = pick(g, g.skeleton(0), props{XPreserveUnknownFields: new(true), Nullable: true}) },
	}
	options = append(options, g.bounds(s, s)...)
	switch s.Type {
	case "string":
		options = append(options, func() { s.Format = pick(g, "", "date", "ipv4", "colour") }, func() { s.Type, s.XIntOrString = "", true })
	case "integer":
		options = append(options, func() { s.Format = pick(g, "", "int32", "int64") }, func() { s.Type = "number" })
	case "number":
		options = append(options, func() { s.Format = pick(g, "", "float", "double") })
	case "array":
		options = append(options, func() { g.tweakList(s) }, func() { g.tweakList(s) }, func() { s.XPreserveUnknownFields = pick(g, nil, new(true)) })
	case "object":
		options = append(options, g.objectTweaks(s)...)
	}
	pick(g, options...)()
}

// bounds returns the tweaks of s that a clause may have too, for the type of owner.
func (g generator) bounds(s, owner *props) (options []func()) {
	if owner.Type == "string" || owner.Type == "" {
		options = append(options,
			func() { s.MinLength = g.count() }, func() { s.MaxLength = g.count() },
			func() { s.Pattern = pick(g, "", "^a", "b$", ".*", "^[ab]*$") })
	}
	if owner.Type == "integer" || owner.Type == "number" || owner.Type == "" {
		bound := func() *float64 {
			if owner.Type == "number" && g.oneIn(2) {
				return new(pick(g, -0.5, 0.5, 1.25, 1.5))
			}
			return pick(g, nil, new(-1.0), new(0.0), new(1.0), new(2.0), new(3.0))
		}
		options = append(options,
			func() { s.Minimum, s.ExclusiveMinimum = bound(), g.oneIn(2) }, func() { s.Maximum, s.ExclusiveMaximum = bound(), g.oneIn(2) },
			func() { s.MultipleOf = pick(g, nil, new(1.0), new(2.0), new(4.0)) })
	}
	switch owner.Type {
	case "array":
		options = append(options, func() { s.MinItems = g.count() }, func() { s.MaxItems = g.count() })
	case "object":
		options = append(options,
			func() { s.MinProperties = g.count() }, func() { s.MaxProperties = g.count() },
			func() { s.Required = pick(g, nil, []string{"a"}, []string{"b"}, []string{"b", "a"}) })
	}
	return options
}

func (g generator) objectTweaks(s *props) []func() {
	set := func(name string, child props) {
		if s.AdditionalProperties = nil; s.Properties == nil {
			s.Properties = map[string]props{}
		}
		s.Properties[name] = child
	}
	fill := func() {
		name := pick(g, fieldNames...)
		child, found := s.Properties[name]
		if !found {
			child = props{Type: pick(g, scalarTypes...)}
		}
		child.Default = new(g.json(&child))
		set(name, child)
	}
	return []func(){
		fill, fill,
		func() { set(pick(g, fieldNames...), g.skeleton(0)) },
		func() { delete(s.Properties, pick(g, fieldNames...)) },
		func() { s.XPreserveUnknownFields = pick(g, nil, new(true)) },
		func() { s.XEmbeddedResource = !s.XEmbeddedResource },
		func() {
			s.Properties, s.AdditionalProperties = nil, &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: pick(g, nil, new(g.skeleton(0)))}
		},
		func() {
			s.XValidations = pick(g, nil, apiextensionsv1.ValidationRules{{Rule: "!has(self.a)"}}, apiextensionsv1.ValidationRules{{Rule: "has(self.a) != has(self.b)"}})
		},
	}
}

func (g generator) tweakList(s *props) {
	item := s.Items.Schema
	s.XListType, s.XListMapKeys = pick(g, nil, new("set"), new("map")), nil
	switch {
	case s.XListType == nil:
	case item.Type != "object":
		s.XListType = new("set")
	case *s.XListType == "set":
		item.XMapType = new("atomic")
	default:
		s.XListMapKeys = pick(g, []string{"a"}, []string{"b"}, []string{"a", "b"})
		item.Required = append(item.Required, s.XListMapKeys...)
	}
}

func (g generator) tweakClauses(s *props) {
	some := func(have []props) []props {
		return pick(g, nil, append(have, g.clause(s)), []props{g.clause(s), g.clause(s)})
	}
	pick(g,
		func() { s.AllOf = some(s.AllOf) }, func() { s.AnyOf = some(s.AnyOf) }, func() { s.OneOf = some(s.OneOf) },
		func() { s.Not = pick(g, nil, new(g.clause(s))) },
	)()
}

func (g generator) clause(owner *props) (c props) {
	options := append(g.bounds(&c, owner), func() { c.Enum = []apiextensionsv1.JSON{g.json(owner), g.json(owner)} })
	if child, found := owner.Properties["a"]; found {
		options = append(options, func() { c.Properties = map[string]props{"a": g.clause(&child)} })
	}
	if owner.Items != nil {
		options = append(options, func() { c.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(g.clause(owner.Items.Schema))} })
	}
	pick(g, options...)()
	return c
}

// value returns something of the schema's shape, which its checks may refuse.
func (g generator) value(s *props) any {
	switch {
	case s.Nullable && g.oneIn(5):
		return nil
	case len(s.Enum) > 0 && !g.oneIn(5):
		var value any
		if raw := pick(g, s.Enum...).Raw; len(raw) > 0 && utiljson.Unmarshal(raw, &value) != nil {
			g.Fatalf("cannot read %s", raw)
		}
		return value
	case s.XIntOrString:
		return g.value(&props{Type: pick(g, "string", "integer")})
	case s.Type == "":
		if g.oneIn(3) {
			return pick[any](g, nil, map[string]any{"a": map[string]any{"b": "a"}}, []any{map[string]any{"c": true}}, []any{"a", "a"})
		}
		return g.value(&props{Type: pick(g, scalarTypes...)})
	case s.Type == "array":
		list := []any{}
		for range pick(g, 0, 1, 2, 2, 3) {
			item := &props{}
			if s.Items != nil {
				item = s.Items.Schema
			}
			list = append(list, g.value(item))
		}
		return list
	case s.Type == "object":
		return g.object(s)
	}
	return pick(g, scalars[s.Type]...)
}

func (g generator) object(s *props) map[string]any {
	object := map[string]any{}
	for _, name := range fieldNames {
		child, known := s.Properties[name]
		if more := s.AdditionalProperties; more != nil && more.Schema != nil {
			child, known = *more.Schema, true
		}
		if slices.Contains(s.Required, name) || known && g.oneIn(2) || !known && g.oneIn(4) {
			object[name] = g.value(&child)
		}
	}
	if s.XEmbeddedResource {
		object["apiVersion"], object["kind"], object["metadata"] = "v1", "Pod", map[string]any{"name": "a"}
	}
	return object
}
