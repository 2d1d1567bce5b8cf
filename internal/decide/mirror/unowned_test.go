package mirror

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestRunsUnowned(t *testing.T) {
	owned := fields{"ownerReferences": []any{fields{"kind": "Deployment", "name": "web"}}}
	terminating := fields{"deletionTimestamp": "2026-01-01T00:00:00Z"}
	for name, test := range map[string]struct {
		kind   *Kind
		object fields
		want   bool
	}{
		"a bare Pod":                  {Pods, fields{"kind": "Pod"}, true},
		"a finished one":              {Pods, fields{"kind": "Pod", "status": fields{"phase": "Succeeded"}}, false},
		"a terminating one":           {Pods, fields{"kind": "Pod", "metadata": terminating}, false},
		"a copy":                      {Pods, fields{omissionField: string(Excluded)}, false},
		"a bare ReplicaSet":           {ReplicaSets, fields{"spec": fields{"replicas": int64(2)}}, true},
		"one that is scaled to zero":  {ReplicaSets, fields{"spec": fields{"replicas": int64(0)}}, false},
		"one that a Deployment owns":  {ReplicaSets, fields{"metadata": owned, "spec": fields{"replicas": int64(2)}}, false},
		"a kind that runs no process": {Secrets, fields{}, false},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(test.kind.RunsUnowned(&Object{Object: test.object})).To(Equal(test.want))
		})
	}
}
