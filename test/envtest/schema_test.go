package envtest_test

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// schemas polls the names of the tenant's APIResourceSchemas.
func (t *tenant) schemas(ctx context.Context) func() ([]string, error) {
	return func() ([]string, error) {
		list := &metav1.PartialObjectMetadataList{TypeMeta: lookup.SchemaMetadata().TypeMeta}
		err := t.hub.Client.List(ctx, list, client.InNamespace(t.home))
		var names []string
		for _, item := range list.Items {
			names = append(names, item.Name)
		}
		return names, err
	}
}

// schemaOf returns the schema that a target has for a resource, once it has one.
func (s *site) schemaOf(ctx context.Context, resource v1alpha1.GroupResource) string {
	GinkgoHelper()
	Eventually(s.status(ctx)).Should(HaveField("Status.SyncedResources", ContainElement(And(HaveField("GroupResource", resource), Not(HaveField("Schema", ""))))))
	resources := s.target.Status.SyncedResources
	return resources[slices.IndexFunc(resources, func(r v1alpha1.SyncedResource) bool { return r.GroupResource == resource })].Schema
}

func haveLatest(name string) OmegaMatcher {
	return HaveField("Status.LatestResourceSchemas", ContainElement(name))
}

var _ = Describe("Schemas", Label("schema"), func() {
	const wider = `{properties: {size: {type: integer, maximum: 100}, replicas: {type: integer}, tier: {type: string}}}`
	var t *tenant
	var kind databases
	BeforeEach(func(ctx SpecContext) { t, kind = newTenant(ctx), newDatabases() })
	// offering joins a target that has the CRD with that spec.
	offering := func(ctx context.Context, t *tenant, name string, cluster *envtest.Cluster, spec string) *site {
		GinkgoHelper()
		installOn(ctx, cluster, kind.crd(spec))
		return t.join(ctx, name, cluster, withGrace(time.Hour))
	}

	It("are Pending until the target answers, and then stored once for equal targets and listed by the export", func(ctx SpecContext) {
		east := t.newSite("east", env.Targets[2], withGrace(time.Hour))
		east.link.Cut()
		Expect(env.Hub.Join(ctx, east.link, east.target)).To(Succeed())
		Eventually(east.status(ctx)).Should(And(beUnready(v1alpha1.ReasonUnreachable),
			HaveField("Status.SyncedResources", And(HaveLen(len(defaultExport)), HaveEach(HaveField("State", v1alpha1.ResourcePending))))))
		Expect(t.schemas(ctx)()).To(BeEmpty())

		east.reconnect()
		west := t.join(ctx, "west", env.Targets[1])
		deployments := v1alpha1.GroupResource{Group: "apps", Resource: "deployments"}
		Expect(east.schemaOf(ctx, deployments)).To(And(MatchRegexp(`^rev-\w+\.deployments\.apps$`), Equal(west.schemaOf(ctx, deployments))))
		export := t.export()
		Eventually(t.read(ctx, export)).Should(And(beReady(), HaveField("Status.LatestResourceSchemas", HaveLen(len(defaultExport)))))
		Expect(t.schemas(ctx)()).To(And(ConsistOf(export.Status.LatestResourceSchemas), ContainElement(HaveSuffix(".services.core"))))
	})

	It("accept a looser target, name the field of a stricter one, and place only on those that accept", func(ctx SpecContext) {
		t.allowGroups(ctx, "*")
		first := offering(ctx, t, "first", ownTarget(ctx, envtest.NoControllers), sizeSchema)
		t.exportResources(ctx, kind.resource())
		// Without a pin, the export would move to the schema that all of them accept.
		export, pinned := t.export(), first.schemaOf(ctx, kind.resource())
		t.edit(ctx, export, func() { export.Spec.Resources[len(export.Spec.Resources)-1].Schema = pinned })

		looser := offering(ctx, t, "looser", ownTarget(ctx, envtest.NoControllers), wider)
		stricter := offering(ctx, t, "stricter", env.Targets[2], `{required: [size], properties: {size: {type: integer, maximum: 10}, replicas: {type: integer}}}`)
		Eventually(looser.status(ctx)).Should(sendIn(kind.resource(), "v1"))
		Eventually(stricter.status(ctx)).Should(haveResource(kind.resource(), v1alpha1.ResourceIncompatible, "spec.size", "requires"))
		t.place(ctx, onAll, func(p *v1alpha1.Placement) { p.Spec.APIExports = []v1alpha1.APIExportReference{{Export: "kubernetes"}} })
		Eventually(t.assignments(ctx)).Should(ConsistOf(HaveField("Spec.TargetRef", first.ref()), HaveField("Spec.TargetRef", looser.ref())))
	})

	It("move on once every healthy target accepts, follow a pin, and are collected when unused", func(ctx SpecContext) {
		t.allowGroups(ctx, kind.group)
		east, west := offering(ctx, t, "east", ownTarget(ctx, envtest.NoControllers), sizeSchema), offering(ctx, t, "west", env.Targets[2], sizeSchema)
		t.exportResources(ctx, kind.resource())
		export, old := t.export(), east.schemaOf(ctx, kind.resource())
		upgrade := func(s *site) string {
			crd := kind.crd(sizeSchema)
			editOn(ctx, s.cluster.Client, crd, func() { crd.Spec.Versions[0] = kind.version("v1", wider) })
			Eventually(func() string { return s.schemaOf(ctx, kind.resource()) }).ShouldNot(Equal(old))
			return s.schemaOf(ctx, kind.resource())
		}
		pin := func(name string) {
			t.edit(ctx, export, func() { export.Spec.Resources[len(export.Spec.Resources)-1].Schema = name })
		}

		Expect(west.schemaOf(ctx, kind.resource())).To(Equal(old))
		Eventually(t.read(ctx, export)).Should(haveLatest(old))
		newer := upgrade(east)
		Consistently(t.read(ctx, export)).Should(haveLatest(old))
		pin(old)
		upgrade(west)
		Consistently(t.read(ctx, export)).Should(haveLatest(old))
		pin("rev-" + flipped(old[len("rev-"):]))
		Eventually(t.read(ctx, export)).Should(And(haveLatest(old), beUnready(v1alpha1.ReasonSchemaNotFound, "databases")))
		pin("")
		Eventually(t.read(ctx, export)).Should(And(haveLatest(newer), beReady()))

		db := kind.object(t.app, "large")
		setAt(db, int64(50), "spec", "size")
		t.createWhenServed(ctx, db)
		Eventually(t.schemas(ctx), longTimeout).Should(And(ContainElement(newer), Not(ContainElement(old))))
	})

	It("are published only where the workspace allows, and never over a CRD that someone else installed", func(ctx SpecContext) {
		east := offering(ctx, t, "east", env.Targets[2], wider)
		t.exportResources(ctx, kind.resource())
		t.place(ctx)
		Eventually(t.read(ctx, t.export())).Should(beUnready(v1alpha1.ReasonNotPublished, "publishAPIGroups", kind.group))
		Eventually(east.status(ctx)).Should(haveResource(kind.resource(), v1alpha1.ResourceAccepted, "once the hub serves it"))
		theirs := kind.crd(sizeSchema)
		Expect(exists(t.read(ctx, kind.crd(sizeSchema)))()).To(BeFalse())

		installOn(ctx, env.Hub.Cluster, theirs)
		t.allowGroups(ctx, kind.group)
		db := kind.object(t.app, "orders")
		t.createWhenServed(ctx, db)
		awaitCopy(ctx, east, db)
		Eventually(t.read(ctx, t.export())).Should(beUnready(v1alpha1.ReasonCRDConflict, "did not install", "spec.tier"))
		Expect(t.read(ctx, theirs)()).To(And(HaveField("Generation", BeEquivalentTo(1)), HaveField("Annotations", BeEmpty())))
	})

	It("that conflict between two workspaces are reported, and neither loses an object", func(ctx SpecContext) {
		other := newTenant(ctx)
		clusters := []*envtest.Cluster{ownTarget(ctx, envtest.NoControllers), env.Targets[2]}
		var checks []func()
		for i, tenant := range []*tenant{t, other} {
			spec := []string{sizeSchema, `{properties: {size: {type: integer, maximum: 5}, replicas: {type: integer}}}`}[i]
			tenant.allowGroups(ctx, kind.group)
			s := offering(ctx, tenant, "east", clusters[i], spec)
			tenant.exportResources(ctx, kind.resource())
			tenant.place(ctx)
			db := kind.object(tenant.app, "orders")
			tenant.createWhenServed(ctx, db)
			checks = append(checks, s.untouched(ctx, db), func() { Expect(tenant.read(ctx, db)()).To(haveAt(1, "spec", "size")) })
		}
		Eventually(other.read(ctx, other.export())).Should(beUnready(v1alpha1.ReasonCRDConflict, t.path()+":kubernetes", "spec.size"))
		Consistently(t.read(ctx, t.export())).Should(beReady())
		Expect(t.read(ctx, kind.crd(sizeSchema))()).To(HaveField("Generation", BeEquivalentTo(1)))
		for _, check := range checks {
			check()
		}
	})

	It("can be published only by a workspace that a user who may create CRDs has allowed to", func(ctx SpecContext) {
		user := admissionAs(uniqueName("user"))
		user.grant(ctx, "patch", "workspaces.workload.kcp.io", "", t.home)
		w := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: t.home}}
		allow := func(group string) error {
			return user.Patch(ctx, w, admissionPatch(`spec: {publishAPIGroups: ["`+group+`"]}`))
		}
		Expect(allow("example.com")).To(MatchError(containing("publishAPIGroups", `"create"`, "customresourcedefinitions")))
		user.grant(ctx, "create", "customresourcedefinitions.apiextensions.k8s.io", "", "")
		Expect(allow("*.example.com")).To(MatchError(containing("must be the group of a CRD")))
		Expect(allow(v1alpha1.GroupName)).To(MatchError(containing("never published")))
		Eventually(allow).WithArguments("example.com").Should(Succeed())
	})
})

// flipped returns a name whose first character is another hex digit.
func flipped(name string) string {
	if name[0] == 'a' {
		return "b" + name[1:]
	}
	return "a" + name[1:]
}
