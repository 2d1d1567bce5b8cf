package envtest_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("Admitting a Workspace", Label("admission"), func() {
	var admin *admissionUser
	BeforeEach(func() { admin = admissionAs("") })

	It("defaults its path and home, and keeps them", func(ctx SpecContext) {
		fresh := admissionObject("Workspace", "", "adm-fresh", "")
		Expect(admin.try(ctx, fresh)).To(Succeed())
		Expect(admissionField(fresh, "spec")).To(Equal(map[string]any{"path": "root:adm-fresh", "namespace": "adm-fresh"}))

		name := admissionName()
		admissionWorkspaceAt(ctx, name, "root:compute:"+name)
		workspace := admissionObject("Workspace", "", name, "")
		Expect(admin.Patch(ctx, workspace, admissionPatch("spec: null"))).To(Succeed())
		Expect(admissionField(workspace, "spec.path")).To(Equal("root:compute:" + name))
		Expect(admin.Patch(ctx, workspace, admissionPatch("spec: {path: 'root:other'}"))).To(admissionInvalid("immutable"))
		Expect(admin.Patch(ctx, workspace, admissionPatch("spec: {namespace: other}"))).To(admissionInvalid("immutable"))
	})

	DescribeTable("refuses", func(ctx SpecContext, name, spec, want string) {
		Expect(admin.try(ctx, admissionObject("Workspace", "", name, spec))).To(admissionInvalid(want))
	},
		Entry("a malformed path", "adm-new", "{path: root/adm-new}", `the separator is a colon; did you mean "root:adm-new"?`),
		Entry("a missing parent", "adm-new", "{path: 'root:comptue:a'}", `"root:comptue" does not exist; the nearest existing path is "root:compute"`),
		Entry("a second root", "adm-new", "{path: root}", "built-in"),
		Entry("root's home", "adm-new", "{namespace: default}", "built-in"),
		Entry("a kube- home", "kube-things", "", "never belong to a workspace"),
		Entry("the operator's namespace", "adm-new", "{namespace: holdfast-system}", "never belong to a workspace"),
		Entry("a malformed home", "adm-new", "{namespace: My_Home}", "spec.namespace"),
		Entry("a name that no label can hold", strings.Repeat("a", 64), "{path: 'root:adm-new', namespace: adm-new}", "at most 63"),
	)

	It("refuses a path or a home that is another's", func(ctx SpecContext) {
		other := admissionWorkspace(ctx)
		theirs, roots := admissionNamespace(ctx, admissionName(), other), admissionNamespace(ctx, admissionName(), "")
		try := func(spec string) error { return admin.try(ctx, admissionObject("Workspace", "", "adm-new", spec)) }

		Expect(try("{path: 'root:" + other + "'}")).To(admissionInvalid("spec.path", "already has this path"))
		Expect(try("{namespace: " + other + "}")).To(admissionInvalid("spec.namespace", "already the home"))
		Expect(try("{namespace: " + theirs.Name + "}")).To(admissionInvalid("spec.namespace", other))
		Expect(try("{namespace: " + roots.Name + "}")).To(Succeed())
		Expect(admin.warnings).To(ConsistOf(ContainSubstring("stay in root")))
		Expect(admin.Create(ctx, admissionObject("Workspace", "", other, ""))).To(MatchError(apierrors.IsAlreadyExists, "IsAlreadyExists"))
	})

	It("refuses its deletion until it has no children, targets or placements", func(ctx SpecContext) {
		name, child := admissionWorkspace(ctx), admissionName()
		admissionWorkspaceAt(ctx, child, "root:"+name+":"+child)
		workspace := admissionObject("Workspace", "", name, "")
		contents := []client.Object{admissionObject("SyncTarget", name, "east", ""), admissionObject("Placement", name, "web", "")}
		for _, object := range contents {
			Expect(admin.Create(ctx, object)).To(Succeed())
		}
		Expect(admin.Delete(ctx, workspace)).To(admissionForbidden("child Workspaces: "+child, "SyncTargets", "east", "Placements", "web"))

		for _, object := range append(contents, admissionObject("Workspace", "", child, "")) {
			Expect(admin.Delete(ctx, object)).To(Succeed())
		}
		Eventually(func() error { return admin.Delete(ctx, workspace) }).Should(Succeed())
	})

	It("keeps the built-in ones, and the hub's id", func(ctx SpecContext) {
		root, compute := admissionObject("Workspace", "", "root", ""), admissionObject("Workspace", "", "compute", "")
		Expect(admin.Delete(ctx, root, client.DryRunAll)).To(admissionForbidden("built-in"))
		Expect(admin.Delete(ctx, compute, client.DryRunAll)).To(admissionForbidden("built-in"))
		annotate := func(annotations string) error {
			return admin.Patch(ctx, root, admissionPatch("metadata: {annotations: "+annotations+"}"), client.DryRunAll)
		}
		Expect(annotate("{" + v1alpha1.HubIDAnnotation + ": another}")).To(admissionInvalid("must stay"))
		Expect(annotate("null")).To(admissionInvalid("must stay"))
		Expect(annotate("{owner: platform}")).To(Succeed())
	})

	DescribeTable("names the home to an object that is elsewhere", func(ctx SpecContext, kind string) {
		home := admissionWorkspace(ctx)
		try := func(namespace string) error { return admin.try(ctx, admissionObject(kind, namespace, "astray", "")) }
		Expect(try(home)).To(Succeed())
		Expect(try(admissionNamespace(ctx, admissionName(), home).Name)).To(admissionInvalid("metadata.namespace", `whose home is "`+home+`"`))
		Expect(try(admissionNamespace(ctx, admissionName(), "").Name)).To(admissionInvalid(`whose home is "default"`))
		Expect(try("kube-system")).To(admissionInvalid("belongs to no workspace"))
	}, Entry(nil, "SyncTarget"), Entry(nil, "Placement"), Entry(nil, "APIExport"))
})
