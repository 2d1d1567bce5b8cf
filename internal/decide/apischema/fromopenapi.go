package apischema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// MaxDocumentBytes is the size of the largest OpenAPI document that is read. That
// of the core group has about 1.5 MiB.
const MaxDocumentBytes = 16 << 20

// Document is a server's /openapi/v3 document of one group version. It is safe
// for concurrent use.
type Document struct {
	// definitions are decoded only when a kind refers to them.
	definitions map[string]json.RawMessage
	kinds       map[schema.GroupVersionKind]string
}

// ParseOpenAPI reads a document in JSON.
func ParseOpenAPI(doc []byte) (*Document, error) {
	if len(doc) > MaxDocumentBytes {
		return nil, fmt.Errorf("the OpenAPI document has over %d MiB", MaxDocumentBytes>>20)
	}
	var parsed struct {
		Components struct {
			Schemas map[string]json.RawMessage `json:"schemas"`
		} `json:"components"`
	}
	if err := json.Unmarshal(doc, &parsed); err != nil {
		return nil, fmt.Errorf("reading the OpenAPI document: %w", err)
	}
	d := &Document{definitions: parsed.Components.Schemas, kinds: map[schema.GroupVersionKind]string{}}
	for _, name := range slices.Sorted(maps.Keys(d.definitions)) {
		var marks struct {
			Kinds []metav1.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
		}
		// A malformed definition must not keep the other kinds out.
		if json.Unmarshal(d.definitions[name], &marks) == nil {
			for _, kind := range marks.Kinds {
				d.kinds[schema.GroupVersionKind(kind)] = name
			}
		}
	}
	return d, nil
}

// Spec returns the spec of a built-in or aggregated kind. resource is its entry
// in discovery, and subresources are like "status" or "deployments/status".
//
// The schema has the kind's fields, types, formats, enums and list types, and which
// fields are required or may be null. It has no descriptions, defaults, bounds or
// patterns: such a server validates in code. Where a type contains itself, the
// inner value may be anything.
func (d *Document) Spec(gvk schema.GroupVersionKind, resource metav1.APIResource, subresources []string) (v1alpha1.APIResourceSchemaSpec, error) {
	spec := v1alpha1.APIResourceSchemaSpec{
		Group: gvk.Group,
		Scope: apiextensionsv1.ClusterScoped,
		Names: v1alpha1.APIResourceNames{
			Plural: resource.Name, Singular: cmp.Or(resource.SingularName, strings.ToLower(gvk.Kind)),
			Kind: gvk.Kind, ListKind: gvk.Kind + "List",
			ShortNames: cloneOrNil(resource.ShortNames), Categories: cloneOrNil(resource.Categories),
		},
	}
	if resource.Namespaced {
		spec.Scope = apiextensionsv1.NamespaceScoped
	}
	root, err := d.root(gvk)
	if err == nil {
		spec, err = withVersions(spec, []apiextensionsv1.CustomResourceDefinitionVersion{{
			Name: gvk.Version, Served: true, Storage: true,
			Schema:       &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &root},
			Subresources: subresourcesOf(root, resource.Name, subresources),
		}})
	}
	if err != nil {
		return v1alpha1.APIResourceSchemaSpec{}, fmt.Errorf("importing %s from OpenAPI: %w", shorten(gvk.GroupKind().String()), err)
	}
	return spec, nil
}

func (d *Document) root(gvk schema.GroupVersionKind) (apiextensionsv1.JSONSchemaProps, error) {
	name, found := d.kinds[gvk]
	if !found {
		return apiextensionsv1.JSONSchemaProps{}, errors.New("the document does not describe this kind")
	}
	root, err := newResolver(d).resolve(&definition{Ref: refPrefix + name}, 0)
	if _, has := root.Properties["metadata"]; has {
		// A structural schema may say no more about an object's own metadata.
		root.Properties["metadata"] = apiextensionsv1.JSONSchemaProps{Type: typeObject}
	}
	return root, err
}

func subresourcesOf(root apiextensionsv1.JSONSchemaProps, plural string, names []string) *apiextensionsv1.CustomResourceSubresources {
	has := func(name string) bool { return slices.Contains(names, name) || slices.Contains(names, plural+"/"+name) }
	hasReplicas := func(name string) bool { return root.Properties[name].Properties["replicas"].Type == typeInteger }

	subresources := &apiextensionsv1.CustomResourceSubresources{}
	if has("status") {
		subresources.Status = &apiextensionsv1.CustomResourceSubresourceStatus{}
	}
	// Discovery does not say where the replicas are, so only the usual place counts.
	if has("scale") && hasReplicas("spec") && hasReplicas("status") {
		subresources.Scale = &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.replicas", StatusReplicasPath: ".status.replicas"}
	}
	return subresources
}
