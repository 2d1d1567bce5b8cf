package resourcename

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

const (
	// maxNamed keeps a message short on a cluster with hundreds of similar CRDs.
	maxNamed = 10
	// minFuzzyLength is the length below which all names are within two typos of each other.
	minFuzzyLength = 5
)

var versionPattern = regexp.MustCompile(`^v[0-9]+((alpha|beta)[0-9]+)?$`)

// Match is the resource that a name means.
type Match struct {
	v1alpha1.GroupResource
	// Assumed is true if no server listed it, so that the name was accepted unchecked.
	Assumed bool
}

// Query is a name taken apart, as NAME[.VERSION][.GROUP].
type Query struct {
	Name, Version, Group string
	// Qualified tells the core group, which is empty, from no group at all.
	Qualified bool
}

// Parse returns the ways to take a name apart, the likelier first. There are two
// if it seems to have a version, because a group may also start with "v1.".
func Parse(typed string) []Query {
	name, rest, qualified := strings.Cut(strings.ToLower(typed), ".")
	queries := []Query{{Name: name, Group: rest, Qualified: qualified}}
	if version, group, _ := strings.Cut(rest, "."); versionPattern.MatchString(version) {
		queries = slices.Insert(queries, 0, Query{Name: name, Version: version, Group: group, Qualified: true})
	}
	for i := range queries {
		if queries[i].Group == "core" {
			queries[i].Group = ""
		}
	}
	return queries
}

// Resolve returns the one resource that typed names, if an export may list it.
func (c Catalog) Resolve(typed string) (Match, error) {
	queries := Parse(typed)
	for _, q := range queries {
		switch found := c.find(q); len(found) {
		case 0:
		case 1:
			return Match{GroupResource: found[0].GroupResource}, c.check(found[0], q.Version)
		default:
			return Match{}, fmt.Errorf("it is ambiguous; write one of %s", listed(found))
		}
	}
	q := queries[0]
	resource := v1alpha1.GroupResource{Group: q.Group, Resource: q.Name}
	if cause := translate.WhyNeverExported(resource); cause != "" {
		return Match{}, errors.New(cause)
	}
	// A name with a capital is a kind. It is not accepted unchecked, as only the target knows its plural.
	if c.unread(q.Group) && typed == strings.ToLower(typed) && couldBeCustom(resource) {
		return Match{GroupResource: resource, Assumed: true}, nil
	}
	return Match{}, c.unknown(typed)
}

func (c Catalog) find(q Query) []*entry {
	var found []*entry
	for _, e := range c.entries {
		if q.Qualified && e.Group != q.Group {
			continue
		}
		// "pods" is the full name of the core group's, whatever else has that plural.
		if e.Group == q.Group && e.Resource == q.Name {
			return []*entry{e}
		}
		if slices.Contains(e.names, q.Name) {
			found = append(found, e)
		}
	}
	return found
}

func (c Catalog) check(e *entry, version string) error {
	switch cause := translate.WhyNeverExported(e.GroupResource); {
	case cause != "":
		return errors.New(cause)
	case !e.namespaced:
		return fmt.Errorf("%s are cluster-scoped, and such objects are never sent to a target", e)
	case !e.watchable:
		return fmt.Errorf("%s cannot be watched, so they cannot be synced", e)
	case version != "" && !c.unread(e.Group) && !slices.Contains(e.versions, version):
		return fmt.Errorf("the target serves %s in %s, not in %s", e, strings.Join(slices.Sorted(slices.Values(e.versions)), ", "), version)
	}
	return nil
}

// couldBeCustom reports whether a CRD could define the resource, so that a typo in a
// built-in one is not accepted unchecked. A CRD's group always has a dot.
func couldBeCustom(resource v1alpha1.GroupResource) bool {
	builtIn := slices.ContainsFunc(builtInKinds().Lists, func(list *metav1.APIResourceList) bool {
		return strings.HasPrefix(list.GroupVersion, resource.Group+"/")
	})
	return !builtIn && strings.Contains(resource.Group, ".") &&
		len(validation.IsDNS1035Label(resource.Resource)) == 0 && len(validation.IsDNS1123Subdomain(resource.Group)) == 0
}

func (c Catalog) unknown(typed string) error {
	message := "the target serves no such resource"
	if !c.answered {
		message = "the hub serves no such resource"
	}
	if near := c.nearMisses(typed); len(near) > 0 {
		message += fmt.Sprintf(" (did you mean %s?)", listed(near))
	}
	const advice = "write it in full, as plural.group"
	switch {
	case !c.answered:
		message += "; if only the target has it, " + advice
	case len(c.failedGroups) > 0:
		message += fmt.Sprintf("; if it is in a group that the target could not list (%s), %s", strings.Join(c.failedGroups, ", "), advice)
	}
	return errors.New(message)
}

// NoSuchKind returns the error for a name that the hub does not serve, with similar names that it does.
func (d Discovery) NoSuchKind(typed string) error {
	message := fmt.Sprintf("the hub serves no kind %q", typed)
	all := Catalog{entries: sortedEntries(d.entries())}
	if near := all.nearMisses(typed); len(near) > 0 {
		message += fmt.Sprintf(" (did you mean %s?)", listed(near))
	}
	if len(d.FailedGroups) > 0 {
		message += "; it could not list the groups " + strings.Join(d.FailedGroups, ", ")
	}
	return errors.New(message)
}

// nearMisses returns the resources that typed resembles, by the strictest test that finds
// any. It looks at every word of typed, as people also write apps/v1/deployments.
func (c Catalog) nearMisses(typed string) []*entry {
	typed = strings.ToLower(typed)
	var words []string
	for part := range strings.SplitSeq(typed, "/") {
		word, _, _ := strings.Cut(part, ".")
		words = append(words, word)
	}
	named := func(alike func(word, name string) bool) func(*entry) bool {
		return func(e *entry) bool {
			return slices.ContainsFunc(words, func(word string) bool {
				return slices.ContainsFunc(e.names, func(name string) bool { return alike(word, name) })
			})
		}
	}
	for _, near := range []func(*entry) bool{
		named(func(word, name string) bool { return word == name || word == name+"s" }),
		func(e *entry) bool { return e.Group != "" && e.Group == typed },
		named(func(word, name string) bool { return len(name) >= minFuzzyLength && workspace.Resembles(word, name) }),
		named(func(word, name string) bool { return len(word) >= minFuzzyLength-1 && strings.Contains(name, word) }),
	} {
		if found := slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return !near(e) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func listed(entries []*entry) string {
	var names []string
	for _, e := range entries[:min(len(entries), maxNamed)] {
		names = append(names, e.String())
	}
	if len(entries) > maxNamed {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
