package observe

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// serveDiscovery starts a server that lists a few resources, and fails to list the group broken.io.
func serveDiscovery(t *testing.T) *rest.Config {
	mux := http.NewServeMux()
	serve := func(path string, body any) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			if err := json.NewEncoder(w).Encode(body); err != nil {
				t.Error(err)
			}
		})
	}
	resource := func(prefix, groupVersion, kind string, shortNames ...string) {
		singular := strings.ToLower(kind)
		serve(prefix+groupVersion, metav1.APIResourceList{GroupVersion: groupVersion, APIResources: []metav1.APIResource{
			{Name: singular + "s", SingularName: singular, Kind: kind, ShortNames: shortNames, Namespaced: true},
			{Name: singular + "s/scale", Kind: "Scale", Namespaced: true},
		}})
	}
	group := func(name string, versions ...string) metav1.APIGroup {
		g := metav1.APIGroup{Name: name}
		for _, version := range versions {
			g.Versions = append(g.Versions, metav1.GroupVersionForDiscovery{GroupVersion: name + "/" + version, Version: version})
		}
		g.PreferredVersion = g.Versions[0]
		return g
	}
	serve("/api", metav1.APIVersions{Versions: []string{"v1"}})
	serve("/apis", metav1.APIGroupList{Groups: []metav1.APIGroup{
		group("apps", "v1"), group("serving.knative.dev", "v1"), group("example.com", "v2", "v1"), group("broken.io", "v1"),
	}})
	resource("/api/", "v1", "Service", "svc")
	resource("/apis/", "apps/v1", "Deployment", "deploy")
	resource("/apis/", "serving.knative.dev/v1", "Service", "ksvc")
	resource("/apis/", "example.com/v2", "Widget")
	resource("/apis/", "example.com/v1", "Widget")
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL, QPS: -1}
}

func TestFindResource(t *testing.T) {
	hub := serveDiscovery(t)
	for typed, want := range map[string]string{
		"deploy":                 "apps/v1 deployments",
		"Deployment":             "apps/v1 deployments",
		"deployments.v1.apps":    "apps/v1 deployments",
		"service":                "v1 services",
		"svc.v1":                 "v1 services",
		"Service.core":           "v1 services",
		"ksvc":                   "serving.knative.dev/v1 services",
		"service.serving":        "serving.knative.dev/v1 services",
		"widget":                 "example.com/v2 widgets",
		"widgets.v1.example.com": "example.com/v1 widgets",
		"deployments.v1.app":     "apps/v1 deployments",
		"deploy.core":            `the hub serves no kind "deploy.core" (did you mean deployments.apps?)`,
		"deploy.v9.apps":         `the hub serves no kind "deploy.v9.apps" (did you mean deployments.apps?)`,
		"deploymnet":             `the hub serves no kind "deploymnet" (did you mean deployments.apps?)`,
		"widgets.v3.example.com": `the hub serves no kind "widgets.v3.example.com" (did you mean widgets.example.com?)`,
		"gizmo":                  `the hub serves no kind "gizmo"; it could not list the groups broken.io`,
	} {
		found, err := findResource(t.Context(), hub, typed)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(found.Resource.GroupVersion(), " ", found.Resource.Resource)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}
