package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("A field that the target keeps changing", Label("drift"), func() {
	It("is put back ever more seldom and reported, unless it is a placeholder or an initial field", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		settings := t.configMap("settings")
		settings.Data["ca.crt"], settings.Data["run"] = "", "deploy"
		theirs := t.configMap("istio-ca-root-cert")
		t.create(ctx, settings, theirs)
		t.place(ctx)
		there, controller := awaitCopy(ctx, east, settings), client.WithFieldOwner(east.cluster.Client, "release-controller")
		east.createThere(ctx, t.configMap(theirs.Name))
		editOn(ctx, controller, there, func() { there.Data["ca.crt"] = "filled" })
		carryOut := func() { editOn(ctx, controller, there, func() { there.Data["run"] = "done" }) }

		Eventually(func() (client.Object, error) {
			carryOut()
			return east.assignment(ctx)()
		}).Should(And(haveFailure("settings", "data.run was changed by release-controller", v1alpha1.InitialFieldsAnnotation), HaveField("Status.Failed", BeEquivalentTo(1))))
		east.link.ForgetRequests()
		Consistently(func() []envtest.Request {
			carryOut()
			return east.writes()
		}).Should(WithTransform(func(writes []envtest.Request) int { return len(writes) }, BeNumerically("<=", 3)))

		By("leaving an initial field to the target, through other edits too")
		t.edit(ctx, settings, func() { annotated(settings, v1alpha1.InitialFieldsAnnotation, "data.run, data.key") })
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		editOn(ctx, controller, there, func() { delete(there.Data, "run") })
		t.edit(ctx, settings, func() { settings.Data["more"] = "new" })
		haveAll := func(data map[string]string) OmegaMatcher { return HaveField("Data", Equal(data)) }
		Eventually(east.copyOf(ctx, settings)).Should(haveAll(map[string]string{"key": "first", "ca.crt": "filled", "more": "new"}))

		By("sending it once it changes on the hub")
		t.edit(ctx, settings, func() { settings.Data["run"] = "again" })
		Eventually(east.copyOf(ctx, settings)).Should(haveAll(map[string]string{"key": "first", "ca.crt": "filled", "more": "new", "run": "again"}))

		By("removing the namespace, in which only another system's object is left")
		t.delete(ctx, namespace(t.app))
		Eventually(exists(east.copyOf(ctx, namespace(t.app))), longTimeout).Should(BeFalse())
	})
})
