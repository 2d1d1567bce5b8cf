package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/apischema"
	"github.com/holdfast-dev/holdfast/test/realcrd"
)

var _ = Describe("Admitting an APIResourceSchema", Label("admission"), Ordered, ContinueOnFailure, func() {
	var (
		routes *v1alpha1.APIResourceSchema
		admin  *admissionUser
	)
	BeforeAll(func(ctx SpecContext) {
		crd, err := realcrd.HTTPRoute(ctx, realcrd.Standard)
		Expect(err).NotTo(HaveOccurred())
		spec, err := apischema.FromCRD(crd)
		Expect(err).NotTo(HaveOccurred())
		routes = &v1alpha1.APIResourceSchema{ObjectMeta: metav1.ObjectMeta{Namespace: admissionWorkspace(ctx), Name: apischema.Name(spec)}, Spec: spec}
		admin = admissionAs("")
	})

	It("refuses another name, and gives the right one", func(ctx SpecContext) {
		schema := routes.DeepCopy()
		schema.Name = "routes"
		Expect(admin.try(ctx, schema)).To(admissionInvalid("metadata.name", routes.Name))
	})

	It("refuses a namespace that is no home", func(ctx SpecContext) {
		schema := routes.DeepCopy()
		schema.Namespace = admissionNamespace(ctx, admissionName(), routes.Namespace).Name
		Expect(admin.try(ctx, schema)).To(admissionInvalid("metadata.namespace", "home namespace"))
	})

	It("refuses a schema that cannot be read", func(ctx SpecContext) {
		schema := routes.DeepCopy()
		schema.Spec.Versions[0].Schema.Raw = []byte(`{"properties": 1}`)
		schema.Name = apischema.Name(schema.Spec)
		Expect(admin.try(ctx, schema)).To(admissionInvalid("version v1: reading the schema"))
	})

	It("stores a real one as it is, and lets only its metadata change", func(ctx SpecContext) {
		Expect(admin.Create(ctx, routes.DeepCopy())).To(Succeed())
		stored := &v1alpha1.APIResourceSchema{}
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(routes), stored)).To(Succeed())
		Expect(stored.Spec).To(Equal(routes.Spec))
		Expect(env.Hub.Kubectl(ctx, "get", "apiresourceschemas", "-n", routes.Namespace)).To(MatchRegexp(`HTTPRoute +v1 +Namespaced`))

		Expect(admin.Patch(ctx, stored, admissionPatch("metadata: {labels: {a: b}}"))).To(Succeed())
		Expect(admin.Patch(ctx, stored, admissionPatch("spec: {scope: Cluster}"))).To(admissionInvalid("spec", "immutable"))
		stored.Spec.Versions[0].Schema.Raw = []byte(`{"type": "object"}`)
		Expect(admin.Update(ctx, stored)).To(admissionInvalid("spec", "immutable"))
	})
})
