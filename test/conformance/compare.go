package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
)

// verdict is what the list makes of a spec that failed or is listed.
type verdict string

const (
	knownFailure    verdict = "known"
	unlistedFailure verdict = "FAILS, AND IS NOT LISTED"
	listedPass      verdict = "PASSES, AND IS LISTED"
	noSuchSpec      verdict = "IS LISTED, AND DOES NOT EXIST"
)

type finding struct {
	verdict verdict
	spec    string
	// detail is the list's reason, or else the failure.
	detail string
}

// comparison is the result of one place.
type comparison struct {
	place           string
	passed, counted int
	findings        []finding
}

// compare judges the specs that ran in a place. Through a hub, only those count that pass on the node.
// The node's own failures must be listed too, or a broken rig would shrink the comparison unnoticed.
func compare(place string, specs, onNode run, known list) (comparison, error) {
	result := comparison{place: place}
	add := func(v verdict, spec, detail string) {
		result.findings = append(result.findings, finding{verdict: v, spec: spec, detail: detail})
	}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		if !specs[name].ran {
			continue
		}
		if !onNode[name].ran {
			return result, fmt.Errorf("%q ran through the %s hub, but is not in the node's report", name, place)
		}
		if place != node && onNode[name].failure != "" {
			continue
		}
		result.counted++
		failure, reason := specs[name].failure, known[place][name]
		switch {
		case failure == "":
			result.passed++
			if reason != "" {
				add(listedPass, name, reason)
			}
		case reason != "":
			add(knownFailure, name, reason)
		default:
			add(unlistedFailure, name, failure)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(known[place])) {
		if _, exists := specs[name]; !exists {
			add(noSuchSpec, name, known[place][name])
		}
	}
	return result, nil
}

// surprises counts the findings that fail the run.
func (c comparison) surprises() (n int) {
	for _, f := range c.findings {
		if f.verdict != knownFailure {
			n++
		}
	}
	return n
}

func (c comparison) print(out io.Writer) {
	if c.place == node {
		fmt.Fprintf(out, "On the node, %d of %d specs pass.\n", c.passed, c.counted)
	} else {
		fmt.Fprintf(out, "\nThrough a %s hub, %d of the %d that pass on the node pass.\n", c.place, c.passed, c.counted)
	}
	for _, f := range c.findings {
		fmt.Fprintf(out, "  %s: %s\n      %s\n", f.verdict, f.spec, f.detail)
	}
}
