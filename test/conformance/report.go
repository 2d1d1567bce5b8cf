package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/onsi/ginkgo/v2/types"
)

// run has every spec of the suite by name, with those that the run left out.
type run map[string]outcome

type outcome struct {
	ran bool
	// failure is empty if the spec passed, or was left out.
	failure string
}

// parseReport reads Ginkgo's JSON report. It refuses a run that was cut short, whose missing specs would go unjudged.
func parseReport(content []byte) (run, error) {
	var suites []types.Report
	if err := json.Unmarshal(content, &suites); err != nil {
		return nil, err
	}
	if len(suites) != 1 {
		return nil, fmt.Errorf("it has %d suites, not one", len(suites))
	}
	if reasons := suites[0].SpecialSuiteFailureReasons; len(reasons) > 0 {
		return nil, fmt.Errorf("the run did not finish: %s", strings.Join(reasons, "; "))
	}
	specs := run{}
	var anyRan bool
	for _, spec := range suites[0].SpecReports {
		name := spec.FullText()
		switch {
		case spec.LeafNodeType != types.NodeTypeIt:
			if spec.Failed() {
				return nil, fmt.Errorf("%s failed: %s", spec.LeafNodeType, describe(spec))
			}
		case spec.NumAttempts == 0:
			if _, seen := specs[name]; !seen {
				specs[name] = outcome{}
			}
		case specs[name].ran:
			return nil, fmt.Errorf("two specs are named %q", name)
		default:
			specs[name] = outcome{ran: true, failure: describe(spec)}
			anyRan = true
		}
	}
	if !anyRan {
		return nil, errors.New("no spec has run")
	}
	return specs, nil
}

// describe says in one line why a spec did not pass. One that skipped itself has shown nothing, so it did not pass either.
func describe(spec types.SpecReport) string {
	if spec.State == types.SpecStatePassed {
		return ""
	}
	const limit = 200
	message := []rune(strings.Join(strings.Fields(spec.Failure.Message), " "))
	if len(message) > limit {
		message = append(message[:limit], []rune("...")...)
	}
	at := spec.Failure.Location
	return fmt.Sprintf("%s at %s:%d: %s", spec.State, path.Base(at.FileName), at.LineNumber, string(message))
}
