package apischema

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// Verdict says whether a target can take an export's objects.
type Verdict string

// The verdicts.
const (
	// Compatible means that everything valid under the export's schema is valid
	// under the target's, and that no field is pruned there.
	Compatible Verdict = "Compatible"
	// Incompatible means that the target refuses or prunes something that the
	// export's schema for that field allows.
	Incompatible Verdict = "Incompatible"
	// Undecided means that the schemas differ in a way that cannot be judged.
	Undecided Verdict = "Undecided"
)

// Result is the outcome of a comparison.
type Result struct {
	Verdict Verdict
	// Version is the version to send in, or the one that Message is about. It is
	// empty if the comparison did not get as far as a version.
	Version string
	// Message starts with the path of the field, if one is at fault. It is empty
	// for Compatible, and always the same for the same schemas.
	Message string
}

// Compare says whether a target can take an export's objects, and in which version.
//
// It prefers the export's storage version. Another one will do only if the hub
// can serve it, which it does without conversion; see ToCRD. Objects are taken to
// have the export's defaults, and the target to accept its own.
func Compare(export, target v1alpha1.APIResourceSchemaSpec) Result {
	return compare(newRevision(export), newRevision(target))
}

func compare(export, target *revision) Result {
	if what, ours, theirs := identityChange(export.spec, target.spec); what != "" {
		return Result{Verdict: Incompatible, Message: fmt.Sprintf("%s: is %q on the target, and %q in the export", what, theirs, ours)}
	}
	var best Result
	var converted []string
	for _, version := range commonVersions(export.spec, target.spec) {
		if !export.needsNoConversion(version) {
			converted = append(converted, version)
			continue
		}
		result := compareSchemas(export.schemas[version], target.schemas[version])
		result.Version = version
		if result.Verdict == Compatible {
			return result
		}
		if best.Verdict == "" || best.Verdict == Incompatible && result.Verdict == Undecided {
			best = result
		}
	}
	if best.Verdict != "" {
		return best
	}
	message := fmt.Sprintf("no common version: the target serves %s, and the export has %s", listServed(target.spec), listServed(export.spec))
	if len(converted) > 0 {
		message = fmt.Sprintf("no common version: the target does not serve %s, and the hub cannot convert that to %s, whose schema differs",
			storageVersion(export.spec), shorten(strings.Join(converted, " or ")))
	}
	return Result{Verdict: Incompatible, Message: message}
}

// identityChange returns the first thing that makes two specs different resources.
func identityChange(a, b v1alpha1.APIResourceSchemaSpec) (what, inA, inB string) {
	switch {
	case a.Group != b.Group:
		return "group", a.Group, b.Group
	case a.Names.Plural != b.Names.Plural:
		return "plural", a.Names.Plural, b.Names.Plural
	case a.Names.Kind != b.Names.Kind:
		return "kind", a.Names.Kind, b.Names.Kind
	case a.Scope != b.Scope:
		return "scope", string(a.Scope), string(b.Scope)
	}
	return "", "", ""
}

func compareSchemas(export, target *lazySchema) Result {
	if bytes.Equal(export.raw, target.raw) {
		return Result{Verdict: Compatible}
	}
	root, err := pairOf(export, target)
	if err != nil {
		return Result{Verdict: Undecided, Message: shorten(err.Error())}
	}
	c := newComparison()
	if c.shape(root); c.verdict == Compatible {
		c.values(root)
	}
	if c.verdict == Compatible {
		return Result{Verdict: Compatible}
	}
	return Result{Verdict: c.verdict, Message: c.where.path() + ": " + c.reason}
}

// maxSteps is about a second's work. A walk of the largest schema that can be
// stored takes a quarter of it, but clauses, patterns and maps can multiply a walk.
const maxSteps = 1 << 20

// comparison holds the gravest finding so far, and the first of equally grave ones.
type comparison struct {
	verdict Verdict
	where   pair
	reason  string
	// steps is how much of maxSteps is left. It is shared with the comparisons that trial returns.
	steps *int
}

func newComparison() *comparison {
	steps := maxSteps
	return &comparison{verdict: Compatible, steps: &steps}
}

func (c *comparison) report(verdict Verdict, p pair, format string, args ...any) {
	if c.verdict == Compatible || c.verdict == Undecided && verdict == Incompatible {
		c.verdict, c.where, c.reason = verdict, p, fmt.Sprintf(format, args...)
	}
}

// spend counts work against maxSteps. It returns false once those are used up, or the verdict is Incompatible, so that no more is needed.
func (c *comparison) spend(p pair, steps int) bool {
	if *c.steps -= steps; *c.steps < 0 {
		c.report(Undecided, p, "the schemas are too complex to compare")
	}
	return *c.steps >= 0 && c.verdict != Incompatible
}

// trial returns a comparison for trying something out: its findings do not count in c, but its work does.
func (c *comparison) trial() *comparison { return &comparison{verdict: Compatible, steps: c.steps} }

// shape finds a field that the target prunes, or whose type it does not have.
func (c *comparison) shape(p pair) {
	switch {
	case p.trivial() || !c.spend(p, 1):
	case p.to == nil:
		c.report(Incompatible, p, "the target does not have this field")
	case typesOf(p.from)&^typesOf(p.to) != 0:
		c.report(Incompatible, p, "has type %s on the target, and %s in the export", typeName(p.to), typeName(p.from))
	// The API server finds null in no enum.
	case p.from.Nullable && len(p.from.ValueValidation.Enum) == 0 && !p.to.Nullable:
		c.report(Incompatible, p, "may be null in the export, but not on the target")
	default:
		for child := range p.children() {
			c.shape(child)
		}
	}
}

// values finds a value that the target refuses, given that the shapes fit. It
// returns how the target changes values at or under p before it validates them.
func (c *comparison) values(p pair) (changed changes) {
	if p.trivial() || !c.spend(p, 1+len(p.to.Properties)) {
		return 0
	}
	if p.to.XEmbeddedResource && !p.from.XEmbeddedResource {
		c.report(Incompatible, p, "must be an embedded resource on the target, but not in the export")
	}
	filled := filledFields(p)
	changed = changesAt(p, filled)
	for child := range p.children() {
		changed |= c.values(child)
	}
	c.checks(p, demand{checks: p.to.ValueValidation, typ: p.to.Type, filled: filled})
	c.listType(p, changed)
	c.rules(p, changed)
	c.defaults(p, changed)
	return changed
}
