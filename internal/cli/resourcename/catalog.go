// Package resourcename decides, without a client, which resource someone means
// by a name such as deploy, Deployment or deployments.v1.apps.
package resourcename

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Discovery is what one API server said that it serves.
type Discovery struct {
	Lists []*metav1.APIResourceList
	// FailedGroups exist, but some of their resources may be missing from Lists.
	FailedGroups []string
}

// Serves reports whether the server listed a resource.
func (d Discovery) Serves(resource v1alpha1.GroupResource) bool {
	return d.entries()[resource] != nil
}

// entry is one resource, in all its versions.
type entry struct {
	v1alpha1.GroupResource
	// names holds the plural, the singular, the kind and the short names, in lower case.
	names      []string
	versions   []string
	namespaced bool
	watchable  bool
}

func (d Discovery) entries() map[v1alpha1.GroupResource]*entry {
	entries := map[v1alpha1.GroupResource]*entry{}
	for _, list := range d.Lists {
		gv, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			continue
		}
		for _, r := range list.APIResources {
			if strings.Contains(r.Name, "/") {
				continue // A subresource.
			}
			key := v1alpha1.GroupResource{Group: gv.Group, Resource: r.Name}
			if entries[key] == nil {
				entries[key] = &entry{GroupResource: key, namespaced: r.Namespaced}
			}
			e := entries[key]
			e.names = append(append(e.names, r.Name, strings.ToLower(r.Kind)), r.ShortNames...)
			if r.SingularName != "" {
				e.names = append(e.names, r.SingularName)
			}
			e.versions = append(e.versions, gv.Version)
			e.watchable = e.watchable || slices.Contains(r.Verbs, "watch")
		}
	}
	return entries
}

func sortedEntries(entries map[v1alpha1.GroupResource]*entry) []*entry {
	return slices.SortedFunc(maps.Values(entries), func(a, b *entry) int { return strings.Compare(a.String(), b.String()) })
}

// Catalog is the resources that a name can mean.
type Catalog struct {
	entries []*entry
	// answered is false if nothing is known of the target.
	answered     bool
	failedGroups []string
}

// NewCatalog returns the target's resources. The hub's and the built-in kinds
// stand in for the groups that failed, or for all if target is nil.
func NewCatalog(target *Discovery, hub Discovery) Catalog {
	var c Catalog
	entries := map[v1alpha1.GroupResource]*entry{}
	if target != nil {
		c.answered, c.failedGroups, entries = true, target.FailedGroups, target.entries()
	}
	for _, standIn := range []Discovery{hub, builtInKinds()} {
		for key, e := range standIn.entries() {
			if entries[key] == nil && c.unread(key.Group) {
				entries[key] = e
			}
		}
	}
	c.entries = sortedEntries(entries)
	return c
}

// unread reports whether the target may have resources of a group that it has not listed.
func (c Catalog) unread(group string) bool {
	return !c.answered || slices.Contains(c.failedGroups, group)
}

func builtInKinds() Discovery {
	var d Discovery
	for _, kind := range translate.Kinds {
		d.Lists = append(d.Lists, &metav1.APIResourceList{
			GroupVersion: kind.GroupVersion().String(),
			APIResources: []metav1.APIResource{{Name: kind.Resource, Kind: kind.Name, Namespaced: true, Verbs: []string{"watch"}}},
		})
	}
	return d
}
