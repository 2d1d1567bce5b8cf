package link

import (
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]Request{
		"GET /":                               {Verb: "get"},
		"GET /apis/apps/v1":                   {Verb: "get"},
		"GET /api/v1/namespaces":              {Verb: "list", Resource: "namespaces"},
		"DELETE /api/v1/namespaces/a":         {Verb: "delete", Resource: "namespaces", Namespace: "a", Name: "a"},
		"PUT /api/v1/namespaces/a/finalize":   {Verb: "update", Resource: "namespaces", Subresource: "finalize", Namespace: "a", Name: "a"},
		"DELETE /api/v1/namespaces/a/secrets": {Verb: "deletecollection", Resource: "secrets", Namespace: "a"},
		"POST /api/v1/nodes?dryRun=All":       {Verb: "create", Resource: "nodes", DryRun: true},

		"GET /api/v1/pods?watch=true&sendInitialEvents=true":    {Verb: "watch", Resource: "pods", InitialEvents: true},
		"PATCH /apis/apps/v1/namespaces/a/deployments/b/status": {Verb: "patch", Group: "apps", Resource: "deployments", Subresource: "status", Namespace: "a", Name: "b"},
	} {
		method, url, _ := strings.Cut(line, " ")
		want.Path, _, _ = strings.Cut(url, "?")
		NewWithT(t).Expect(parse(httptest.NewRequest(method, url, nil))).To(Equal(want), line)
	}
}
