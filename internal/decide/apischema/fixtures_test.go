package apischema_test

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
)

type (
	props = apiextensionsv1.JSONSchemaProps
	crd   = apiextensionsv1.CustomResourceDefinition
	spec  = v1alpha1.APIResourceSchemaSpec
)

// The schemas of spec that the tests of versions use.
const (
	small   = "{type: object, properties: {size: {type: integer}}}"
	large   = "{type: object, properties: {size: {type: integer}, tier: {type: string}}}"
	strict  = "{type: object, required: [size], properties: {size: {type: integer}}}"
	renamed = "{type: object, properties: {capacity: {type: integer}}}"
)

var extensions = strings.NewReplacer("x-", "x-kubernetes-", "PRESERVE", "x-kubernetes-preserve-unknown-fields: true")

func fromYAML[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(extensions.Replace(text)), &value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// version makes a version from the schema of its spec.
func version(name string, schema props) apiextensionsv1.CustomResourceDefinitionVersion {
	return apiextensionsv1.CustomResourceDefinitionVersion{Name: name, Served: true, Schema: &apiextensionsv1.CustomResourceValidation{
		OpenAPIV3Schema: &props{Type: "object", Properties: map[string]props{"spec": schema}},
	}}
}

// widgets makes a CRD that stores its first version.
func widgets(versions ...apiextensionsv1.CustomResourceDefinitionVersion) *crd {
	versions[0].Storage = true
	return &crd{ObjectMeta: metav1.ObjectMeta{Name: "widgets.example.com"}, Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: "example.com", Scope: apiextensionsv1.NamespaceScoped, Versions: versions,
		Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: "widgets", Singular: "widget", Kind: "Widget", ListKind: "WidgetList"},
	}}
}

// widgetsOf takes names of versions and schemas in turn.
func widgetsOf(t testing.TB, pairs ...string) *crd {
	t.Helper()
	var versions []apiextensionsv1.CustomResourceDefinitionVersion
	for i := 0; i < len(pairs); i += 2 {
		versions = append(versions, version(pairs[i], fromYAML[props](t, pairs[i+1])))
	}
	return widgets(versions...)
}

func specOf(t testing.TB, pairs ...string) spec {
	t.Helper()
	return imported(t, widgetsOf(t, pairs...))
}

func imported(t interface{ Fatal(...any) }, definition *crd) spec {
	result, err := apischema.FromCRD(definition)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// refusalOf returns why an API server would not take a CRD.
func refusalOf(t testing.TB, definition *crd) error {
	definition = definition.DeepCopy()
	apiextensionsv1.SetDefaults_CustomResourceDefinition(definition)
	var internal apiextensions.CustomResourceDefinition
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(definition, &internal, nil); err != nil {
		return err
	}
	return crdvalidation.ValidateCustomResourceDefinition(t.Context(), &internal).ToAggregate()
}

// patience tells bounded work from unbounded, on a busy machine with the race detector.
const patience = 30 * time.Second
