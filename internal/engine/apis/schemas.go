package apis

import (
	"context"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/handler3"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Schema is a target's schema of one resource. It is never changed.
type Schema struct {
	Name string
	Spec v1alpha1.APIResourceSchemaSpec
	// pruners is by version, and only built-in resources have any. A workload's
	// takes a megabyte, so each is made when its kind is first sent.
	pruners map[string]func() *apischema.Pruner
}

func (s *Schema) size() int {
	size := 0
	for _, version := range s.Spec.Versions {
		size += len(version.Schema.Raw)
	}
	return size
}

func (s *Schema) name() string {
	if s == nil {
		return ""
	}
	return s.Name
}

// unreadable is a failed request, which says nothing of the schema that it asked for.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

// fetched is a schema, or why it cannot be used, as of one version of its source on the target.
type fetched struct {
	version string
	schema  *Schema
	err     error
}

// remember calls fetch unless its result for that version is known. An empty version is never known.
func (i *Importer) remember(found *discovered, key, version string, fetch func() (*Schema, error)) (*Schema, error) {
	found.used[key] = true
	if known, ok := i.fetched[key]; ok && version != "" && known.version == version {
		return known.schema, known.err
	}
	schema, err := fetch()
	if _, failed := errors.AsType[unreadable](err); !failed {
		i.fetched[key] = fetched{version, schema, err}
	}
	return schema, err
}

func (i *Importer) schemaOf(ctx context.Context, found *discovered, resource v1alpha1.GroupResource, versions []string) (*Schema, error) {
	if !IsBuiltIn(resource.Group) {
		// Without a CRD, the resource is an aggregated API's.
		if schema, err := i.fromCRD(ctx, found, resource); schema != nil || err != nil {
			return schema, err
		}
	}
	version := versions[len(versions)-1]
	if kind := translate.Lookup(resource); kind != nil && slices.Contains(versions, kind.Version) {
		version = kind.Version
	} else if slices.Contains(versions, "v1") {
		version = "v1"
	}
	return i.fromOpenAPI(ctx, found, resource, version)
}

func (i *Importer) fromCRD(ctx context.Context, found *discovered, resource v1alpha1.GroupResource) (*Schema, error) {
	var version string
	if cached := i.definitions.Get("", resource.String()); cached != nil && i.definitions.LastErr() == nil {
		version = cached.GetResourceVersion()
	}
	return i.remember(found, "crd/"+resource.String(), version, func() (*Schema, error) {
		var crd apiextensionsv1.CustomResourceDefinition
		body, err := i.read(ctx, path.Join("/apis", definitionsResource.GroupVersion().String(), definitionsResource.Resource, resource.String()))
		if apierrors.IsNotFound(err) {
			return nil, nil
		} else if err != nil {
			return nil, unreadable{fmt.Errorf("reading CRD %s: %w", resource, err)}
		}
		if err := json.Unmarshal(body, &crd); err != nil {
			return nil, fmt.Errorf("its CRD cannot be parsed: %w", err)
		}
		if crd.Spec.Group != resource.Group || crd.Spec.Names.Plural != resource.Resource {
			return nil, errors.New("the target answers with the CRD of another resource")
		}
		spec, err := apischema.FromCRD(&crd)
		if err != nil {
			return nil, fmt.Errorf("its CRD cannot be imported: %w", err)
		}
		return &Schema{Name: apischema.Name(spec), Spec: spec}, nil
	})
}

func (i *Importer) fromOpenAPI(ctx context.Context, found *discovered, resource v1alpha1.GroupResource, version string) (*Schema, error) {
	if found.documents == nil && found.indexErr == nil {
		found.documents, found.indexErr = i.openAPIIndex(ctx)
	}
	if found.indexErr != nil {
		return nil, unreadable{fmt.Errorf("reading the index of the OpenAPI: %w", found.indexErr)}
	}
	groupVersion := schema.GroupVersion{Group: resource.Group, Version: version}
	name := "apis/" + groupVersion.String()
	if resource.Group == "" {
		name = "api/" + version
	}
	// The address holds the document's hash.
	address, listed := found.documents[name]
	if !listed {
		return nil, unreadable{fmt.Errorf("the target's OpenAPI has no document for %s", groupVersion)}
	}
	return i.remember(found, "openapi/"+resource.String(), address, func() (*Schema, error) {
		entry, subresources := found.resource(resource, version)
		wanted := describedKind{groupVersion.WithKind(entry.Kind), entry, subresources}
		_, hash, _ := strings.Cut(address, "?hash=")
		if known := knownSchemas.lookup(hash, wanted); known != nil {
			return known, nil
		}
		if found.bodies[name] == nil {
			body, err := i.read(ctx, "/openapi/v3/"+name)
			if err != nil {
				return nil, unreadable{fmt.Errorf("reading the OpenAPI of %s: %w", groupVersion, err)}
			}
			found.bodies[name] = &document{body: body, hash: fmt.Sprintf("%X", sha512.Sum512(body))}
		}
		return knownSchemas.extract(found.bodies[name], wanted)
	})
}

func (i *Importer) read(ctx context.Context, path string) ([]byte, error) {
	stream, err := i.target.Discovery().RESTClient().Get().AbsPath(path).SetHeader("Accept", runtime.ContentTypeJSON).Stream(ctx)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(stream, apischema.MaxDocumentBytes+1))
	if len(body) > apischema.MaxDocumentBytes {
		err = fmt.Errorf("the answer is longer than %d MiB", apischema.MaxDocumentBytes>>20)
	}
	return body, errors.Join(err, stream.Close())
}

// openAPIIndex maps the name of each OpenAPI document to its address.
func (i *Importer) openAPIIndex(ctx context.Context) (map[string]string, error) {
	body, err := i.read(ctx, "/openapi/v3")
	if err != nil {
		return nil, err
	}
	var index handler3.OpenAPIV3Discovery
	if err := json.Unmarshal(body, &index); err != nil {
		return nil, err
	}
	addresses := map[string]string{}
	for name, entry := range index.Paths {
		addresses[name] = entry.ServerRelativeURL
	}
	return addresses, nil
}
