package resourcename

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Served is a resource of the hub, in the version to read it in.
type Served struct {
	schema.GroupVersionResource
	Namespaced bool
}

// Find returns the resource that typed names on the hub. Like kubectl, it takes
// the start of a group for the group, and of several resources the one listed first.
func (d Discovery) Find(typed string) (Served, error) {
	entries := d.entries()
	for _, q := range readings(typed) {
		for _, fits := range []func(group string) bool{
			func(group string) bool { return !q.qualified || group == q.group },
			func(group string) bool { return q.group != "" && strings.HasPrefix(group, q.group) },
		} {
			if served, found := d.first(entries, q, fits); found {
				return served, nil
			}
		}
	}
	message := fmt.Sprintf("the hub serves no kind %q", typed)
	all := Catalog{entries: sortedEntries(entries)}
	if near := all.nearMisses(typed); len(near) > 0 {
		message += fmt.Sprintf(" (did you mean %s?)", listed(near))
	}
	if len(d.FailedGroups) > 0 {
		message += "; it could not list the groups " + strings.Join(d.FailedGroups, ", ")
	}
	return Served{}, errors.New(message)
}

func (d Discovery) first(entries map[v1alpha1.GroupResource]*entry, q query, fits func(group string) bool) (Served, bool) {
	for _, list := range d.Lists {
		gv, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil || !fits(gv.Group) || (q.version != "" && q.version != gv.Version) {
			continue
		}
		for i := range list.APIResources {
			e := entries[v1alpha1.GroupResource{Group: gv.Group, Resource: list.APIResources[i].Name}]
			if e != nil && slices.Contains(e.names, q.name) {
				return Served{gv.WithResource(e.Resource), e.namespaced}, true
			}
		}
	}
	return Served{}, false
}
