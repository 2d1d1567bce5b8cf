package override_test

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/override"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

const (
	deployment = `{apiVersion: apps/v1, kind: Deployment,
  metadata: {name: web, namespace: shop, uid: u, resourceVersion: "7", finalizers: [f], labels: {app: web}, annotations: {workload.kcp.io/stateful: "true"}},
  spec: {replicas: 1, template: {metadata: {labels: {app: web}, annotations: {workload.kcp.io/api-server: hub}},
    spec: {containers: [{name: web, image: "example.com/web:1"}, {name: log, image: nginx}]}}},
  status: {replicas: 1}}`
	configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}, data: {a: "1", b: "2"}}`
	// Its password is hunter2.
	secret = `{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, type: Opaque, data: {password: aHVudGVyMg==}}`
	widget = `{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: shop}, spec: {parts: [{name: a}], size: 9007199254740993}}`
)

var (
	widgets = &translate.Kind{GroupVersionResource: schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}, Name: "Widget", Definition: "crd"}
	paris   = target("paris", map[string]string{"region": "eu", "example.com/zone": "a", "empty": "", "field": "finalizers", "owner": "workload.kcp.io"})
)

func target(name string, labels map[string]string) *v1alpha1.SyncTarget {
	return &v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
}

func decode[T any](t *testing.T, manifest string) (value T) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(manifest))
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func object(t *testing.T, manifest string) (*translate.Kind, *translate.Object) {
	t.Helper()
	o := &translate.Object{Object: decode[map[string]any](t, manifest)}
	if i := slices.IndexFunc(translate.Kinds, func(k *translate.Kind) bool { return k.Name == o.GetKind() }); i >= 0 {
		return translate.Kinds[i], o
	}
	return widgets, o
}

func named(t *testing.T, name, spec string) v1alpha1.Override {
	t.Helper()
	return v1alpha1.Override{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: decode[v1alpha1.OverrideSpec](t, spec)}
}

// inParis returns the rules of an Override named eu.
func inParis(t *testing.T, rules string) *override.Rules {
	t.Helper()
	return override.Compile([]v1alpha1.Override{named(t, "eu", `{rules: [`+rules+`]}`)}).For(paris)
}
