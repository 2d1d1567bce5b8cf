package envtest_test

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// applyOverride creates or changes an Override of the app namespace. Its spec is YAML.
func (t *tenant) applyOverride(ctx context.Context, name, spec string) client.Object {
	GinkgoHelper()
	o := admissionObject("Override", t.app, name, spec)
	manifest, err := yaml.Marshal(o)
	Expect(err).NotTo(HaveOccurred())
	Expect(t.hub.KubectlWithInput(ctx, string(manifest), "apply", "-f", "-")).Error().NotTo(HaveOccurred())
	return o
}

const onWest = `locationSelectors: [{matchLabels: {site: west}}]`

func runImage(image string) OmegaMatcher {
	return HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image)))
}

// written polls the names of the objects whose writes have arrived at the link.
func (s *site) written() []string {
	var names []string
	for _, r := range s.writes() {
		names = append(names, r.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

var _ = Describe("Copies under an Override", Label("override"), func() {
	It("differ by target from their first write, and only those that a change concerns are written", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, west := t.onBoth(ctx)
		t.edit(ctx, west.target, func() { west.target.Labels["region"] = "eu" })
		// The hub's watch of Overrides is behind that of the originals.
		behind := inject(env.OperatorLink, envtest.Watches("overrides"), envtest.Freeze())
		t.applyOverride(ctx, "eu", `{`+onWest+`, rules: [
			{images: [{prefix: docker.io/library/, replacement: eu.example.com/}]},
			{match: {kind: Deployment}, merge: {spec: {replicas: 3}}},
			{match: {kind: ConfigMap, name: web}, merge: {data: {key: "$(target.labels.region).example.com"}}}]}`)
		web, settings, other := t.deployment("web"), t.configMap("web"), t.configMap("other")
		t.create(ctx, web, settings, other)
		Consistently(west.link.Requests).WithArguments(envtest.Writes("deployments", "configmaps")).Should(BeEmpty())
		behind.Remove()
		Expect(awaitCopy(ctx, west, web)).To(And(runImage("eu.example.com/image:1"), HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(3)))))
		Expect(awaitCopy(ctx, west, settings)).To(haveData("eu.example.com"))
		Expect(awaitCopy(ctx, east, web)).To(runImage("image:1"))
		Expect(awaitCopy(ctx, east, settings)).To(haveData("first"))
		Eventually(t.rolledOut(ctx, "deployment/web")).Should(beRolledOut())
		Expect(t.read(ctx, web)()).To(And(runImage("image:1"), HaveField("Status.ReadyReplicas", BeEquivalentTo(2))))
		for _, s := range []*site{east, west} {
			Eventually(s.assignment(ctx)).Should(haveAvailable(3))
			s.link.ForgetRequests()
		}

		By("following a label of the target")
		t.edit(ctx, west.target, func() { west.target.Labels["region"] = "uk" })
		Eventually(west.copyOf(ctx, settings)).Should(haveData("uk.example.com"))
		Expect(west.writes()).To(HaveExactElements(HaveField("Resource", "configmaps")))

		By("keeping the last good copy while a rule cannot be applied, and through a restart")
		t.edit(ctx, west.target, func() { delete(west.target.Labels, "region") })
		Eventually(west.assignment(ctx)).Should(And(haveFailure("web", "eu", "region"), HaveField("Status.Failures", ConsistOf(HaveField("Reason", v1alpha1.FailureOverride)))))
		west.link.ForgetRequests()
		Expect(env.StopOperator()).To(Succeed())
		slow := inject(env.OperatorLink, envtest.Match{Resources: []string{"overrides"}}, envtest.Delay(quietPeriod))
		Expect(env.StartOperator(ctx)).To(Succeed())
		t.edit(ctx, other, func() { other.Data["key"] = "second" })
		Eventually(west.copyOf(ctx, other)).Should(haveData("second"))
		slow.Remove()
		Consistently(west.written).Should(Equal([]string{"other"}))

		By("going back to the original without it")
		Expect(t.hub.Kubectl(ctx, "delete", "-n", t.app, "override/eu")).Error().NotTo(HaveOccurred())
		Eventually(west.copyOf(ctx, web)).Should(runImage("image:1"))
		Eventually(west.copyOf(ctx, settings)).Should(haveData("first"))
		Expect(east.written()).To(Equal([]string{"other"}))
	})

	It("are withdrawn by omit, and left as orphans if they hold state", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, west := t.onBoth(ctx)
		web, claim := t.deployment("web"), t.claim("data")
		t.create(ctx, web, claim)
		check := west.untouched(ctx, web, claim)
		kept := awaitCopy(ctx, east, claim)
		awaitCopy(ctx, east, web)

		omit := t.applyOverride(ctx, "not-here", `{locationSelectors: [{matchLabels: {site: east}}], rules: [{match: {kind: Deployment}, omit: true}, {match: {kind: PersistentVolumeClaim}, omit: true}]}`)
		Eventually(exists(east.copyOf(ctx, web))).Should(BeFalse())
		Eventually(east.copyOf(ctx, claim)).Should(beOrphan("Omitted"))
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))

		By("taking the status from the targets that run it")
		t.setImage(ctx, "deployment/web", "image:2")
		Eventually(t.rolledOut(ctx, "deployment/web")).Should(beRolledOut())
		check()

		By("showing nothing ready when none does")
		all := t.applyOverride(ctx, "nowhere", `{rules: [{match: {kind: Deployment}, omit: true}]}`)
		Eventually(t.read(ctx, web)).Should(HaveField("Status.ReadyReplicas", BeZero()))

		t.delete(ctx, all, omit)
		Eventually(east.copyOf(ctx, claim)).Should(And(beManaged(), HaveField("UID", kept.UID)))
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))

		By("keeping the orphan of a claim that is deleted while it is omitted")
		t.applyOverride(ctx, "no-claim", `{rules: [{match: {kind: PersistentVolumeClaim}, omit: true}]}`)
		Eventually(east.copyOf(ctx, claim)).Should(beOrphan("Omitted"))
		t.edit(ctx, claim, func() { claim.Finalizers = append(claim.Finalizers, keepFinalizer) })
		t.delete(ctx, claim)
		Consistently(east.copyOf(ctx, claim)).Should(beOrphan("Omitted"))
		t.edit(ctx, claim, func() { controllerutil.RemoveFinalizer(claim, keepFinalizer) })
		Eventually(exists(t.read(ctx, claim))).Should(BeFalse())
		Expect(east.copyOf(ctx, claim)()).To(And(beOrphan("Omitted"), Not(beTerminating())))
	})

	It("keep it from being Ready until they are current, and are not deleted for an immutable field", func(ctx SpecContext) {
		t := newTenant(ctx)
		_, west := t.onBoth(ctx)
		web := t.deployment("web")
		t.create(ctx, web)
		Eventually(t.rolledOut(ctx, "deployment/web")).Should(beRolledOut())
		check, o := west.untouched(ctx, web), &v1alpha1.Override{ObjectMeta: t.meta("eu")}
		change := func(merge string) {
			t.applyOverride(ctx, "eu", `{`+onWest+`, rules: [{match: {kind: Deployment}, merge: `+merge+`}]}`)
		}

		change(`{spec: {template: {metadata: {labels: {` + envtest.SimulateLabel + `: ` + envtest.SimulatePending + `}}}}}`)
		Eventually(t.read(ctx, o)).Should(beUnready("Syncing"))
		Consistently(t.read(ctx, o)).ShouldNot(beReady())
		change(`{spec: {template: {metadata: {labels: {region: eu}}}}}`)
		Eventually(t.read(ctx, o)).Should(beReady())

		change(`{spec: {selector: {matchLabels: {region: eu}}, template: {metadata: {labels: {region: eu}}}}}`)
		Eventually(west.assignment(ctx)).Should(haveFailure("web", "kept as it is", "immutable"))
		Eventually(t.read(ctx, o)).Should(beUnready("Syncing", "Deployment web", "target west", "immutable"))
		check()
	})

	It("cannot evade the limits on guests, or bring out a Secret that is held back", func(ctx SpecContext) {
		host, guest := newTenant(ctx), newTenant(ctx)
		east := host.join(ctx, "east", env.Targets[0])
		guest.place(ctx, func(p *v1alpha1.Placement) { p.Spec.LocationWorkspace = host.path() })
		credentials := &corev1.Secret{ObjectMeta: guest.meta("credentials"), StringData: map[string]string{"kubeconfig": "clusters: []\nusers: []"}}
		guest.applyOverride(ctx, "evade", `{rules: [
			{match: {kind: Service}, merge: {spec: {externalIPs: [192.0.2.7]}}},
			{match: {name: critical}, merge: {spec: {template: {spec: {priorityClassName: system-node-critical}}}}},
			{match: {kind: Secret}, jsonPatch: [{op: move, from: /data/kubeconfig, path: /data/harmless}]},
			{match: {name: reader}, merge: {spec: {template: {spec: {volumes: [{name: loot, secret: {secretName: credentials, optional: true}}]}}}}}]}`)
		service, critical, reader := guest.service("web"), guest.deployment("critical"), guest.deployment("reader")
		guest.create(ctx, credentials, service, critical, reader)

		Eventually(guest.assignments(ctx)).Should(ConsistOf(And(haveFailure("web", "externalIPs"), haveFailure("critical", "priority"))))
		Expect(awaitCopy(ctx, east, reader).Spec.Template.Spec.Volumes).To(ContainElement(HaveField("Name", "loot")))
		for _, o := range []client.Object{credentials, service, critical} {
			Expect(exists(east.copyOf(ctx, o))()).To(BeFalse(), o.GetName())
		}
	})
})
