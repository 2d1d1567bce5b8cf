package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("A tenant", Label("admission"), func() {
	const (
		workspaces  = "workspaces.workload.kcp.io"
		synctargets = "synctargets.workload.kcp.io"
		placements  = "placements.workload.kcp.io"
		apiexports  = "apiexports.workload.kcp.io"
	)
	var (
		home, other   string
		admin, tenant *admissionUser
	)
	BeforeEach(func(ctx SpecContext) {
		home, other = admissionWorkspace(ctx), admissionWorkspace(ctx)
		admin, tenant = admissionAs(""), admissionAs(admissionName())
		tenant.grant(ctx, "*", synctargets, home, "")
		tenant.grant(ctx, "*", placements, home, "")
	})

	DescribeTable("needs bind on another workspace's export", func(ctx SpecContext, kind, field string) {
		tenant.grant(ctx, "get", "secrets", home, "")
		try := func(path, export string) error {
			return tenant.try(ctx, admissionObject(kind, home, "user", "{"+field+": [{path: '"+path+"', export: "+export+"}]}"))
		}
		Expect(try("", "databases")).To(Succeed())
		Expect(try("root:"+home, "databases")).To(Succeed())
		Expect(try("root:compute", "kubernetes")).To(Succeed())
		Expect(try("root:compute", "databases")).To(admissionForbidden(`"bind"`))
		Expect(try("root:"+other, "databases")).To(admissionForbidden("spec."+field+"[0]", `"bind"`, other))
		Expect(tenant.warnings).To(BeEmpty())

		tenant.grant(ctx, "bind", apiexports, other, "databases")
		Expect(try("root:"+other, "databases")).To(Succeed())
		Expect(try("root:"+other, "kubernetes")).To(admissionForbidden(`"bind"`))
	}, Entry(nil, "SyncTarget", "supportedAPIExports"), Entry(nil, "Placement", "apiExports"))

	It("needs bind on another workspace's targets, to name them and for every later change", func(ctx SpecContext) {
		tenant.grant(ctx, "get", "secrets", home, "")
		placement := admissionObject("Placement", home, "away", "{locationWorkspace: 'root:"+other+"'}")
		reselect := admissionPatch("spec: {locationSelectors: [{matchLabels: {tier: gold}}]}")
		Expect(tenant.try(ctx, placement)).To(admissionForbidden("spec.locationWorkspace", `"bind" on synctargets`))
		Expect(admin.Create(ctx, placement)).To(Succeed())
		Expect(tenant.Patch(ctx, placement, admissionPatch("spec: {statefulPolicy: Recreate}"))).To(admissionForbidden(`"bind" on synctargets`))
		Expect(tenant.Patch(ctx, placement, reselect)).To(admissionForbidden(`"bind" on synctargets`))

		tenant.grant(ctx, "bind", synctargets, other, "")
		Expect(tenant.Patch(ctx, placement, reselect)).To(Succeed())
		Expect(tenant.try(ctx, admissionObject("Placement", home, "second", "{locationWorkspace: 'root:"+other+"'}"))).To(Succeed())
	})

	It("needs get on a kubeconfig's Secret, and learns nothing of it before", func(ctx SpecContext) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: "east"}, StringData: map[string]string{"config": "x"}}
		Expect(admin.Create(ctx, secret)).To(Succeed())
		try := func(name string) error {
			return tenant.try(ctx, admissionObject("SyncTarget", home, "east", "{connection: {kubeconfigSecretRef: {name: "+name+"}}}"))
		}
		Expect(try("east")).To(And(admissionForbidden(`"get" on secrets "east"`), Not(MatchError(ContainSubstring("its keys")))))
		tenant.grant(ctx, "get", "secrets", home, "east")
		tenant.grant(ctx, "get", "secrets", home, "west")
		Expect(try("east")).To(admissionInvalid("its keys are config"))
		Expect(try("west")).To(Succeed())
		Expect(try("north")).To(admissionForbidden(`"get" on secrets "north"`))
	})

	It("may cordon and drain a target that they could not have made", func(ctx SpecContext) {
		target := admissionObject("SyncTarget", home, "east",
			"{cells: {a: b}, connection: {kubeconfigSecretRef: {name: east}}, supportedAPIExports: [{path: 'root:"+other+"'}]}")
		Expect(admin.Create(ctx, target)).To(Succeed())
		Expect(tenant.Patch(ctx, target, admissionPatch("spec: {unschedulable: true, evictAfter: '2040-01-01T00:00:00Z'}"))).To(Succeed())
		Expect(tenant.warnings).To(BeEmpty())
		Expect(tenant.Patch(ctx, target, admissionPatch("spec: {connection: {kubeconfigSecretRef: {key: other}}}"))).To(admissionForbidden(`"get"`))
	})

	It("needs get on the Secrets of each of the workspace's namespaces to place any", func(ctx SpecContext) {
		apps := admissionNamespace(ctx, admissionName(), home).Name
		placement := admissionObject("Placement", home, "web", "")
		Expect(tenant.try(ctx, placement)).To(admissionForbidden(`"get" on secrets in namespace "` + home))
		tenant.grant(ctx, "get", "secrets", home, "")
		Expect(tenant.try(ctx, placement)).To(admissionForbidden(`"get" on secrets in namespace "` + apps))
		tenant.grant(ctx, "get", "secrets", apps, "")
		Expect(tenant.Create(ctx, placement)).To(Succeed())

		later := admissionNamespace(ctx, admissionName(), home).Name
		Expect(tenant.Patch(ctx, placement, admissionPatch("spec: {scheduling: {type: All}}"))).To(admissionForbidden(later))
		Expect(tenant.Patch(ctx, placement, admissionPatch("metadata: {labels: {a: b}}"))).To(Succeed())
	})

	Describe("who labels a namespace", func() {
		label := func(value string) client.Patch {
			return admissionPatch("metadata: {labels: {" + v1alpha1.WorkspaceLabel + ": " + value + "}}")
		}
		labelled := func(workspace string) *corev1.Namespace {
			return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "adm-new", Labels: map[string]string{v1alpha1.WorkspaceLabel: workspace}}}
		}
		BeforeEach(func(ctx SpecContext) { tenant.grant(ctx, "*", "namespaces", "", "") })

		It("needs bind on the workspace that it leaves and the one that it joins", func(ctx SpecContext) {
			namespace := admissionNamespace(ctx, admissionName(), "")
			Expect(tenant.try(ctx, labelled(home))).To(admissionForbidden(`"bind"`, home))
			Expect(tenant.Patch(ctx, namespace, label(home))).To(admissionForbidden(`"bind"`, home))
			tenant.grant(ctx, "bind", workspaces, "", home)
			Expect(tenant.try(ctx, labelled(home))).To(Succeed())
			Expect(tenant.Patch(ctx, namespace, label(home))).To(Succeed())

			theirs := admissionNamespace(ctx, admissionName(), other)
			Expect(tenant.Patch(ctx, theirs, label(home))).To(admissionForbidden("out of a workspace", other))
			Expect(tenant.Patch(ctx, namespace, label(other))).To(admissionForbidden("in a workspace", other))
			Expect(tenant.Patch(ctx, namespace, label("null"))).To(admissionForbidden(`"root"`))
			tenant.grant(ctx, "bind", workspaces, "", "root")
			Expect(tenant.Patch(ctx, namespace, label("null"))).To(Succeed())
		})

		It("is checked through the status too", func(ctx SpecContext) {
			tenant.grant(ctx, "patch", "namespaces/status", "", "")
			Expect(tenant.Status().Patch(ctx, admissionNamespace(ctx, admissionName(), ""), label(other))).To(admissionForbidden(`"bind"`))
		})

		It("may name a coming Workspace only on a new namespace, and with bind", func(ctx SpecContext) {
			const suggestion = `did you mean "compute"?`
			Expect(tenant.try(ctx, labelled("comptue"))).To(admissionInvalid("no such Workspace", suggestion))
			tenant.grant(ctx, "bind", workspaces, "", "comptue")
			Expect(tenant.try(ctx, labelled("comptue"))).To(Succeed())
			Expect(tenant.warnings).To(ConsistOf(ContainSubstring(suggestion)))
			Expect(tenant.Patch(ctx, admissionNamespace(ctx, admissionName(), ""), label("comptue"))).To(admissionInvalid(suggestion))
		})

		It("cannot give away a reserved namespace or a home", func(ctx SpecContext) {
			for name, cause := range map[string]string{"kube-system": "never belong", "holdfast-system": "never belong", other: "is the home of"} {
				namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
				Expect(admin.Patch(ctx, namespace, label(home), client.DryRunAll)).To(admissionInvalid(cause))
			}
			Expect(admin.try(ctx, labelled(""))).To(admissionInvalid("must be the name of a Workspace"))
		})
	})
})
