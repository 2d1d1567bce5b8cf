package envtest_test

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// sizeSchema is the usual spec of a database.
const sizeSchema = `{properties: {size: {type: integer, maximum: 10}, replicas: {type: integer}}}`

// databases is a custom resource in a group of its own, so that specs do not share it.
type databases struct{ group string }

func newDatabases() databases { return databases{uniqueName("g") + ".example.com"} }

func (d databases) resource() v1alpha1.GroupResource {
	return v1alpha1.GroupResource{Group: d.group, Resource: "databases"}
}

// version returns a served version whose spec has that schema, given in YAML.
func (d databases) version(name, spec string) apiextensionsv1.CustomResourceDefinitionVersion {
	GinkgoHelper()
	schema := apiextensionsv1.JSONSchemaProps{Type: "object"}
	Expect(yaml.UnmarshalStrict([]byte(spec), &schema)).To(Succeed())
	return apiextensionsv1.CustomResourceDefinitionVersion{
		Name: name, Served: true, Storage: true,
		Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{
			Type:       "object",
			Properties: map[string]apiextensionsv1.JSONSchemaProps{"spec": schema, "status": {Type: "object", XPreserveUnknownFields: new(true)}},
		}},
		Subresources: &apiextensionsv1.CustomResourceSubresources{
			Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
			Scale:  &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.replicas", StatusReplicasPath: ".status.replicas"},
		},
		AdditionalPrinterColumns: []apiextensionsv1.CustomResourceColumnDefinition{{Name: "Endpoint", Type: "string", JSONPath: ".status.endpoint"}},
	}
}

func (d databases) crd(spec string) *apiextensionsv1.CustomResourceDefinition {
	GinkgoHelper()
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: d.resource().String()},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: d.group, Scope: apiextensionsv1.NamespaceScoped,
			Names:    apiextensionsv1.CustomResourceDefinitionNames{Plural: "databases", Kind: "Database"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{d.version("v1", spec)},
		},
	}
}

func (d databases) object(namespace, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": d.group + "/v1", "kind": "Database",
		"metadata": map[string]any{"namespace": namespace, "name": name},
		"spec":     map[string]any{"size": int64(1), "replicas": int64(1)},
	}}
}

func haveAt(value any, path ...string) OmegaMatcher {
	return WithTransform(func(o *unstructured.Unstructured) (any, error) {
		found, _, err := unstructured.NestedFieldNoCopy(o.Object, path...)
		return found, err
	}, BeEquivalentTo(value))
}

func setAt(o *unstructured.Unstructured, value any, path ...string) {
	GinkgoHelper()
	Expect(unstructured.SetNestedField(o.Object, value, path...)).To(Succeed())
}

// installOn puts a CRD on a cluster until the spec ends.
func installOn(ctx context.Context, cluster *envtest.Cluster, crd *apiextensionsv1.CustomResourceDefinition) {
	GinkgoHelper()
	expectUnshared(cluster)
	Expect(cluster.Client.Create(ctx, crd)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) error { return client.IgnoreNotFound(cluster.Client.Delete(ctx, crd)) })
}

var (
	defaultExport = translate.DefaultExport()
	// podTemplates is a built-in resource that is not in the default export.
	podTemplates = v1alpha1.GroupResource{Resource: "podtemplates"}
)

// podTemplateObject returns an object of podTemplates.
func (t *tenant) podTemplateObject(name string) *corev1.PodTemplate {
	return &corev1.PodTemplate{ObjectMeta: t.meta(name), Template: podTemplate(name)}
}

func (t *tenant) export() *v1alpha1.APIExport {
	return &v1alpha1.APIExport{ObjectMeta: metav1.ObjectMeta{Namespace: t.home, Name: v1alpha1.KubernetesExportName}}
}

// exportResources adds to the tenant's default export, which a target must have called into being.
func (t *tenant) exportResources(ctx context.Context, resources ...v1alpha1.GroupResource) {
	GinkgoHelper()
	t.grant(ctx, resources...)
	export := t.export()
	t.edit(ctx, export, func() {
		for _, resource := range resources {
			export.Spec.Resources = append(export.Spec.Resources, v1alpha1.ExportedResource{GroupResource: resource})
		}
	})
}

func (t *tenant) allowGroups(ctx context.Context, groups ...string) {
	GinkgoHelper()
	w := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: t.home}}
	t.edit(ctx, w, func() { w.Spec.PublishAPIGroups = slices.Concat(w.Spec.PublishAPIGroups, groups) })
}

// createWhenServed creates an object of a kind that the hub is about to serve.
func (t *tenant) createWhenServed(ctx context.Context, o client.Object) {
	GinkgoHelper()
	Eventually(func() error { return t.hub.Client.Create(ctx, o) }).Should(Succeed())
}

func haveResource(resource v1alpha1.GroupResource, state v1alpha1.ResourceState, texts ...string) OmegaMatcher {
	return HaveField("Status.SyncedResources", ContainElement(And(
		HaveField("GroupResource", resource), HaveField("State", state), HaveField("Message", containing(texts...)))))
}

func sendIn(resource v1alpha1.GroupResource, version string) OmegaMatcher {
	return HaveField("Status.SyncedResources", ContainElement(And(HaveField("GroupResource", resource),
		HaveField("State", v1alpha1.ResourceAccepted), HaveField("Versions", ConsistOf(version)), HaveField("Message", ""))))
}
