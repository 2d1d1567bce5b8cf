package exports

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/internal/engine/apis"
)

// Schemas can be a megabyte each, and what is worked out from them a few bytes.
const keptSchemas, keptResults = 64, 8192

// Library reads APIResourceSchemas and compares them. A schema is named for
// its content, so the schemas and results that it caches cannot go stale.
type Library struct {
	live           client.Reader
	specs, results *lru.Cache
}

// NewLibrary returns an empty Library. The reader must not be a cache, which has only metadata.
func NewLibrary(live client.Reader) *Library {
	return &Library{live: live, specs: lru.New(keptSchemas), results: lru.New(keptResults)}
}

func memoize[T any](cache *lru.Cache, key string, compute func() (T, error)) (T, error) {
	if known, ok := cache.Get(key); ok {
		return known.(T), nil
	}
	value, err := compute()
	if err == nil {
		cache.Add(key, value)
	}
	return value, err
}

func (l *Library) spec(ctx context.Context, home, name string) (v1alpha1.APIResourceSchemaSpec, error) {
	return memoize(l.specs, home+"/"+name, func() (v1alpha1.APIResourceSchemaSpec, error) {
		var schema v1alpha1.APIResourceSchema
		if err := l.live.Get(ctx, client.ObjectKey{Namespace: home, Name: name}, &schema); err != nil {
			return schema.Spec, fmt.Errorf("reading APIResourceSchema %s: %w", name, err)
		}
		return schema.Spec, nil
	})
}

// Compare says whether a target's schema takes what an export's allows. If the
// hub has a CRD, only the versions that it serves count: no original can have another version.
func (l *Library) Compare(ctx context.Context, home, exported string, target *apis.Schema, served []string) (apischema.Result, error) {
	return memoize(l.results, fmt.Sprint("compare ", exported, " ", target.Name, served), func() (apischema.Result, error) {
		spec := target.Spec
		if exported != target.Name {
			var err error
			if spec, err = l.spec(ctx, home, exported); err != nil {
				return apischema.Result{}, err
			}
		}
		result := apischema.Compare(spec, target.Spec)
		if result.Verdict != apischema.Compatible || served == nil || slices.Contains(served, result.Version) {
			return result, nil
		}
		result = apischema.Result{Verdict: apischema.Incompatible, Message: "the hub's CRD serves only " + strings.Join(served, ", ")}
		for _, version := range spec.Versions {
			if result.Verdict != apischema.Compatible && slices.Contains(served, version.Name) {
				single := spec
				version.Storage = true
				single.Versions = []v1alpha1.APIResourceVersion{version}
				result = apischema.Compare(single, target.Spec)
			}
		}
		return result, nil
	})
}

// ServedVersions returns the versions that a CRD on the hub serves, given its cached metadata.
func (l *Library) ServedVersions(ctx context.Context, cached client.Object) ([]string, error) {
	return memoize(l.results, fmt.Sprint("served ", cached.GetUID(), " ", cached.GetGeneration()), func() ([]string, error) {
		var crd apiextensionsv1.CustomResourceDefinition
		err := l.live.Get(ctx, client.ObjectKeyFromObject(cached), &crd)
		served := []string{}
		for _, version := range crd.Spec.Versions {
			if version.Served {
				served = append(served, version.Name)
			}
		}
		return served, err
	})
}

// negotiate returns the schema that an export should have, given its current one, if any, and its targets'.
func (l *Library) negotiate(ctx context.Context, home, current string, offered []string) (string, error) {
	switch {
	case len(offered) == 0:
		return current, nil
	case len(offered) == 1 && (current == "" || current == offered[0]):
		return offered[0], nil
	}
	return memoize(l.results, "negotiate "+current+" "+strings.Join(offered, " "), func() (string, error) {
		var own *v1alpha1.APIResourceSchemaSpec
		if current != "" {
			spec, err := l.spec(ctx, home, current)
			if err != nil {
				return "", err
			}
			own = &spec
		}
		specs := make([]v1alpha1.APIResourceSchemaSpec, len(offered))
		for i, name := range offered {
			var err error
			if specs[i], err = l.spec(ctx, home, name); err != nil {
				return "", err
			}
		}
		return apischema.Name(*apischema.Negotiate(own, specs)), nil
	})
}

// SchemaFor returns the schema that an export has in force for a resource, or "".
func SchemaFor(export *v1alpha1.APIExport, resource v1alpha1.GroupResource) string {
	for _, name := range export.Status.LatestResourceSchemas {
		if described, ok := apischema.ParseName(name); ok && described == resource {
			return name
		}
	}
	return ""
}
