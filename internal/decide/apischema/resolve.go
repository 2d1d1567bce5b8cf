package apischema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
)

const (
	refPrefix = "#/components/schemas/"
	// maxDefinitionBytes bounds the definitions of one kind, descriptions included.
	maxDefinitionBytes = 4 * maxBytes
	// maxHops bounds the recursion. Each level of nesting may cost three steps: the field, an allOf and a $ref.
	maxHops = 3 * maxNesting
)

// definition is the part of an OpenAPI schema that is imported.
type definition struct {
	Ref   string        `json:"$ref"`
	AllOf []*definition `json:"allOf"`

	Type        string                 `json:"type"`
	Format      string                 `json:"format"`
	Nullable    bool                   `json:"nullable"`
	Enum        []apiextensionsv1.JSON `json:"enum"`
	Required    []string               `json:"required"`
	Properties  map[string]*definition `json:"properties"`
	Additional  *definitionOrBool      `json:"additionalProperties"`
	Items       *definition            `json:"items"`
	IntOrString bool                   `json:"x-kubernetes-int-or-string"`
	Preserve    bool                   `json:"x-kubernetes-preserve-unknown-fields"`
	Embedded    bool                   `json:"x-kubernetes-embedded-resource"`
	ListType    string                 `json:"x-kubernetes-list-type"`
	ListMapKeys []string               `json:"x-kubernetes-list-map-keys"`
}

// definitionOrBool reads true as the definition of anything, and false as none.
type definitionOrBool struct{ allowed *definition }

func (d *definitionOrBool) UnmarshalJSON(raw []byte) error {
	switch string(raw) {
	case "false":
		return nil
	case "true":
		raw = []byte("{}")
	}
	return json.Unmarshal(raw, &d.allowed)
}

// weight is about what one use of the definition adds to a schema, in bytes.
func (d *definition) weight() int {
	weight := len(`{"type":""},`) + len(d.Type) + len(d.Format) + len(d.ListType)
	for _, value := range d.Enum {
		weight += len(value.Raw) + 1
	}
	for _, name := range slices.Concat(d.Required, d.ListMapKeys, slices.Collect(maps.Keys(d.Properties))) {
		weight += len(name) + len(`"",`)
	}
	return weight
}

// resolver expands the references of one kind.
type resolver struct {
	document *Document
	decoded  map[string]*definition
	// open has the definitions that are being expanded.
	open map[string]bool
	// read and written count bytes. A few references can stand for an
	// exponential schema, so the count is kept while it is built.
	read, written int
}

func newResolver(d *Document) *resolver {
	return &resolver{document: d, decoded: map[string]*definition{}, open: map[string]bool{}}
}

func (r *resolver) resolve(d *definition, hops int) (apiextensionsv1.JSONSchemaProps, error) {
	var props apiextensionsv1.JSONSchemaProps
	err := r.merge(&props, d, hops)
	return settle(props), err
}

// merge adds to props what d and the definitions that it refers to say.
func (r *resolver) merge(props *apiextensionsv1.JSONSchemaProps, d *definition, hops int) error {
	d = cmp.Or(d, &definition{})
	if hops > maxHops {
		return ErrTooDeep
	}
	// The count is too high, since a reference has a weight and adds nothing to the schema. So it may reach twice the limit.
	if r.written += d.weight(); r.written > 2*maxBytes {
		return ErrTooBig
	}
	if d.Ref != "" {
		if err := r.follow(props, strings.TrimPrefix(d.Ref, refPrefix), hops); err != nil {
			return err
		}
	}
	for _, part := range d.AllOf {
		if err := r.merge(props, part, hops+1); err != nil {
			return err
		}
	}
	props.Type, props.Format = cmp.Or(d.Type, props.Type), cmp.Or(d.Format, props.Format)
	props.Nullable = props.Nullable || d.Nullable
	props.XIntOrString = props.XIntOrString || d.IntOrString || d.Format == "int-or-string"
	props.XEmbeddedResource = props.XEmbeddedResource || d.Embedded
	props.Required = append(props.Required, d.Required...)
	if d.Enum != nil {
		props.Enum = d.Enum
	}
	if d.Preserve {
		props.XPreserveUnknownFields = ptr.To(true)
	}
	if d.ListType != "" {
		props.XListType, props.XListMapKeys = ptr.To(d.ListType), d.ListMapKeys
	}
	return r.mergeChildren(props, d, hops+1)
}

func (r *resolver) mergeChildren(props *apiextensionsv1.JSONSchemaProps, d *definition, hops int) error {
	for _, name := range slices.Sorted(maps.Keys(d.Properties)) {
		child, err := r.resolve(d.Properties[name], hops)
		if err != nil {
			return err
		}
		if props.Properties == nil {
			props.Properties = map[string]apiextensionsv1.JSONSchemaProps{}
		}
		props.Properties[name] = child
	}
	if d.Items != nil {
		child, err := r.resolve(d.Items, hops)
		if err != nil {
			return err
		}
		props.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &child}
	}
	if d.Additional != nil && d.Additional.allowed != nil {
		child, err := r.resolve(d.Additional.allowed, hops)
		if err != nil {
			return err
		}
		props.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &child}
	}
	return nil
}

func (r *resolver) follow(props *apiextensionsv1.JSONSchemaProps, name string, hops int) error {
	switch {
	case strings.HasSuffix(name, ".api.resource.Quantity"), strings.HasSuffix(name, ".util.intstr.IntOrString"):
		props.XIntOrString = true
		return nil
	case r.open[name]:
		props.XPreserveUnknownFields = ptr.To(true)
		return nil
	}
	d, err := r.lookup(name)
	if err != nil {
		return err
	}
	r.open[name] = true
	defer delete(r.open, name)
	return r.merge(props, d, hops+1)
}

func (r *resolver) lookup(name string) (*definition, error) {
	if d, found := r.decoded[name]; found {
		return d, nil
	}
	raw, found := r.document.definitions[name]
	if !found {
		return nil, fmt.Errorf("the document refers to %q, which it does not define", shorten(name))
	}
	if r.read += len(raw); r.read > maxDefinitionBytes {
		return nil, ErrTooBig
	}
	if tooDeep(raw) {
		return nil, ErrTooDeep
	}
	d := &definition{}
	if err := json.Unmarshal(raw, d); err != nil {
		return nil, fmt.Errorf("reading the definition of %q: %w", shorten(name), err)
	}
	r.decoded[name] = d
	return d, nil
}

// settle makes a merged schema one that a CRD may have. Where the document is
// vague it keeps values rather than prune them.
func settle(props apiextensionsv1.JSONSchemaProps) apiextensionsv1.JSONSchemaProps {
	if props.XIntOrString {
		return apiextensionsv1.JSONSchemaProps{XIntOrString: true, Nullable: props.Nullable}
	}
	props.Required = slices.Compact(slices.Sorted(slices.Values(props.Required)))
	if props.Type == "" && len(props.Properties) > 0 {
		props.Type = typeObject
	}
	if props.Type == typeArray && props.Items == nil {
		props.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &apiextensionsv1.JSONSchemaProps{XPreserveUnknownFields: ptr.To(true)}}
	}
	// RawExtension and FieldsV1 are objects of which nothing more is said.
	opaque := props.Type == "" || props.Type == typeObject && len(props.Properties) == 0 && props.AdditionalProperties == nil
	if mixed := len(props.Properties) > 0 && props.AdditionalProperties != nil; opaque || mixed {
		props.XPreserveUnknownFields, props.AdditionalProperties = ptr.To(true), nil
	}
	if !listTypeHolds(props) {
		props.XListType, props.XListMapKeys = nil, nil
	}
	return props
}

// listTypeHolds reports whether a CRD may have this list type. A CRD's list keys must be required or have a
// default, and defaults are not imported, so a list with a key that the server defaults loses its type.
func listTypeHolds(list apiextensionsv1.JSONSchemaProps) bool {
	if list.Type != typeArray || list.Items.Schema.Nullable {
		return false
	}
	item := list.Items.Schema
	switch ptr.Deref(list.XListType, "") {
	case listSet:
		return isScalar(item.Type)
	case listMap:
		return len(list.XListMapKeys) > 0 && !slices.ContainsFunc(list.XListMapKeys, func(key string) bool {
			_, required := slices.BinarySearch(item.Required, key)
			return !required || !isScalar(item.Properties[key].Type)
		})
	}
	return true
}

func isScalar(typ string) bool { return typ != "" && typ != typeObject && typ != typeArray }
