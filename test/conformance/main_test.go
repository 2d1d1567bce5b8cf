package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2/types"
)

func ran(name string, state types.SpecState) types.SpecReport {
	spec := types.SpecReport{ContainerHierarchyTexts: []string{"Pods"}, LeafNodeText: name, LeafNodeType: types.NodeTypeIt, State: state, NumAttempts: 1}
	if state != types.SpecStatePassed {
		spec.Failure = types.Failure{Message: "no pod\n  came", Location: types.CodeLocation{FileName: "e2e/pods.go", LineNumber: 7}}
	}
	return spec
}

func passed(name string) types.SpecReport { return ran(name, types.SpecStatePassed) }
func failed(name string) types.SpecReport { return ran(name, types.SpecStateFailed) }

func leftOut(name string) types.SpecReport {
	spec := passed(name)
	spec.State, spec.NumAttempts = types.SpecStateSkipped, 0
	return spec
}

func report(specs ...types.SpecReport) types.Report { return types.Report{SpecReports: specs} }

func write(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func writeReport(t *testing.T, r types.Report) string {
	t.Helper()
	content, err := json.Marshal([]types.Report{r})
	if err != nil {
		t.Fatal(err)
	}
	return write(t, content)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestCheck(t *testing.T) {
	const listsB = "[{spec: Pods b, fails: [cluster], reason: two clusters}]"
	const oneSurprise = "does not expect: 1"
	both := report(passed("a"), passed("b"))
	for name, c := range map[string]struct {
		list        string
		node, hub   types.Report
		prints, err string
	}{
		"no difference": {node: both, hub: both,
			prints: "On the node, 2 of 2 specs pass.\n\nThrough a cluster hub, 2 of the 2 that pass on the node pass.\n"},
		"a listed failure": {list: listsB, node: both, hub: report(passed("a"), failed("b")),
			prints: "1 of the 2 that pass on the node pass.\n  known: Pods b\n      two clusters\n"},
		"an unlisted failure": {node: both, hub: report(passed("a"), failed("b")),
			prints: "FAILS, AND IS NOT LISTED: Pods b\n      failed at pods.go:7: no pod came\n", err: oneSurprise},
		"a failure that is listed for the other hub": {list: "[{spec: Pods b, fails: [control-plane], reason: r}]",
			node: both, hub: report(passed("a"), failed("b")), prints: "NOT LISTED: Pods b", err: oneSurprise},
		"a listed pass": {list: listsB, node: both, hub: both, prints: "PASSES, AND IS LISTED: Pods b", err: oneSurprise},
		"a listed spec that does not exist": {list: listsB, node: report(passed("a")), hub: report(passed("a")),
			prints: "DOES NOT EXIST: Pods b", err: oneSurprise},
		"a listed spec outside the focus": {list: listsB, node: both, hub: report(passed("a"), leftOut("b")), prints: "1 of the 1 that"},
		"a spec that skips itself through the hub": {node: both, hub: report(passed("a"), ran("b", types.SpecStateSkipped)),
			prints: "NOT LISTED: Pods b\n      skipped at", err: oneSurprise},
		"a listed failure on the node does not count": {list: "[{spec: Pods b, fails: [node], reason: r}]",
			node: report(passed("a"), failed("b")), hub: report(passed("a"), failed("b")), prints: "1 of the 1 that"},
		"an unlisted failure on the node": {node: report(passed("a"), failed("b")), hub: both,
			prints: "1 of 2 specs pass.\n  FAILS, AND IS NOT LISTED: Pods b", err: oneSurprise},
		"a node report with a narrower focus": {node: report(passed("a"), leftOut("b")), hub: both, err: "not in the node's report"},
		"a focus that matches nothing":        {node: both, hub: report(leftOut("a"), leftOut("b")), err: "no spec has run"},
		"two specs of one name":               {node: both, hub: report(failed("a"), passed("a")), err: "two specs are named"},
		"a namesake that was left out": {node: both, hub: report(passed("a"), failed("b"), leftOut("b")),
			prints: "NOT LISTED: Pods b", err: oneSurprise},
		"an interrupted run": {node: both, err: "did not finish: Interrupted",
			hub: types.Report{SpecReports: both.SpecReports, SpecialSuiteFailureReasons: []string{"Interrupted"}}},
		"a failure outside the specs": {node: both, err: "AfterSuite failed",
			hub: report(passed("a"), types.SpecReport{LeafNodeType: types.NodeTypeAfterSuite, State: types.SpecStateFailed})},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			err := check(&out, []string{write(t, []byte(c.list)), "node=" + writeReport(t, c.node), "cluster=" + writeReport(t, c.hub)})
			wantError(t, err, c.err)
			if !strings.Contains(out.String(), c.prints) {
				t.Errorf("printed:\n%s\nwhich lacks:\n%s", &out, c.prints)
			}
		})
	}
}

func TestParseList(t *testing.T) {
	for name, c := range map[string]struct{ list, err string }{
		"a reason for each hub": {list: "[{spec: a, fails: [cluster], reason: r}, {spec: a, fails: [control-plane], reason: s}]"},
		"no reason":             {list: "[{spec: a, fails: [cluster], reason: ' '}]", err: "entry 1 needs"},
		"no place":              {list: "[{spec: a, reason: r}]", err: "entry 1 needs"},
		"an unknown place":      {list: "[{spec: a, fails: [hub], reason: r}]", err: `"hub" is not one of`},
		"an unknown field":      {list: "[{spec: a, fails: [cluster], reason: r, flaky: true}]", err: "flaky"},
		"a spec twice":          {list: "[{spec: a, fails: [cluster], reason: r}, {spec: a, fails: [cluster], reason: s}]", err: "listed twice"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := parseList([]byte(c.list))
			wantError(t, err, c.err)
		})
	}
}

// The run takes long, so a mistake in the list's form should show before it.
func TestTheListParses(t *testing.T) {
	if _, err := load("differences.yaml", parseList); err != nil {
		t.Fatal(err)
	}
}
