package envtest_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("why follows a namespace", Label("commands", "why"), func() {
	const subject = "cm/settings"
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0])
		t.create(ctx, t.configMap("settings"))
	})

	It("on its way to a target", func(ctx SpecContext) {
		t.place(ctx, func(p *v1alpha1.Placement) {
			p.Spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "gold"}}
		})
		t.awaitBlocked(subject, "NoPlacement", "Label it for", "tier=gold")

		unassigned := inject(env.OperatorLink, envtest.Writes("assignments"), envtest.FailWith(http.StatusInternalServerError))
		unsent := inject(east.link, envtest.Writes("configmaps"), envtest.Delay(time.Hour))
		t.place(ctx, onCount(2))
		t.awaitWhy([]string{subject}, whyWaiting, "Scheduling", "has yet to give it a target")
		unassigned.Remove()
		t.awaitWhy([]string{subject}, whyWaiting, "Syncing", "is being sent to "+east.ref().String())
		unsent.Remove()
		t.awaitBlocked(subject, east.ref().String()+" answers", v1alpha1.ReasonNotEnoughTargets, "1 of 2 wanted targets")
	})

	It("that its Placement's target does not take", func(ctx SpecContext) {
		t.edit(ctx, east.target, func() { east.target.Spec.Paused = true })
		placement := t.place(ctx)
		t.heed(ctx, subject, "1 Paused")
		t.awaitWell(subject)

		t.edit(ctx, east.target, func() { east.target.Spec.Unschedulable = true })
		Eventually(east.status(ctx)).Should(HaveField("Status.ObservedGeneration", east.target.Generation))
		t.app = t.addNamespace(ctx)
		t.create(ctx, t.configMap("settings"))
		t.heed(ctx, subject, "A new namespace waits for target")
		t.awaitWell(subject)

		t.delete(ctx, placement)
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		t.edit(ctx, east.target, func() { east.target.Spec.SupportedAPIExports = []v1alpha1.APIExportReference{{Export: "absent"}} })
		Eventually(east.status(ctx)).Should(haveCondition(v1alpha1.ConditionAPIsCompatible, v1alpha1.ReasonExportNotFound, "absent"))
		t.place(ctx, func(p *v1alpha1.Placement) {
			p.Spec.APIExports = []v1alpha1.APIExportReference{{Export: v1alpha1.KubernetesExportName}}
		})
		t.awaitBlocked(subject, "1 MissingAPIs", "status.syncedResources", "kubectl edit placements")
	})

	It("to another target, and back", func(ctx SpecContext) {
		t.place(ctx)
		t.awaitWell(subject)
		west := t.join(ctx, "west", env.Targets[1])
		unsent := inject(west.link, envtest.Writes("configmaps"), envtest.Delay(time.Hour))
		uncleared := inject(east.link, envtest.Deletes(), envtest.FailWith(http.StatusInternalServerError))
		east.drain(ctx)
		t.awaitWhy([]string{subject}, whyWaiting, "is leaving target "+east.ref().String(), "is being sent to "+west.ref().String())
		t.create(ctx, t.job("once"))
		t.awaitWhy([]string{"job/once"}, whyWell, "has completed on "+east.ref().String())
		unsent.Remove()
		Eventually(east.assignment(ctx)).Should(HaveField("Committed()", BeTrue()))

		t.edit(ctx, east.target, func() { east.target.Spec.EvictAfter = nil })
		t.place(ctx, onCount(2))
		t.awaitBlocked(subject, "1 StillWithdrawing", "has finished leaving")
		uncleared.Remove()
		t.awaitWhy([]string{subject}, whyWell, "east", "west", "All is well")
	})

	It("whose target is deleted", func(ctx SpecContext) {
		t.create(ctx, t.claim("files"))
		placement := t.place(ctx)
		t.awaitWell(subject)
		stuck := inject(env.OperatorLink, envtest.Writes("assignments"), envtest.FailWith(http.StatusInternalServerError))
		Expect(east.dismantleTarget(ctx)).To(Succeed())
		t.awaitBlocked(subject, "TargetDeleted", "Any copy there is left running")
		stuck.Remove()
		t.awaitBlocked(subject, v1alpha1.ReasonCannotMove, "holds state", "holdfast workload sync east", "kubectl edit placements")

		west := t.newSite("west", env.Targets[1])
		west.target.Finalizers = []string{keepFinalizer}
		west.connect(ctx)
		t.delete(ctx, west.target, placement)
		t.place(ctx, func(p *v1alpha1.Placement) { p.Spec.StatefulPolicy = v1alpha1.StatefulRecreate })
		t.awaitBlocked(subject, "Target west is being deleted", "holdfast workload sync NAME")
	})
})
