package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// overrideOf returns an Override of the tenant's app namespace. Its spec is given in YAML.
func (t *tenant) overrideOf(name, spec string) *v1alpha1.Override {
	GinkgoHelper()
	o := &v1alpha1.Override{ObjectMeta: t.meta(name)}
	Expect(yaml.UnmarshalStrict([]byte(spec), &o.Spec)).To(Succeed())
	return o
}

var _ = Describe("Admission of an Override", Label("admission", "override"), func() {
	var t *tenant
	BeforeEach(func(ctx SpecContext) { t = newTenant(ctx) })
	withRules := func(rules string) client.Object { return t.overrideOf("eu", "{rules: ["+rules+"]}") }

	It("names the rule that is wrong, and warns of one that can match nothing", func(ctx SpecContext) {
		admin := admissionAs("")
		Expect(admin.try(ctx, withRules(`{omit: true}, {merge: {data: {a: "$(target.region)"}, metadata: {name: a}}}, {match: {name: a}}`))).To(admissionInvalid(
			"spec.rules[1].merge.data.a", "unknown variable $(target.region)", "spec.rules[1].merge.metadata.name", "spec.rules[2]: Required"))
		Expect(admin.try(ctx, t.overrideOf("eu", `{locationSelectors: [{matchExpressions: [{key: a, operator: Exists, values: [b]}]}], rules: [{omit: true}]}`))).
			To(admissionInvalid("spec.locationSelectors[0]"))

		Expect(admin.try(ctx, withRules(`{match: {kind: Deployment}, omit: true}, {match: {kind: deploy}, omit: true}, {match: {kind: Gizmo}, omit: true}, {match: {kind: Role}, omit: true}`))).To(Succeed())
		Expect(admin.warnings).To(HaveExactElements(
			containing("spec.rules[1].match.kind", `Deployment in group "apps"`), containing("spec.rules[2]", "no kind Gizmo"), containing("spec.rules[3]", "no Role is ever sent")))
	})

	It("keeps a null, or refuses the kubectl apply that drops it", func(ctx SpecContext) {
		apply := func(name, data string, flags ...string) error {
			_, err := env.Hub.KubectlWithInput(ctx, fmt.Sprintf("apiVersion: %s\nkind: Override\nmetadata: {name: %s}\nspec: {rules: [{merge: {data: %s}}]}",
				v1alpha1.GroupVersion, name, data), append([]string{"apply", "-n", t.app, "-f", "-"}, flags...)...)
			return err
		}
		Expect(apply("client", `{a: b}`)).To(Succeed())
		Expect(apply("client", `{a: b, c: null}`)).To(MatchError(containing("spec.rules[0]", "dropped a null", "--server-side")))
		Expect(apply("client", `{a: b, c: null}`, "--server-side")).To(Succeed())
		Expect(env.Hub.Kubectl(ctx, "get", "override", "client", "-n", t.app, "-o", "jsonpath={.spec.rules[0].merge}")).To(MatchJSON(`{"data": {"a": "b", "c": null}}`))
	})

	It("asks for the right to patch what its rules can match", func(ctx SpecContext) {
		const images, everything = `{images: [{prefix: docker.io, replacement: a.io}]}`, `{merge: {metadata: {labels: {a: b}}}}`
		user := admissionAs(admissionName())
		user.grant(ctx, "create", "overrides."+v1alpha1.GroupName, t.app, "")
		user.grant(ctx, "patch", "configmaps", t.app, "web")
		Expect(user.try(ctx, withRules(`{match: {kind: ConfigMap, name: web}, omit: true}`))).To(Succeed())
		Expect(user.try(ctx, withRules(`{match: {kind: ConfigMap, name: web}, omit: true}, {match: {kind: ConfigMap}, omit: true}`))).
			To(admissionForbidden("spec.rules[1].match", `"patch"`, "on configmaps in"))
		Expect(user.try(ctx, withRules(images))).To(And(admissionForbidden("deployments.apps", "pods"), Not(MatchError(ContainSubstring("secrets")))))

		By("taking Kubernetes' edit role for a rule without a kind, which leaves quotas alone")
		Expect(env.Hub.Kubectl(ctx, "create", "rolebinding", "edit", "--clusterrole=edit", "--user=editor", "-n", t.app)).Error().NotTo(HaveOccurred())
		editor := admissionAs("editor")
		Eventually(func() error { return editor.try(ctx, withRules(images+","+everything)) }).Should(Succeed())
		Expect(editor.try(ctx, withRules(`{match: {kind: ResourceQuota}, omit: true}`))).To(admissionForbidden("on resourcequotas in"))

		By("counting another exported kind once the namespace has an object that the rule matches")
		east := t.join(ctx, "east", env.Targets[0])
		t.exportResources(ctx, podTemplates)
		Eventually(east.status(ctx)).Should(haveResource(podTemplates, v1alpha1.ResourceAccepted))
		t.create(ctx, t.podTemplateObject("spare"))
		Expect(editor.try(ctx, withRules(`{images: [{prefix: quay.io, replacement: a.io}]}`))).To(Succeed())
		Expect(editor.try(ctx, withRules(images))).To(admissionForbidden("on podtemplates in"))
	})
})
