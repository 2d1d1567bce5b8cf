package resourcename_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/internal/cli/resourcename"
)

func TestFind(t *testing.T) {
	hub := resourcename.Discovery{FailedGroups: []string{"broken.io"}, Lists: []*metav1.APIResourceList{
		served("v1", "services", "Service", "svc"), served("apps/v1", "deployments", "Deployment", "deploy"),
		served("serving.knative.dev/v1", "services", "Service", "ksvc"),
		served("example.com/v2", "widgets", "Widget"), served("example.com/v1", "widgets", "Widget"),
	}}
	for typed, want := range map[string]string{
		"deploy":                 "apps/v1 deployments",
		"Deployment":             "apps/v1 deployments",
		"deployments.v1.apps":    "apps/v1 deployments",
		"service":                "v1 services",
		"ksvc":                   "serving.knative.dev/v1 services",
		"service.serving":        "serving.knative.dev/v1 services",
		"widget":                 "example.com/v2 widgets",
		"widgets.v1.example.com": "example.com/v1 widgets",
		"deploymnet":             `the hub serves no kind "deploymnet" (did you mean deployments.apps?)`,
		"widgets.v3.example.com": `the hub serves no kind "widgets.v3.example.com" (did you mean widgets.example.com?)`,
		"gizmo":                  `the hub serves no kind "gizmo"; it could not list the groups broken.io`,
	} {
		found, err := hub.Find(typed)
		got := fmt.Sprint(found.GroupVersion(), " ", found.Resource)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}
