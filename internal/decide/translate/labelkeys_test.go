package translate

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestLabelKeysAreUnmerged(t *testing.T) {
	const (
		in    = `{key: rev, operator: In, values: ["1"]}`
		notIn = `{key: rev, operator: NotIn, values: ["1"]}`
		other = `{key: rev, operator: NotIn, values: ["0"]}`
	)
	term := func(keys, expressions string) string {
		if expressions != "" {
			expressions = "matchExpressions: [" + expressions + "]"
		}
		return fmt.Sprintf(`{labelSelector: {%s}, %s}`, expressions, keys)
	}
	const match, mismatch = "matchLabelKeys: [rev]", "mismatchLabelKeys: [rev]"
	labelled := map[string]string{"rev": "1"}
	for name, test := range map[string]struct {
		labels       map[string]string
		stored, want string
	}{
		"a match":                      {labelled, term(match, in), term(match, "")},
		"a mismatch":                   {labelled, term(mismatch, notIn), term(mismatch, "")},
		"beside the user's expression": {labelled, term(mismatch, other+","+notIn), term(mismatch, other)},
		"a server that does not merge": {labelled, term(match, ""), term(match, "")},
		"a label that the Pod lacks":   {nil, term(mismatch, notIn), term(mismatch, notIn)},
		"a label that has changed":     {map[string]string{"rev": "2"}, term(match, in), term("", in)},
		"no keys":                      {labelled, term("", in), term("", in)},
		"no selector":                  {labelled, "{" + match + "}", "{" + match + "}"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			everywhere := func(term string) (spec fields) {
				affinity := fmt.Sprintf(`{requiredDuringSchedulingIgnoredDuringExecution: [%s],
					preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: %[1]s}]}`, term)
				g.Expect(yaml.Unmarshal(fmt.Appendf(nil, `{topologySpreadConstraints: [%s], affinity: {podAffinity: %s, podAntiAffinity: %[2]s}}`, term, affinity), &spec)).To(Succeed())
				return spec
			}
			spec := everywhere(test.stored)
			UnmergeLabelKeys(spec, test.labels)
			g.Expect(spec).To(Equal(everywhere(test.want)))
			if name == "a match" {
				spec = everywhere(test.stored)
				dropMergedLabelKeys(spec, test.labels)
				g.Expect(spec).To(Equal(everywhere(term("", in))))
			}
		})
	}
}
