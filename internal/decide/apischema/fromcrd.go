package apischema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// maxNodes is more fields than fit in maxBytes.
const maxNodes = maxBytes / 16

// FromCRD returns the spec of a CRD's served versions, without its conversion.
// Equal CRDs give equal specs.
//
// A spec of over 1 MiB of JSON loses its descriptions, titles and examples. If it
// is too big even then, the error is ErrTooBig. One that is too deep is ErrTooDeep.
func FromCRD(crd *apiextensionsv1.CustomResourceDefinition) (v1alpha1.APIResourceSchemaSpec, error) {
	spec, err := importCRD(crd)
	if err != nil {
		return v1alpha1.APIResourceSchemaSpec{}, fmt.Errorf("importing CRD %q: %w", shorten(crd.Name), err)
	}
	return spec, nil
}

func importCRD(crd *apiextensionsv1.CustomResourceDefinition) (spec v1alpha1.APIResourceSchemaSpec, err error) {
	if crd.Spec.PreserveUnknownFields {
		return spec, errors.New("it has the deprecated spec.preserveUnknownFields; use x-kubernetes-preserve-unknown-fields in its schema")
	}
	spec = v1alpha1.APIResourceSchemaSpec{Group: crd.Spec.Group, Names: v1alpha1.APIResourceNames(crd.Spec.Names), Scope: crd.Spec.Scope}
	spec.Names.ShortNames, spec.Names.Categories = cloneOrNil(spec.Names.ShortNames), cloneOrNil(spec.Names.Categories)

	served := slices.DeleteFunc(slices.Clone(crd.Spec.Versions), func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return !v.Served })
	if len(served) == 0 {
		return spec, errors.New("it serves no version")
	}
	slices.SortFunc(served, func(a, b apiextensionsv1.CustomResourceDefinitionVersion) int { return byMaturity(a.Name, b.Name) })
	if !slices.ContainsFunc(served, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage }) {
		served[0].Storage = true
	}
	nodes := 0
	for _, version := range served {
		if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			return spec, fmt.Errorf("version %s has no schema", shorten(version.Name))
		}
		if err := measure(version.Schema.OpenAPIV3Schema, 0, &nodes); err != nil {
			return spec, err
		}
	}

	if spec, err = withVersions(spec, served); !errors.Is(err, ErrTooBig) {
		return spec, err
	}
	for i := range served {
		served[i].Schema = served[i].Schema.DeepCopy()
		dropProse(served[i].Schema.OpenAPIV3Schema)
	}
	return withVersions(spec, served)
}

func withVersions(spec v1alpha1.APIResourceSchemaSpec, versions []apiextensionsv1.CustomResourceDefinitionVersion) (v1alpha1.APIResourceSchemaSpec, error) {
	spec.Versions = nil
	for _, version := range versions {
		imported, err := importVersion(version)
		if err != nil {
			return spec, err
		}
		spec.Versions = append(spec.Versions, imported)
	}
	return spec, Validate(spec)
}

func importVersion(version apiextensionsv1.CustomResourceDefinitionVersion) (v1alpha1.APIResourceVersion, error) {
	imported := v1alpha1.APIResourceVersion{
		Name: version.Name, Served: version.Served, Storage: version.Storage,
		AdditionalPrinterColumns: cloneOrNil(version.AdditionalPrinterColumns),
	}
	if sub := version.Subresources; sub != nil && (sub.Status != nil || sub.Scale != nil) {
		imported.Subresources = sub.DeepCopy()
	}
	var err error
	if version.Schema != nil {
		imported.Schema, err = encode(version.Schema.OpenAPIV3Schema)
	}
	return imported, err
}

func encode(props *apiextensionsv1.JSONSchemaProps) (runtime.RawExtension, error) {
	raw, err := json.Marshal(props)
	if err != nil {
		return runtime.RawExtension{}, fmt.Errorf("encoding the schema: %w", err)
	}
	if tooDeep(raw) {
		return runtime.RawExtension{}, ErrTooDeep
	}
	if raw, err = canonical(raw); err != nil {
		return runtime.RawExtension{}, fmt.Errorf("encoding the schema: %w", err)
	}
	return runtime.RawExtension{Raw: raw}, nil
}

// cloneOrNil gives an empty list the form that it has when read from the hub.
func cloneOrNil[T any](list []T) []T { return append([]T(nil), list...) }

func byMaturity(a, b string) int { return kubeversion.CompareKubeAwareVersionStrings(b, a) }

// measure refuses a schema before it is encoded, which is quadratic in its depth.
func measure(props *apiextensionsv1.JSONSchemaProps, depth int, nodes *int) (err error) {
	if depth > maxNesting {
		return ErrTooDeep
	}
	if *nodes++; *nodes > maxNodes {
		return ErrTooBig
	}
	if len(props.Definitions)+len(props.Dependencies)+len(props.PatternProperties) > 0 || props.AdditionalItems != nil ||
		props.Items != nil && len(props.Items.JSONSchemas) > 0 {
		return errors.New("the schema is not structural: it has definitions, dependencies, patternProperties, additionalItems or a list of items")
	}
	visit := func(child *apiextensionsv1.JSONSchemaProps) {
		if err == nil && child != nil {
			err = measure(child, depth+1, nodes)
		}
	}
	for _, child := range props.Properties {
		visit(&child)
	}
	for _, clauses := range [][]apiextensionsv1.JSONSchemaProps{props.AllOf, props.AnyOf, props.OneOf} {
		for i := range clauses {
			visit(&clauses[i])
		}
	}
	visit(props.Not)
	if props.Items != nil {
		visit(props.Items.Schema)
	}
	if props.AdditionalProperties != nil {
		visit(props.AdditionalProperties.Schema)
	}
	return err
}

// dropProse skips allOf and the like, where a structural schema has none.
func dropProse(props *apiextensionsv1.JSONSchemaProps) {
	if props == nil {
		return
	}
	props.Description, props.Title, props.Example, props.ExternalDocs = "", "", nil, nil
	for name, child := range props.Properties {
		dropProse(&child)
		props.Properties[name] = child
	}
	if props.Items != nil {
		dropProse(props.Items.Schema)
	}
	if props.AdditionalProperties != nil {
		dropProse(props.AdditionalProperties.Schema)
	}
}
