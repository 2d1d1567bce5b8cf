package envtest_test

import (
	"context"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("Admitting a spec", Label("admission"), Ordered, ContinueOnFailure, func() {
	var (
		home  string
		admin *admissionUser
	)
	BeforeAll(func(ctx SpecContext) { home, admin = admissionWorkspace(ctx), admissionAs("") })

	apply := func(ctx context.Context, object *unstructured.Unstructured, mode string) *unstructured.Unstructured {
		GinkgoHelper()
		manifest, err := object.MarshalJSON()
		Expect(err).NotTo(HaveOccurred())
		Expect(env.Hub.KubectlWithInput(ctx, string(manifest), "apply", mode, "-f-")).Error().NotTo(HaveOccurred())
		Expect(admin.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
		return object
	}

	It("takes kcp's SyncTarget unchanged in any home", func(ctx SpecContext) {
		const manifest = "--filename=testdata/synctarget-v0.11.yaml"
		for _, namespace := range []string{"default", "holdfast-compute"} {
			Expect(env.Hub.Kubectl(ctx, "apply", manifest, "-n", namespace, "--dry-run=server")).To(ContainSubstring("control created"))
		}
		Expect(env.Hub.Kubectl(ctx, "apply", manifest, "-n", home)).To(ContainSubstring("stays Pending"))
		Expect(env.Hub.Kubectl(ctx, "apply", manifest, "-n", home)).To(ContainSubstring("control unchanged"))
		Expect(env.Hub.Kubectl(ctx, "get", manifest, "-n", home, "-o=jsonpath={.spec.supportedAPIExports}")).
			To(MatchJSON(`[{"export": "kubernetes", "path": "root:compute"}, {"export": "kubernetes"}]`))
	})

	It("adds defaults, and leaves what was written as it was", func(ctx SpecContext) {
		target := admissionObject("SyncTarget", home, "defaults", "{heartbeat: {timeout: 90s}, evictAfter: '2040-01-01T02:00:00+02:00'}")
		Expect(admin.try(ctx, target)).To(Succeed())
		Expect(admissionField(target, "spec")).To(And(
			HaveKeyWithValue("connection", map[string]any{"type": "Agent"}),
			HaveKeyWithValue("heartbeat", map[string]any{"timeout": "90s", "gracePeriod": "10m"}),
			HaveKeyWithValue("evictAfter", "2040-01-01T02:00:00+02:00"),
		))
	})

	DescribeTable("lets an apply change what was defaulted", func(ctx SpecContext, mode string) {
		name := admissionName()
		connection := func(spec string) any {
			return admissionField(apply(ctx, admissionObject("SyncTarget", home, name, spec), mode), "spec.connection.type")
		}
		Expect(connection("{}")).To(Equal("Agent"))
		Expect(connection("{connection: {kubeconfigSecretRef: {name: later}}}")).To(Equal("Kubeconfig"))
		Expect(connection("{}")).To(Equal("Agent"))

		count := func(spec string) any {
			return admissionField(apply(ctx, admissionObject("Placement", home, name, spec), mode), "spec.scheduling.count")
		}
		Expect(count("{}")).To(BeEquivalentTo(1))
		Expect(count("{scheduling: {type: All}}")).To(BeNil())
		Expect(count("{scheduling: {type: Count}}")).To(BeEquivalentTo(1))
	}, Entry(nil, "--server-side=false"), Entry(nil, "--server-side=true"))

	It("lets a patch change the scheduling type", func(ctx SpecContext) {
		placement := admissionObject("Placement", home, "patched", "{scheduling: {count: 3}}")
		Expect(admin.Create(ctx, placement)).To(Succeed())
		Expect(admin.Patch(ctx, placement, admissionPatch("spec: {scheduling: {type: All, count: 2}}"))).To(admissionInvalid("count is not allowed"))
		Expect(admin.Patch(ctx, placement, admissionPatch("spec: {scheduling: {type: All}}"))).To(Succeed())
		Expect(admissionField(placement, "spec.scheduling")).To(Equal(map[string]any{"type": "All"}))
	})

	DescribeTable("warns", func(ctx SpecContext, kind, spec, want string) {
		Expect(admin.try(ctx, admissionObject(kind, home, "warned", spec))).To(Succeed())
		Expect(admin.warnings).To(ContainElement(ContainSubstring(want)))
	},
		Entry("of cells", "SyncTarget", "{cells: {zone: a}}", "spec.cells: has no effect"),
		Entry("of an agent", "SyncTarget", "", "stays Pending"),
		Entry("of a missing Secret", "SyncTarget", "{connection: {kubeconfigSecretRef: {name: later}}}", `no Secret "later"`),
		Entry("of a target's missing export", "SyncTarget", "{supportedAPIExports: [{export: later}]}", `no APIExport "later"`),
		Entry("of a placement's missing export", "Placement", "{apiExports: [{path: root, export: later}]}", `"root" has no APIExport "later"`),
	)

	DescribeTable("refuses", func(ctx SpecContext, kind, spec, field, cause string) {
		Expect(admin.try(ctx, admissionObject(kind, home, "refused", spec))).To(admissionInvalid(field, cause))
	},
		Entry("a short timeout", "SyncTarget", "{heartbeat: {timeout: 1999ms}}", "spec.heartbeat.timeout", "at least 2s"),
		Entry("a negative grace period", "SyncTarget", "{heartbeat: {gracePeriod: -1s}}", "spec.heartbeat.gracePeriod", "at least 0s"),
		Entry("a word for a duration", "SyncTarget", "{heartbeat: {timeout: soon}}", "spec.heartbeat.timeout", "must be a duration"),
		Entry("a duration in days", "SyncTarget", "{heartbeat: {gracePeriod: 1d}}", "spec.heartbeat.gracePeriod", "must be a duration"),
		Entry("a number for a duration", "SyncTarget", "{heartbeat: {timeout: 40}}", "spec.heartbeat.timeout", "string"),
		Entry("a word for a time", "SyncTarget", "{evictAfter: tomorrow}", "spec.evictAfter", "date-time"),
		Entry("Kubeconfig with no Secret", "SyncTarget", "{connection: {type: Kubeconfig}}", "spec.connection", "is required"),
		Entry("Agent with a Secret", "SyncTarget", "{connection: {type: Agent, kubeconfigSecretRef: {name: a}}}", "spec.connection", "not allowed"),
		Entry("a Secret of another namespace", "SyncTarget", "{connection: {kubeconfigSecretRef: {name: a/b}}}", "kubeconfigSecretRef.name", "RFC 1123"),
		Entry("a path for an export", "SyncTarget", "{supportedAPIExports: [{export: 'root:a'}]}", "[0].export", "RFC 1123"),
		Entry("no targets", "Placement", "{scheduling: {count: 0}}", "spec.scheduling.count", "1"),
		Entry("a count of all", "Placement", "{scheduling: {type: All, count: 1}}", "spec.scheduling", "not allowed"),
		Entry("an unknown operator", "Placement", "{locationSelectors: [{}, {matchExpressions: [{key: a, operator: Is}]}]}", "spec.locationSelectors[1]", "operator"),
		Entry("values with Exists", "Placement", "{namespaceSelector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}}", "spec.namespaceSelector", "values"),
		Entry("a malformed label", "Placement", "{namespaceSelector: {matchLabels: {a: b c}}}", "spec.namespaceSelector", "b c"),
		Entry("a malformed key to spread by", "Placement", "{scheduling: {spreadBy: 'a b'}}", "spec.scheduling.spreadBy", "a b"),
		Entry("a malformed preference", "Placement", "{scheduling: {prefer: [{}, {matchLabels: {a: b c}}]}}", "spec.scheduling.prefer[1]", "b c"),
		Entry("a negative wait to fail back", "Placement", "{scheduling: {spreadBy: a, failbackAfter: -1s}}", "spec.scheduling.failbackAfter", "at least 0s"),
		Entry("one in days", "Placement", "{scheduling: {spreadBy: a, failbackAfter: 1d}}", "spec.scheduling.failbackAfter", "must be a duration"),
		Entry("one that overflows", "Placement", "{scheduling: {spreadBy: a, failbackAfter: 9999999h}}", "spec.scheduling.failbackAfter", "must be a duration"),
		Entry("a failback to nothing better", "Placement", "{scheduling: {failbackAfter: 1m}}", "spec.scheduling", "needs prefer or spreadBy"),
		Entry("a spread of all", "Placement", "{scheduling: {type: All, spreadBy: a}}", "spec.scheduling", "takes every one"),
		Entry("a malformed selector of what to divide", "Placement", "{divide: {selector: {matchLabels: {a: b c}}}}", "spec.divide.selector", "b c"),
		Entry("one of a weight", "Placement", "{divide: {weights: [{weight: 1, selector: {matchLabels: {a: b c}}}]}}", "spec.divide.weights[0].selector", "b c"),
		Entry("RBAC", "APIExport", "{resources: [{resource: pods}, {group: rbac.authorization.k8s.io, resource: roles}]}", "spec.resources[1]", "never sent"),
		Entry("ServiceAccounts", "APIExport", "{resources: [{resource: serviceaccounts}]}", "spec.resources[0]", "never sent"),
		Entry("Holdfast's kinds", "APIExport", "{resources: [{group: workload.kcp.io, resource: placements}]}", "spec.resources[0]", "never sent"),
		Entry("a resource without its group", "APIExport", "{resources: [{resource: deployments}]}", "spec.resources[0]", "set group to apps"),
		Entry("a group with a version", "APIExport", "{resources: [{group: apps/v1, resource: deployments}]}", "[0].group", "without a version"),
	)

	It("takes the least heartbeat", func(ctx SpecContext) {
		Expect(admin.try(ctx, admissionObject("SyncTarget", home, "quick", "{heartbeat: {timeout: 2s, gracePeriod: 0s}}"))).To(Succeed())
	})

	It("refuses a time that the schema takes and the operator could not read", func(ctx SpecContext) {
		target := admissionObject("SyncTarget", home, "drained", "")
		Expect(admin.Create(ctx, target)).To(Succeed())
		Expect(admin.Patch(ctx, target, admissionPatch("spec: {evictAfter: '2040-01-01t00:00:00z'}"), client.DryRunAll)).
			To(MatchError(ContainSubstring("parsing time")))
	})

	It("refuses to export any cluster-scoped resource of Kubernetes", func(ctx SpecContext) {
		names, err := env.Hub.Kubectl(ctx, "api-resources", "--namespaced=false", "-o=name")
		Expect(err).NotTo(HaveOccurred())
		for name := range strings.FieldsSeq(names) {
			if resource, group, _ := strings.Cut(name, "."); group == "" || strings.HasSuffix(group, ".k8s.io") {
				export := admissionObject("APIExport", home, "wide", "{resources: [{group: '"+group+"', resource: "+resource+"}]}")
				Expect(admin.try(ctx, export)).To(admissionInvalid("never sent"), name)
			}
		}
	})

	DescribeTable("reads a kubeconfig", func(ctx SpecContext, old, replacement, refusal string) {
		kubeconfig, err := os.ReadFile(env.Targets[0].KubeconfigPath)
		Expect(err).NotTo(HaveOccurred())
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: admissionName()},
			StringData: map[string]string{"value": strings.ReplaceAll(string(kubeconfig), old, replacement)},
		}
		Expect(admin.Create(ctx, secret)).To(Succeed())
		err = admin.try(ctx, admissionObject("SyncTarget", home, "direct", "{connection: {kubeconfigSecretRef: {name: "+secret.Name+"}}}"))
		if refusal == "" {
			Expect(err).NotTo(HaveOccurred())
			Expect(admin.warnings).To(BeEmpty())
			return
		}
		Expect(err).To(admissionInvalid("spec.connection.kubeconfigSecretRef", refusal))
		Expect(err.Error()).NotTo(ContainSubstring(env.Targets[0].Config.BearerToken))
	},
		Entry("saved on Windows", "\n", "\r\n", ""),
		Entry("with exec", "    token:", "    exec: {command: absent}\n    token:", "has exec"),
		Entry("with auth-provider", "    token:", "    auth-provider: {name: oidc}\n    token:", "has auth-provider"),
		Entry("with a token file", "    token:", "    tokenFile:", "file path tokenFile"),
		Entry("with a CA file", "certificate-authority-data:", "certificate-authority:", "file path certificate-authority"),
		Entry("with a proxy", "    server:", "    proxy-url:", "has proxy-url"),
	)
})
