package workspace_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

var at = field.NewPath("spec", "path")

// treeOf names each Workspace, and its home, after its path's last segment.
func treeOf(paths ...string) workspace.Tree {
	var workspaces []v1alpha1.Workspace
	for _, path := range paths {
		name := path[strings.LastIndex(path, ":")+1:]
		workspaces = append(workspaces, v1alpha1.Workspace{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       v1alpha1.WorkspaceSpec{Path: path, Namespace: name},
		})
	}
	return workspace.NewTree(workspaces, "holdfast-system")
}

// typedPaths returns the answer that testdata/paths.tsv gives to each path.
func typedPaths(t testing.TB) map[string]string {
	t.Helper()
	data, err := os.ReadFile("testdata/paths.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]string{}
	for _, row := range regexp.MustCompile(`(?m)^\|(.*)\|\t(.*)$`).FindAllStringSubmatch(string(data), -1) {
		rows[row[1]] = row[2]
	}
	if len(rows) != strings.Count(string(data), "\n|") {
		t.Fatalf("only %d rows could be read", len(rows))
	}
	return rows
}

// expect fails unless err is nil for an empty want, or else ends with it.
func expect(t *testing.T, path string, err *field.Error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || (err != nil && !strings.HasSuffix(err.Error(), want)) {
		t.Errorf("%.80q: got %v, want %q", path, err, want)
	}
}

func TestTypedPaths(t *testing.T) {
	tree := treeOf("root", "root:compute", "root:team")
	characters := map[string]string{"root:team_a": "'_'", "root:équipe": "'é'"}
	for path, answer := range typedPaths(t) {
		err := tree.CheckReference(at, path)
		causes, refused := strings.CutPrefix(answer, "refused: ")
		if refused != (err != nil) {
			t.Errorf("%q: got %v, want %s", path, err, answer)
		}
		if !refused || err == nil {
			continue
		}
		got := strings.ReplaceAll(err.Error(), `"`, "")
		for want := range strings.SplitSeq("spec.path; "+causes, "; ") {
			want = strings.NewReplacer(
				"suggests path", "use path", "suggests", "the nearest existing path is", "names the character", characters[path],
			).Replace(want)
			if !strings.Contains(got, want) {
				t.Errorf("%q: got %v, want %q", path, err, want)
			}
		}
	}
}

func TestNearestPath(t *testing.T) {
	tree := treeOf("root", "root:compute", "root:team", "root:team-a", "root:team:payments")
	for typed, want := range map[string]string{
		"root:team:":             "root:team",
		"root::team":             "root:team",
		"root:team\n":            "root:team",
		"root:-team":             "root:team",
		"root:team_a":            "root:team-a",
		"rot:team":               "root:team",
		"root:*":                 "root",
		"root:équipe":            "root",
		"2x7kq0w9zr4mb1fd:team":  "root:team",
		"payments":               "root:team:payments",
		"root:taem:paymnets":     "root:team:payments",
		"root:team:nothing:like": "root:team",
		"root:gone:kubernetes":   "root",
		"https://127.0.0.1":      "root",
		"https://127.0.0.1/clusters/root:team/apis": "root:team",
	} {
		expect(t, typed, tree.CheckReference(at, typed), `the nearest existing path is "`+want+`"`)
	}
	expect(t, "root", treeOf().CheckReference(at, "root"), "no such workspace")
}

func TestNearestName(t *testing.T) {
	tree := treeOf("root", "root:team", "root:team:payments")
	for typed, want := range map[string]string{"taem": "team", "TEAM": "team", "root.team.payments": "payments", "billing": ""} {
		if got := tree.NearestName(typed); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestNewPath(t *testing.T) {
	deep := "root" + strings.Repeat(":"+strings.Repeat("a", 62), 8)
	tree := treeOf("root", "root:team", deep)
	for path, want := range map[string]string{
		"root:other":                      "",
		"root:team:kubernetes":            "",
		deep + ":abc":                     "",
		deep + ":abcd":                    "may not be more than 512 bytes",
		"root:" + strings.Repeat("a", 63): "",
		"root:" + strings.Repeat("a", 64): "at most 63 characters",
		"root":                            `Workspace "root" already has this path`,
		"root:taem:dev":                   `its parent "root:taem" does not exist; the nearest existing path is "root:team"`,
		"root/team/dev":                   `the separator is a colon; did you mean "root:team:dev"?`,
		"platformservices":                `must start with root; did you mean "root:platformservices"?`,
		"":                                "has an empty segment",
	} {
		expect(t, path, tree.CheckNewPath(at, path), want)
	}
	expect(t, "root", treeOf().CheckNewPath(at, "root"), "")
}

func TestHugePathIsNotEchoed(t *testing.T) {
	huge := "root" + strings.Repeat(":a", 1<<20)
	if err := treeOf("root").CheckReference(at, huge); err == nil || len(err.Error()) > 100 {
		t.Errorf("got %.200v", err)
	}
}

func FuzzPath(f *testing.F) {
	for path := range typedPaths(f) {
		f.Add(path)
	}
	tree := treeOf("root", "root:compute", "root:team")
	free := regexp.MustCompile(`^root(:team|:compute)?:[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	suggestion := regexp.MustCompile(`(?:nearest existing path is|use path) "([^"]*)"`)
	f.Fuzz(func(t *testing.T, path string) {
		exists := tree.ByPath(path) != nil
		if err := tree.CheckNewPath(at, path); (err == nil) != (free.MatchString(path) && !exists) {
			t.Errorf("as a new path, got %v", err)
		}
		err := tree.CheckReference(at, path)
		if (err == nil) != (exists || path == "") {
			t.Fatalf("as a reference, got %v", err)
		}
		if err != nil && len(path) <= workspace.MaxPathLength {
			if found := suggestion.FindStringSubmatch(err.Detail); found == nil || tree.ByPath(found[1]) == nil {
				t.Errorf("no existing path is suggested: %v", err)
			}
		}
	})
}
