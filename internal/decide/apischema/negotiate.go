package apischema

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// LosesField reports whether an object stored under from would lose something
// under to: a field that is gone, or that no longer has room for its type or for
// null. Tighter checks lose nothing. If to no longer has from's storage version,
// its own storage version is taken in its place.
//
// The path is "group", "plural", "scope" or "kind" if those differ, and "(root)"
// if a schema cannot be read.
func LosesField(from, to v1alpha1.APIResourceSchemaSpec) (path string, loses bool) {
	return losesField(newRevision(from), newRevision(to))
}

func losesField(from, to *revision) (path string, loses bool) {
	if what, _, _ := identityChange(from.spec, to.spec); what != "" {
		return what, true
	}
	stored := storageVersion(from.spec)
	return schemaLoses(from.schemas[stored], to.schemas[to.successor(stored)])
}

func schemaLoses(from, to *lazySchema) (path string, loses bool) {
	if from == nil || to == nil {
		return pair{}.path(), true
	}
	if bytes.Equal(from.raw, to.raw) {
		return "", false
	}
	root, err := pairOf(from, to)
	if err != nil {
		return root.path(), true
	}
	c := newComparison()
	if c.shape(root); c.verdict == Compatible {
		return "", false
	}
	return c.where.path(), true
}

// Negotiate returns the schema that an export should have, given the one that it
// has, if any, and those of its healthy targets. The result is current or points
// into targets.
//
// An export without a schema takes one that all targets accept, or else the
// first. After that it moves only to a target's schema that all of them accept and
// that loses no field. It stays where a target has its schema and all accept that,
// so with the same targets a second call changes nothing.
func Negotiate(current *v1alpha1.APIResourceSchemaSpec, targets []v1alpha1.APIResourceSchemaSpec) *v1alpha1.APIResourceSchemaSpec {
	if len(targets) == 0 {
		return current
	}
	offers := distinct(targets)
	acceptedByAll := func(candidate offer) bool {
		return !slices.ContainsFunc(offers, func(target offer) bool { return compare(candidate.revision, target.revision).Verdict != Compatible })
	}
	if current == nil {
		if i := slices.IndexFunc(offers, acceptedByAll); i >= 0 {
			return offers[i].source
		}
		return &targets[0]
	}
	name, now := Name(*current), newRevision(*current)
	if slices.ContainsFunc(offers, func(o offer) bool { return o.name == name && acceptedByAll(o) }) {
		return current
	}
	for _, candidate := range offers {
		if canSucceed(now, candidate.revision) && acceptedByAll(candidate) {
			return candidate.source
		}
	}
	return current
}

// canSucceed reports whether an export may move from the schema now to next: no stored object loses a field, and
// next needs no conversion. The hub never changes the version that it stores, so if next prefers
// another version with a different schema, copies would be sent in one that the hub cannot serve.
func canSucceed(now, next *revision) bool {
	_, loses := losesField(now, next)
	return !loses && next.needsNoConversion(next.successor(storageVersion(now.spec)))
}

// offer is a schema that some targets have.
type offer struct {
	*revision
	name   string
	source *v1alpha1.APIResourceSchemaSpec
}

// distinct returns each of the targets' schemas once, sorted by name. So a thousand
// equal targets cost as much as one, and their order does not matter.
func distinct(targets []v1alpha1.APIResourceSchemaSpec) []offer {
	var offers []offer
	for i, target := range targets {
		if !slices.ContainsFunc(offers, func(o offer) bool { return reflect.DeepEqual(o.spec, target) }) {
			offers = append(offers, offer{newRevision(target), Name(target), &targets[i]})
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return strings.Compare(a.name, b.name) })
	return offers
}
