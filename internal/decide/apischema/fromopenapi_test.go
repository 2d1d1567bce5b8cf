package apischema_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/openapi/openapitest" //nolint:depguard // It only holds real documents.
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
)

func fromOpenAPI(doc []byte, gvk schema.GroupVersionKind, resource metav1.APIResource, subresources []string) (spec, error) {
	parsed, err := apischema.ParseOpenAPI(doc)
	if err != nil {
		return spec{}, err
	}
	return parsed.Spec(gvk, resource, subresources)
}

func builtIn(t *testing.T, path string, gvk schema.GroupVersionKind, subresources ...string) spec {
	t.Helper()
	g := NewWithT(t)
	paths, err := openapitest.NewEmbeddedFileClient().Paths()
	g.Expect(err).NotTo(HaveOccurred())
	doc, err := paths[path].Schema("application/json")
	g.Expect(err).NotTo(HaveOccurred())
	result, err := fromOpenAPI(doc, gvk, metav1.APIResource{Name: strings.ToLower(gvk.Kind) + "s", Namespaced: true}, subresources)
	g.Expect(err).NotTo(HaveOccurred())
	return result
}

func TestBuiltInKindsMakeValidCRDs(t *testing.T) {
	for path, kinds := range map[string][]string{
		"api/v1":        {"Pod", "Service", "Secret", "ConfigMap", "PersistentVolumeClaim"},
		"apis/apps/v1":  {"Deployment", "StatefulSet", "DaemonSet", "ControllerRevision"},
		"apis/batch/v1": {"Job", "CronJob"},
	} {
		_, name, _ := strings.Cut(path, "/")
		groupVersion, _ := schema.ParseGroupVersion(name)
		for _, kind := range kinds {
			t.Run(kind, func(t *testing.T) {
				g := NewWithT(t)
				result := builtIn(t, path, groupVersion.WithKind(kind), "status", "scale")
				g.Expect(string(result.Versions[0].Schema.Raw)).NotTo(Or(ContainSubstring(`"description":"`), ContainSubstring("$ref")))
				g.Expect(result.Versions[0].Subresources.Scale != nil).To(Equal(kind == "Deployment" || kind == "StatefulSet"))
				result.Group = "example.com"
				g.Expect(refusalOf(t, apischema.ToCRD(result, nil))).To(Succeed())
			})
		}
	}
}

func TestPruneABuiltInKind(t *testing.T) {
	g := NewWithT(t)
	pruner, err := apischema.NewPruner(builtIn(t, "apis/apps/v1", schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}), "v1")
	g.Expect(err).NotTo(HaveOccurred())
	deployment := func(unknown string) map[string]any {
		return fromYAML[map[string]any](t, strings.ReplaceAll(`{UNKNOWN apiVersion: apps/v1, kind: Deployment, metadata: {name: a, later: 1}, spec: {
			strategy: {rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}},
			template: {
				metadata: {UNKNOWN creationTimestamp: null, labels: {a: b}, annotations: {c: d}},
				spec: {containers: [{name: a}, {UNKNOWN name: b, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}}}`, "UNKNOWN", unknown))
	}
	objects, dropped := []map[string]any{deployment("later: {a: 1},"), deployment("later: 1,")}, make([][]string, 2)
	var running sync.WaitGroup
	for i := range objects {
		running.Go(func() { dropped[i] = pruner.Prune(objects[i]) })
	}
	running.Wait()
	g.Expect(dropped).To(HaveEach(HaveExactElements("later", "spec.template.metadata.later", "spec.template.spec.containers[1].later")))
	g.Expect(objects).To(HaveEach(Equal(deployment(""))))
	g.Expect(pruner.Prune(objects[0])).To(BeEmpty())
}

func TestPruneACustomResource(t *testing.T) {
	g := NewWithT(t)
	target := specOf(t, "v1", "{type: object, properties: {open: {type: object, PRESERVE}, closed: "+small+"}}")
	pruner, err := apischema.NewPruner(target, "v1")
	g.Expect(err).NotTo(HaveOccurred())
	object := fromYAML[map[string]any](t, "{kind: Widget, metadata: {name: a}, spec: {open: {a: {b: 1}}, closed: {size: 1, tier: a}}}")
	g.Expect(pruner.Prune(object)).To(HaveExactElements("spec.closed.tier"))
	g.Expect(object).To(Equal(fromYAML[map[string]any](t, "{kind: Widget, metadata: {name: a}, spec: {open: {a: {b: 1}}, closed: {size: 1}}}")))
	g.Expect(apischema.NewPruner(target, "v2")).Error().To(MatchError("widgets.example.com is not served in version v2"))
}

// fromDefinitions imports a kind whose spec is the definition "d0". "@name" is a reference.
func fromDefinitions(t *testing.T, definitions string) (spec, error) {
	t.Helper()
	doc, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(extensions.Replace(`{components: {schemas: {
		Widget: {type: object, properties: {spec: {@d0}}, x-group-version-kind: [{group: example.com, version: v1, kind: Widget}]},
		`+definitions+`}}}`), "@", `$ref: `)))
	if err != nil {
		t.Fatal(err)
	}
	doc = []byte(strings.ReplaceAll(string(doc), `"$ref":"`, `"$ref":"#/components/schemas/`))
	return fromOpenAPI(doc, schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}, metav1.APIResource{Name: "widgets", Namespaced: true}, nil)
}

func TestFromOpenAPIResolves(t *testing.T) {
	for name, c := range map[string]struct{ definitions, want string }{
		"allOf":         {"d0: {allOf: [{@d1}, {properties: {tier: {type: string, default: ''}}}], description: a}, d1: " + small, large},
		"a cycle":       {"d0: {type: object, properties: {next: {@d0}}}", "{type: object, properties: {next: {PRESERVE}}}"},
		"int-or-string": {"d0: {type: string, format: int-or-string}", "{x-int-or-string: true}"},
		"a quantity":    {"d0: {@io.k8s.apimachinery.pkg.api.resource.Quantity}", "{x-int-or-string: true}"},
		"a raw object":  {"d0: {type: object}", "{type: object, PRESERVE}"},
		"any values":    {"d0: {type: object, additionalProperties: true}", "{type: object, additionalProperties: {PRESERVE}}"},
		"a null field":  {"d0: {properties: {a: null}}", "{type: object, properties: {a: {PRESERVE}}}"},
		"a required key": {"d0: {type: array, x-list-type: map, x-list-map-keys: [size], items: " + strict + "}",
			"{type: array, x-list-type: map, x-list-map-keys: [size], items: " + strict + "}"},
		"an optional key": {"d0: {type: array, x-list-type: map, x-list-map-keys: [size], items: " + small + "}", "{type: array, items: " + small + "}"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got, err := fromDefinitions(t, c.definitions)
			g.Expect(err).NotTo(HaveOccurred())
			want := specOf(t, "v1", c.want)
			g.Expect(got.Versions[0].Schema.Raw).To(MatchJSON(want.Versions[0].Schema.Raw))
			g.Expect(got).To(Equal(want))
		})
	}
}

func TestFromOpenAPIRefuses(t *testing.T) {
	chain := func(length int, link, end string) string {
		var all strings.Builder
		for i := range length {
			fmt.Fprintf(&all, "d%d: %s, ", i, strings.ReplaceAll(link, "NEXT", fmt.Sprintf("{@d%d}", i+1)))
		}
		return fmt.Sprintf("%s d%d: %s", &all, length, end)
	}
	const doubling = "{type: object, properties: {a: NEXT, b: NEXT}}"
	for name, c := range map[string]struct {
		definitions string
		want        types.GomegaMatcher
	}{
		"exponential fields":   {chain(50, doubling, small), MatchError(apischema.ErrTooBig)},
		"exponential allOf":    {chain(50, "{allOf: [NEXT, NEXT]}", "{}"), MatchError(apischema.ErrTooBig)},
		"a long enum, often":   {chain(10, doubling, "{type: string, enum: ["+strings.Repeat("a", 1<<19)+"]}"), MatchError(apischema.ErrTooBig)},
		"deep references":      {chain(5000, "{type: array, items: NEXT}", small), MatchError(apischema.ErrTooDeep)},
		"deep maps":            {"d0: " + strings.Repeat("{additionalProperties: ", 1000) + "{}" + strings.Repeat("}", 1000), MatchError(apischema.ErrTooDeep)},
		"a dangling reference": {"d0: {@absent}", MatchError(ContainSubstring(`"absent"`))},
		"a malformed type":     {"d0: {type: 1}", MatchError(ContainSubstring(`definition of "d0"`))},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := fromDefinitions(t, c.definitions)
			NewWithT(t).Expect(err).To(c.want)
		})
	}
	for doc, want := range map[string]string{"{}": "does not describe", "<html>": "reading the OpenAPI document", strings.Repeat(" ", 17<<20): "over 16 MiB"} {
		_, err := fromOpenAPI([]byte(doc), schema.GroupVersionKind{Version: "v1", Kind: "Pod"}, metav1.APIResource{}, nil)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
