// Package apischema imports, names, compares and publishes the schemas of a
// target's resources. It has no client. What it reads comes from a target, so
// every function's work is bounded whatever its input.
package apischema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

const (
	// maxBytes leaves room for metadata in etcd's default limit of 1.5 MiB.
	maxBytes = 1 << 20
	// maxNesting counts JSON objects and arrays, two to a level of fields. Real
	// schemas stay under half of it, and decoding one is quadratic in its depth.
	maxNesting = 128
	// maxListItems is the MaxItems of every list in an APIResourceSchema.
	maxListItems = 64
	// maxQuoted keeps a target's own words from filling a condition's message.
	maxQuoted = 300
)

// The errors of a schema that cannot be stored.
var (
	ErrTooBig  = errors.New("the schema is too big to store: over 1 MiB of JSON")
	ErrTooDeep = fmt.Errorf("the schema is too deep to store: over %d levels of JSON", maxNesting)
)

// Validate says why a spec cannot be stored or used, or returns nil. The finer
// rules of a CRD are left to the hub, which checks them if the spec is published.
func Validate(spec v1alpha1.APIResourceSchemaSpec) error {
	if err := validateNames(spec); err != nil {
		return err
	}
	if err := validateVersions(spec.Versions); err != nil {
		return err
	}
	encoded, err := json.Marshal(spec)
	if err != nil {
		return fmt.Errorf("encoding the schema: %w", err)
	}
	if len(encoded) > maxBytes {
		return ErrTooBig
	}
	for _, version := range spec.Versions {
		if _, err := structural(version.Schema.Raw); err != nil {
			return fmt.Errorf("version %s: %w", version.Name, err)
		}
	}
	return nil
}

func validateNames(spec v1alpha1.APIResourceSchemaSpec) error {
	names := spec.Names
	switch {
	case spec.Group == coreGroup || spec.Group != "" && len(validation.IsDNS1123Subdomain(spec.Group)) > 0:
		return fmt.Errorf("%q is not an API group", shorten(spec.Group))
	case !isLabel(names.Plural):
		return fmt.Errorf("%q is not a resource's plural", shorten(names.Plural))
	case !isLabel(strings.ToLower(names.Kind)):
		return fmt.Errorf("%q is not a kind", shorten(names.Kind))
	case len(nameWithHash(spec, ""))+hashLength > validation.DNS1123SubdomainMaxLength:
		return errors.New("the plural and the group are too long for the name of an APIResourceSchema")
	case len(names.ShortNames) > maxListItems || len(names.Categories) > maxListItems:
		return fmt.Errorf("there are over %d short names or categories", maxListItems)
	case spec.Scope != apiextensionsv1.NamespaceScoped && spec.Scope != apiextensionsv1.ClusterScoped:
		return fmt.Errorf("%q is not a scope", shorten(string(spec.Scope)))
	}
	return nil
}

func validateVersions(versions []v1alpha1.APIResourceVersion) error {
	if len(versions) > maxListItems {
		return fmt.Errorf("there are over %d versions", maxListItems)
	}
	var storage []v1alpha1.APIResourceVersion
	for i, version := range versions {
		switch {
		case !isLabel(version.Name):
			return fmt.Errorf("%q is not a version", shorten(version.Name))
		case slices.Contains(versionNames(versions[:i]), version.Name):
			return fmt.Errorf("version %s is there twice", version.Name)
		case len(version.AdditionalPrinterColumns) > maxListItems:
			return fmt.Errorf("version %s has over %d printer columns", version.Name, maxListItems)
		case version.Storage:
			storage = append(storage, version)
		}
	}
	if len(storage) != 1 || !storage[0].Served {
		return errors.New("exactly one version must be the storage version, and it must be served")
	}
	return nil
}

func isLabel(name string) bool { return len(validation.IsDNS1035Label(name)) == 0 }

func shorten(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "..."
}

func decode(raw []byte) (*apiextensionsv1.JSONSchemaProps, error) {
	if len(raw) > maxBytes {
		return nil, ErrTooBig
	}
	if tooDeep(raw) {
		return nil, ErrTooDeep
	}
	props := &apiextensionsv1.JSONSchemaProps{}
	if err := utiljson.Unmarshal(raw, props); err != nil {
		return nil, fmt.Errorf("reading the schema: %s", shorten(err.Error()))
	}
	return props, nil
}

// structural reads a schema into the form that the API server prunes by.
func structural(raw []byte) (*structuralschema.Structural, error) {
	props, err := decode(raw)
	if err != nil {
		return nil, err
	}
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, &internal, nil); err != nil {
		return nil, fmt.Errorf("reading the schema: %w", err)
	}
	root, err := structuralschema.NewStructural(&internal)
	if err != nil {
		return nil, fmt.Errorf("the schema is not structural: %w", err)
	}
	return root, nil
}

// tooDeep measures JSON without decoding it.
func tooDeep(raw []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(raw) && depth <= maxNesting; i++ {
		switch c := raw[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > maxNesting
}
