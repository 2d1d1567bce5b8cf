// Conformance compares runs of Kubernetes' conformance specs. hack/conformance.sh makes the runs, and calls it:
//
//	conformance differences.yaml node=REPORT [control-plane=REPORT] [cluster=REPORT]
//
// It prints how many of the specs that pass on the node pass through each hub, and those that do not.
// It fails if that is not what the list of known differences says.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// node is the place of the run with no hub, to which the others are compared.
const node = "node"

// places is where the specs can run.
var places = []string{node, "control-plane", "cluster"}

func main() {
	if err := check(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func check(out io.Writer, args []string) error {
	if len(args) < 2 || !strings.HasPrefix(args[1], node+"=") {
		return errors.New("usage: conformance LIST node=REPORT [HUB=REPORT...]")
	}
	known, err := load(args[0], parseList)
	if err != nil {
		return err
	}
	var onNode run
	var surprises int
	for _, arg := range args[1:] {
		place, path, _ := strings.Cut(arg, "=")
		if !slices.Contains(places, place) {
			return fmt.Errorf("%q is not one of %v", place, places)
		}
		specs, err := load(path, parseReport)
		if err != nil {
			return err
		}
		if place == node {
			onNode = specs
		}
		result, err := compare(place, specs, onNode, known)
		if err != nil {
			return err
		}
		result.print(out)
		surprises += result.surprises()
	}
	if surprises > 0 {
		return fmt.Errorf("FAILED: results that %s does not expect: %d", args[0], surprises)
	}
	return nil
}

func load[T any](path string, parse func([]byte) (T, error)) (parsed T, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(content); err != nil {
		return parsed, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}
