package apischema

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// lazySchema is parsed at most once, and not at all if it is only compared with the same bytes.
type lazySchema struct {
	raw  []byte
	root func() (*node, error)
}

func newLazySchema(raw []byte) *lazySchema {
	return &lazySchema{raw: raw, root: sync.OnceValues(func() (*node, error) { return parse(raw) })}
}

func pairOf(from, to *lazySchema) (pair, error) {
	fromRoot, fromErr := from.root()
	toRoot, toErr := to.root()
	return pair{from: fromRoot, to: toRoot}, cmp.Or(fromErr, toErr)
}

// revision is a spec with the schemas of its served versions.
type revision struct {
	spec    v1alpha1.APIResourceSchemaSpec
	schemas map[string]*lazySchema
}

func newRevision(spec v1alpha1.APIResourceSchemaSpec) *revision {
	r := &revision{spec: spec, schemas: map[string]*lazySchema{}}
	for _, version := range spec.Versions {
		if version.Served {
			r.schemas[version.Name] = newLazySchema(version.Schema.Raw)
		}
	}
	return r
}

// needsNoConversion reports whether a hub that stores objects in the storage
// version can serve them in this one by changing nothing but apiVersion.
func (r *revision) needsNoConversion(version string) bool {
	storage := storageVersion(r.spec)
	return version == storage || r.schemas[storage] != nil && interchangeable(r.schemas[storage], r.schemas[version])
}

func interchangeable(a, b *lazySchema) bool {
	return compareSchemas(a, b).Verdict == Compatible && compareSchemas(b, a).Verdict == Compatible
}

// successor returns the version that takes over the objects of a stored one: the
// one of the same name, else the storage version. It is empty if r has neither.
func (r *revision) successor(version string) string {
	for _, name := range []string{version, storageVersion(r.spec)} {
		if r.schemas[name] != nil {
			return name
		}
	}
	return ""
}

// commonVersions puts the export's storage version first, then the most mature.
func commonVersions(export, target v1alpha1.APIResourceSchemaSpec) []string {
	common := slices.DeleteFunc(versionNames(export.Versions), func(name string) bool {
		return servedVersion(export, name) == nil || servedVersion(target, name) == nil
	})
	slices.SortFunc(common, byMaturity)
	storage := storageVersion(export)
	if i := slices.Index(common, storage); i > 0 {
		common = slices.Insert(slices.Delete(common, i, i+1), 0, storage)
	}
	return common
}

func servedVersion(spec v1alpha1.APIResourceSchemaSpec, name string) *v1alpha1.APIResourceVersion {
	for i, version := range spec.Versions {
		if version.Served && version.Name == name {
			return &spec.Versions[i]
		}
	}
	return nil
}

func storageVersion(spec v1alpha1.APIResourceSchemaSpec) string {
	for _, version := range spec.Versions {
		if version.Storage {
			return version.Name
		}
	}
	return ""
}

func versionNames(versions []v1alpha1.APIResourceVersion) []string {
	names := make([]string, len(versions))
	for i, version := range versions {
		names[i] = version.Name
	}
	return names
}

func listServed(spec v1alpha1.APIResourceSchemaSpec) string {
	names := slices.DeleteFunc(versionNames(spec.Versions), func(name string) bool { return servedVersion(spec, name) == nil })
	return cmp.Or(shorten(strings.Join(names, ", ")), "none")
}
