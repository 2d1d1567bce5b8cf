package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("An Override's status", Label("override"), func() {
	counts := func(targets, objects int32, rules ...int32) OmegaMatcher {
		var matched []v1alpha1.OverrideRuleStatus
		for _, n := range rules {
			matched = append(matched, v1alpha1.OverrideRuleStatus{Matched: n})
		}
		return HaveField("Status", And(HaveField("Targets", targets), HaveField("Objects", objects), HaveField("Rules", matched)))
	}

	It("counts what it applies to, and stays Ready while that is nothing", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, web, settings := t.join(ctx, "east", env.Targets[0]), t.deployment("web"), t.configMap("settings")
		o := t.overrideOf("eu", `{locationSelectors: [{matchLabels: {region: eu}}], rules: [
			{images: [{prefix: docker.io/library/, replacement: eu.example.com/}]},
			{match: {labelSelector: {matchLabels: {regional: "true"}}}, merge: {metadata: {labels: {a: b}}}}]}`)
		t.place(ctx)
		t.create(ctx, web, settings, o)
		Eventually(t.read(ctx, o)).Should(And(beReady(), counts(0, 1, 1, 0), haveCondition(v1alpha1.ConditionMatched, v1alpha1.ReasonNoTarget, "locationSelectors")))

		t.edit(ctx, east.target, func() { east.target.Labels["region"] = "eu" })
		Eventually(t.read(ctx, o)).Should(And(beReady(), counts(1, 1, 1, 0), haveCondition(v1alpha1.ConditionMatched, v1alpha1.ReasonNothingMatched, "rule 2")))

		t.edit(ctx, settings, func() { settings.Labels = map[string]string{"regional": "true"} })
		t.create(ctx, t.cronJob("report"))
		t.edit(ctx, web, func() { web.Spec.Template.Spec.Containers[0].Image = "quay.io/web" })
		Eventually(t.read(ctx, o)).Should(And(counts(1, 2, 1, 1), haveTrue(v1alpha1.ConditionMatched)))
		Expect(t.events(ctx, o)()).To(ConsistOf(HavePrefix(v1alpha1.ReasonNoTarget), containing(v1alpha1.ReasonNothingMatched, "rule 2")))
		Expect(env.Hub.Kubectl(ctx, "get", "overrides", "-n", t.app)).To(MatchRegexp(`READY +MATCHED +TARGETS +OBJECTS +AGE\neu +True +True +1 +2 `))
	})

	It("is Stalled while a rule cannot be applied on a target", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		o := t.overrideOf("eu", `{rules: [{match: {kind: ConfigMap}, merge: {data: {region: "$(target.labels.region)"}}}]}`)
		t.place(ctx)
		t.create(ctx, o, t.configMap("settings"))
		Eventually(t.read(ctx, o)).Should(And(
			beUnready(v1alpha1.ReasonRuleFailed, "Rule 1", "ConfigMap settings", "east", `no label "region"`), haveTrue(v1alpha1.ConditionStalled)))
		t.edit(ctx, east.target, func() { east.target.Labels["region"] = "eu" })
		Eventually(t.read(ctx, o)).Should(And(beReady(), Not(haveTrue(v1alpha1.ConditionStalled))))
	})
})
