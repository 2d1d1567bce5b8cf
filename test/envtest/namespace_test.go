package envtest_test

import (
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

const enforceLabel = "pod-security.kubernetes.io/enforce"

func enforce(level string) OmegaMatcher {
	return HaveField("GetLabels()", HaveKeyWithValue(enforceLabel, level))
}

var _ = Describe("A namespace on a target", Label("namespace"), func() {
	It("enforces the target's Pod Security level, which the hub's label can only tighten", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		t.place(ctx)
		ns := namespace(t.app)
		Eventually(east.copyOf(ctx, ns)).Should(enforce("baseline"))

		t.edit(ctx, ns, func() { ns.Labels[enforceLabel] = "restricted" })
		Eventually(east.copyOf(ctx, ns)).Should(enforce("restricted"))
		t.edit(ctx, ns, func() { ns.Labels[enforceLabel] = "privileged" })
		Eventually(east.copyOf(ctx, ns)).Should(enforce("baseline"))

		there := namespace(t.app)
		editOn(ctx, east.cluster.Client, there, func() { there.Labels[enforceLabel] = "privileged" })
		Eventually(east.copyOf(ctx, ns)).Should(enforce("baseline"))
		t.edit(ctx, east.target, func() { east.target.Spec.PodSecurity = v1alpha1.PodSecurityPrivileged })
		Eventually(east.copyOf(ctx, ns)).Should(enforce("privileged"))
	})

	It("gets a hashed name where its own is taken, and leaves the other namespace alone to the end", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		theirNamespace, theirs, ours := namespace(t.app), t.configMap("settings"), t.configMap("settings")
		east.createThere(ctx, theirNamespace, theirs)
		t.create(ctx, ours)
		placement := t.place(ctx)

		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), HaveField("Status.TargetNamespace", MatchRegexp("^"+t.app+"-[0-9a-f]{8}$"))))
		a, err := east.assignment(ctx)()
		Expect(err).NotTo(HaveOccurred())
		hashed := a.(*v1alpha1.Assignment).Status.TargetNamespace
		ours.Namespace = hashed
		awaitCopy(ctx, east, ours)

		t.delete(ctx, placement)
		Eventually(exists(east.copyOf(ctx, namespace(hashed))), longTimeout).Should(BeFalse())
		Expect(east.deletes()).To(HaveEach(HaveField("Namespace", hashed)))
		for _, o := range []client.Object{theirNamespace, theirs} {
			Expect(east.copyOf(ctx, o)()).To(HaveField("GetResourceVersion()", o.GetResourceVersion()))
		}
	})

	It("keeps the name that it was given, and is made again if it is deleted there", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2], func(t *v1alpha1.SyncTarget) { t.Spec.NamespaceNames = v1alpha1.NamespaceNamesHashed })
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), HaveField("Status.TargetNamespace", HavePrefix(t.app+"-"))))
		a, err := east.assignment(ctx)()
		Expect(err).NotTo(HaveOccurred())
		settings.Namespace = a.(*v1alpha1.Assignment).Status.TargetNamespace
		first := awaitCopy(ctx, east, settings)

		t.edit(ctx, east.target, func() { east.target.Spec.NamespaceNames = v1alpha1.NamespaceNamesKeep })
		Expect(east.cluster.Client.Delete(ctx, namespace(settings.Namespace))).To(Succeed())
		Eventually(east.copyOf(ctx, settings), longTimeout).ShouldNot(HaveField("UID", first.UID))
		Expect(exists(east.copyOf(ctx, namespace(t.app)))()).To(BeFalse())
	})

	It("is retried, with a visible error and its pods untouched, while a webhook refuses to let it be written", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[0])
		var refusing atomic.Bool
		var refusals atomic.Int32
		east.admit(ctx, "namespaces", namespace(t.app), func(admission.Request) admission.Response {
			if !refusing.Load() {
				return admission.Allowed("")
			}
			refusals.Add(1)
			return admission.Denied("change freeze")
		})
		web := t.deployment("web")
		t.create(ctx, web)

		By("refusing its creation")
		refusing.Store(true)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveFailure(t.app, "change freeze"))
		refusing.Store(false)
		Eventually(east.assignment(ctx), longTimeout).Should(haveAvailable(1))
		check := east.untouched(ctx, web, namespace(t.app))
		var before, after corev1.PodList
		Expect(east.cluster.Client.List(ctx, &before, client.InNamespace(t.app))).To(Succeed())

		By("refusing an update")
		refusals.Store(0)
		refusing.Store(true)
		ns := namespace(t.app)
		t.edit(ctx, ns, func() { ns.Labels[enforceLabel] = "restricted" })
		Eventually(east.assignment(ctx)).Should(And(haveFailure(t.app, "change freeze"), beUnready("Failing", "change freeze")))
		Eventually(refusals.Load).Should(BeNumerically(">=", 5))
		settings := t.configMap("settings")
		t.create(ctx, settings)
		awaitCopy(ctx, east, settings)
		Expect(east.status(ctx)()).To(beReady())

		refusing.Store(false)
		Eventually(east.copyOf(ctx, ns), longTimeout).Should(enforce("restricted"))
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		check()
		Expect(east.cluster.Client.List(ctx, &after, client.InNamespace(t.app))).To(Succeed())
		Expect(after.Items).To(And(HaveLen(2), Equal(before.Items)))
	})

	It("stays after a withdrawal if it holds something of someone else's, or cannot be fully listed", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		unlistable := t.addNamespace(ctx)
		ours := t.configMap("ours")
		t.create(ctx, ours)
		placement := t.place(ctx)
		clone := awaitCopy(ctx, east, ours)
		clone.Name, clone.ResourceVersion, clone.UID, clone.ManagedFields = "clone-of-ours", "", "", nil
		east.createThere(ctx, clone)
		awaitCopy(ctx, east, namespace(unlistable))
		inject(east.link, envtest.Match{Verbs: []string{"list"}, Resources: []string{"leases"}, Namespace: unlistable}, envtest.FailWith(403))

		t.delete(ctx, placement)
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		Expect(east.deletes()).To(ConsistOf(HaveField("Name", "ours")))
		Eventually(t.events(ctx, east.target)).Should(ContainElements(
			containing("NamespaceKept", "ConfigMap clone-of-ours"), containing("NamespaceKept", "cannot be listed")))
	})
})
