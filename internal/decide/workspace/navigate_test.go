package workspace_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestNavigate(t *testing.T) {
	tree := treeOf("root", "root:team", "root:team:dev", "root:other")
	for _, tc := range []struct{ from, typed, want, complaint string }{
		{from: "root", typed: "team", want: "root:team"},
		{from: "root", typed: "team:dev", want: "root:team:dev"},
		{from: "root:team:dev", typed: "..", want: "root:team"},
		{from: "root:team", typed: "root", want: "root"},
		{from: "", typed: "root:other", want: "root:other"},
		{from: "root", typed: "..", complaint: "root has no parent"},
		{from: "root", typed: "", complaint: "empty"},
		{from: "root", typed: "taem", complaint: `no such workspace; the nearest existing path is "root:team"`},
		{from: "root:team", typed: "other", complaint: `the nearest existing path is "root:other"`},
		{from: "root:team", typed: "Dev", complaint: `lower case only; the nearest existing path is "root:team:dev"`},
		{from: "root:other", typed: "root/team", complaint: `"root/team": the separator is a colon; the nearest existing path is "root:team"`},
		{from: "root", typed: "team/dev", complaint: `the separator is a colon; the nearest existing path is "root:team:dev"`},
		{from: "root:other", typed: "rot:team", complaint: `must start with root; the nearest existing path is "root:team"`},
		{from: "root", typed: strings.Repeat("a", 600), complaint: "at most 512"},
	} {
		t.Run(tc.from+" "+tc.want+tc.complaint, func(t *testing.T) {
			g := NewWithT(t)
			w, err := tree.Navigate(tc.from, tc.typed)
			if tc.complaint != "" {
				g.Expect(err).To(MatchError(ContainSubstring(tc.complaint)))
			} else {
				g.Expect(w, err).To(HaveField("Spec.Path", tc.want))
			}
		})
	}
}
