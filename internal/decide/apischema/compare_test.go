package apischema_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
)

const (
	yes   = apischema.Compatible
	no    = apischema.Incompatible
	maybe = apischema.Undecided
)

func TestCompareSchemas(t *testing.T) {
	text := func(more string) string { return "{type: string, " + more + "}" }
	integer := func(more string) string { return "{type: integer, " + more + "}" }
	number := func(more string) string { return "{type: number, " + more + "}" }
	list := func(more string) string { return "{type: array, items: {type: string}, " + more + "}" }
	ab := func(a, more string) string {
		return "{type: object, properties: {a: " + text(a) + ", b: {type: string}}, " + more + "}"
	}
	abc := func(more string) string {
		return "{type: object, properties: {a: {type: string}, b: {type: string}, c: {type: string, default: c}}, " + more + "}"
	}
	keyed := func(more string) string {
		return "{type: array, items: " + ab("", "required: [a, b]") + ", " + more + "}"
	}
	const (
		intOrString = "{x-int-or-string: true}"
		open        = "{type: object, PRESERVE}"
		embedded    = "{type: object, PRESERVE, x-embedded-resource: true}"
		textMap     = "{type: object, additionalProperties: {type: string}}"
		either      = "oneOf: [{required: [a]}, {required: [b]}]"
		rule        = "x-validations: [{rule: 'has(self.a) != has(self.b)'}]"
	)

	// back is the verdict with the two sides swapped.
	for _, c := range []struct {
		name, export, target string
		want, back           apischema.Verdict
		message              string
	}{
		{"descriptions", text("description: a"), text("description: b"), yes, yes, ""},
		{"a missing field", large, small, no, yes, "spec.tier: the target does not have"},
		{"a field in a list", "{type: array, items: " + large + "}", "{type: array, items: " + small + "}", no, yes, "spec[*].tier: "},
		{"a field in a map", "{type: object, additionalProperties: " + large + "}", "{type: object, additionalProperties: " + small + "}", no, yes, "spec.*.tier: "},
		{"a map for fields", textMap, ab("", ""), no, yes, "spec.*: "},
		{"any values", "{type: object, additionalProperties: true}", textMap, no, yes, "spec.*: has type string"},
		{"objects under any values", "{type: object, additionalProperties: " + small + "}", "{type: object, additionalProperties: true}", no, no, "spec.*.size: "},
		{"no values", textMap, "{type: object, additionalProperties: false}", no, yes, "spec.*: "},
		{"another type", text(""), integer(""), no, no, "spec: has type integer on the target, and string"},
		{"integer within number", number(""), integer(""), no, yes, "has type integer"},
		{"int-or-string", intOrString, text(""), no, yes, "integer or string in the export"},
		{"int-or-string spelled out", intOrString, "{x-int-or-string: true, anyOf: [{type: integer}, {type: string}]}", yes, yes, ""},
		{"null", text("nullable: true"), text(""), no, yes, "may be null"},
		{"preserved fields", open, "{type: object}", no, yes, "spec.*: "},
		{"a type for a preserved field", open, ab("", "PRESERVE"), no, yes, "spec.a: has type string"},
		{"any type", "{PRESERVE}", open, no, yes, "has type object"},
		{"fields preserved by their list", "{type: array, PRESERVE, items: " + small + "}", "{type: array, items: " + small + "}", no, yes, "spec[*].*: "},
		{"an embedded resource", "{type: object}", embedded, no, no, "spec: must be an embedded resource"},
		{"an embedded resource as plain fields", embedded, open, yes, no, ""},

		{"newly required", small, strict, no, yes, "spec.size: the target requires"},
		{"required and defaulted there", ab("", ""), ab("default: z", "required: [a]"), yes, yes, ""},
		{"required and defaulted here", ab("default: z", ""), ab("", "required: [a]"), yes, yes, ""},
		{"other defaults", ab("default: z", ""), ab("default: w", ""), yes, yes, ""},

		{"a new enum", text(""), text("enum: [a]"), no, yes, "enum"},
		{"a shorter enum", text("enum: [a, b]"), text("enum: [a]"), no, yes, `does not have "b"`},
		{"both booleans", "{type: boolean}", "{type: boolean, enum: [false, true]}", yes, yes, ""},
		{"a short range", integer("minimum: 0, maximum: 1"), integer("enum: [0, 1]"), yes, yes, ""},
		{"an enum within bounds", integer("enum: [2, 4]"), integer("minimum: 2, maximum: 4, multipleOf: 2"), yes, no, ""},
		{"an enum within a pattern", text("enum: [a, bb]"), text("pattern: '^[ab]+$', maxLength: 2"), yes, maybe, ""},
		{"an enum outside a pattern", text("enum: [a, c]"), text("pattern: '^[ab]+$'"), no, maybe, `allows "c"`},

		{"minimum", integer("minimum: 0"), integer("minimum: 1"), no, yes, "value of at least 1"},
		{"maximum", number(""), number("maximum: 1.5"), no, yes, "value of at most"},
		{"exclusive for integers", integer("minimum: 1"), integer("minimum: 0, exclusiveMinimum: true"), yes, yes, ""},
		{"exclusive for numbers", number("minimum: 0"), number("minimum: 0, exclusiveMinimum: true"), no, yes, "above 0"},
		{"exclusive for fractions", number("maximum: 2, exclusiveMaximum: true"), number("maximum: 1.5"), no, yes, "at most 1.5"},
		{"multipleOf", integer("multipleOf: 2"), integer("multipleOf: 4"), no, yes, "multiple of 4"},
		{"multipleOf a fraction", number("multipleOf: 0.2"), number("multipleOf: 0.1"), maybe, maybe, "rounding"},
		{"int32", integer("format: int64"), integer("format: int32"), no, yes, "at least -2147483648"},
		{"int32 within bounds", integer("minimum: 0, maximum: 9"), integer("format: int32"), yes, no, ""},
		{"float", number(""), number("format: float"), no, yes, "at least"},
		{"minLength", text(""), text("minLength: 1"), no, yes, "length of at least 1"},
		{"maxLength", text("maxLength: 5"), text("maxLength: 4"), no, yes, "length of at most 4"},
		{"maxLength after a pattern", text("pattern: '^a$'"), text("maxLength: 4"), maybe, no, "unless its pattern"},
		{"minItems", list(""), list("minItems: 1"), no, yes, "number of items of at least 1"},
		{"maxItems", list("maxItems: 3"), list("maxItems: 2"), no, yes, "number of items of at most 2"},
		{"minProperties", ab("", ""), ab("", "minProperties: 1"), no, yes, "number of fields of at least 1"},
		{"maxProperties of all fields", ab("", ""), ab("", "maxProperties: 2"), yes, yes, ""},
		{"maxProperties and a default", ab("", "maxProperties: 2"), abc("maxProperties: 2"), no, no, "number of fields of at most 2"},

		{"a new pattern", text(""), text("pattern: '^a'"), no, yes, `allows "!"`},
		{"another pattern", text("pattern: '^a'"), text("pattern: '^[a]'"), maybe, maybe, `pattern "^[a]"`},
		{"a new format", text(""), text("format: date"), no, yes, `format "date"`},
		{"another format", text("format: uuid4"), text("format: uuid"), maybe, maybe, `format "uuid"`},
		{"a format's other name", text("format: datetime"), text("format: date-time"), yes, yes, ""},
		{"a format that checks nothing", text(""), text("format: colour"), yes, yes, ""},

		{"a set", list(""), list("x-list-type: set"), no, yes, "type is set on the target, and atomic"},
		{"a set of one", list("maxItems: 1"), list("maxItems: 1, x-list-type: set"), yes, yes, ""},
		{"a map list", keyed(""), keyed("x-list-type: map, x-list-map-keys: [a]"), no, yes, "type is map"},
		{"fewer keys", keyed("x-list-type: map, x-list-map-keys: [b, a]"), keyed("x-list-type: map, x-list-map-keys: [a]"), no, yes, `keys are ["a"]`},
		{"a set and a default", "{type: array, x-list-type: set, items: " + ab("", "x-map-type: atomic") + "}",
			"{type: array, x-list-type: set, items: " + ab("default: z", "x-map-type: atomic") + "}", maybe, yes, "still differ"},

		{"allOf", text(""), text("allOf: [{maxLength: 3}]"), maybe, yes, "allOf"},
		{"allOf in other words", text("maxLength: 3"), text("allOf: [{maxLength: 3}]"), yes, maybe, ""},
		{"anyOf", ab("", "anyOf: [{required: [a]}, {required: [b]}]"), ab("", "anyOf: [{required: [a]}]"), maybe, yes, "anyOf"},
		{"anyOf that is implied", ab("", "required: [a]"), ab("", "anyOf: [{required: [a]}, {required: [b]}]"), yes, maybe, ""},
		{"oneOf", ab("", ""), ab("", either), maybe, yes, "oneOf"},
		{"oneOf in another order", ab("", either), ab("", "oneOf: [{required: [b]}, {required: [a]}]"), yes, yes, ""},
		{"oneOf and its field's default", ab("", either), ab("default: z", either), maybe, yes, "defaults"},
		{"oneOf and another default", ab("", either), abc(either), yes, no, ""},
		{"not", text(""), text("not: {enum: [a]}"), maybe, yes, "not"},

		{"a new rule", ab("", ""), ab("", rule), maybe, yes, `rule "has(self.a) != has(self.b)"`},
		{"a rule's message", text("x-validations: [{rule: self != 'a', message: a}]"), text("x-validations: [{rule: self != 'a'}]"), yes, yes, ""},
		{"a rule that also runs on create", text("x-validations: [{rule: oldSelf == oldSelf}]"), text("x-validations: [{rule: oldSelf == oldSelf, optionalOldSelf: true}]"), maybe, maybe, "rule"},
		{"a rule and its field's default", ab("", rule), ab("default: z", rule), maybe, yes, "defaults"},
		{"a rule and a new field's default", ab("", rule), abc(rule), yes, no, ""},
		{"a rule on another type", integer("x-validations: [{rule: type(self) == int}]"), number("x-validations: [{rule: type(self) == int}]"), maybe, no, "types"},
		{"the graver finding", ab("", ""), ab("pattern: '.*'", "required: [b]"), no, yes, "spec.b: "},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			export, target := specOf(t, "v1", c.export), specOf(t, "v1", c.target)
			got := apischema.Compare(export, target)
			g.Expect(got).To(And(HaveField("Verdict", c.want), HaveField("Version", "v1"), HaveField("Message", ContainSubstring(c.message))))
			if c.want == yes {
				g.Expect(got.Message).To(BeEmpty())
			}
			g.Expect(apischema.Compare(target, export)).To(HaveField("Verdict", c.back), "swapped")
		})
	}
}

func TestCompareVersions(t *testing.T) {
	for name, c := range map[string]struct {
		export, target   []string
		version, message string
	}{
		"the export's storage version":  {[]string{"v1", small, "v2", small}, []string{"v2", small, "v1", small}, "v1", ""},
		"the most mature other one":     {[]string{"v1", small, "v2", small, "v3beta1", small}, []string{"v3beta1", small, "v2", small}, "v2", ""},
		"one that fits":                 {[]string{"v1", small, "v2", small}, []string{"v1", strict, "v2", small}, "v2", ""},
		"none in common":                {[]string{"v1", small}, []string{"v2", small}, "", "the target serves v2, and the export has v1"},
		"one that the hub cannot serve": {[]string{"v1", small, "v2", renamed}, []string{"v2", renamed}, "", "cannot convert that to v2"},
	} {
		t.Run(name, func(t *testing.T) {
			want := map[bool]apischema.Verdict{true: yes, false: no}[c.message == ""]
			NewWithT(t).Expect(apischema.Compare(specOf(t, c.export...), specOf(t, c.target...))).
				To(And(HaveField("Verdict", want), HaveField("Version", c.version), HaveField("Message", ContainSubstring(c.message))))
		})
	}
}

func TestCompareResources(t *testing.T) {
	withMetadata := func(schema string) func(*crd) {
		return func(c *crd) {
			c.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["metadata"] = fromYAML[props](t, schema)
		}
	}
	for message, change := range map[string]func(*crd){
		`scope: is "Cluster" on the target`: func(c *crd) { c.Spec.Scope = apiextensionsv1.ClusterScoped },
		`kind: is "Gadget" on the target`:   func(c *crd) { c.Spec.Names.Kind = "Gadget" },
		"spec: the target requires": func(c *crd) {
			c.Spec.Versions[0].Schema.OpenAPIV3Schema.Required = []string{"metadata", "kind", "spec"}
		},
		"metadata.name: the target needs": withMetadata("{type: object, properties: {name: {type: string, maxLength: 9}}}"),
		"":                                withMetadata("{type: object, properties: {name: {type: string}}}"),
	} {
		t.Run(cmp.Or(message, "compatible"), func(t *testing.T) {
			target := widgetsOf(t, "v1", small)
			change(target)
			got := apischema.Compare(specOf(t, "v1", small), imported(t, target))
			if !strings.HasPrefix(got.Message, message) || (got.Verdict == yes) != (message == "") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestCompareIsBounded(t *testing.T) {
	wide := func(n int, child props) props {
		schema := props{Type: "object", Properties: map[string]props{}}
		for i := range n {
			schema.Properties[fmt.Sprint("f", i)] = child
		}
		return schema
	}
	mapOf := func(values props) props {
		return props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &values}}
	}
	open := fromYAML[props](t, "{type: object, PRESERVE}")
	manyOpen := wide(5000, open)
	manyOpen.XPreserveUnknownFields = open.XPreserveUnknownFields
	for name, c := range map[string]struct {
		export, target props
		want           apischema.Verdict
	}{
		"the widest schema":    {wide(35000, props{Type: "integer"}), wide(35000, props{Type: "number"}), yes},
		"a map for each field": {wide(5000, mapOf(open)), mapOf(manyOpen), maybe},
		"a costly pattern": {
			fromYAML[props](t, "{type: string, enum: ["+strings.Repeat("a", 500000)+"]}"),
			props{Type: "string", Pattern: strings.Repeat("a{1,1000}", 100) + "b"}, maybe,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			export, target := imported(t, widgets(version("v1", c.export))), imported(t, widgets(version("v1", c.target)))
			start := time.Now()
			g.Expect(apischema.Compare(export, target)).To(HaveField("Verdict", c.want))
			g.Expect(time.Since(start)).To(BeNumerically("<", patience))
		})
	}
}
