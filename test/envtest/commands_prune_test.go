package envtest_test

import (
	"context"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("workload prune", Label("commands"), func() {
	var (
		t    *tenant
		east *site
	)

	// orphan has originals copied, and then keeps them on the hub.
	orphan := func(ctx context.Context, originals ...client.Object) {
		GinkgoHelper()
		t.create(ctx, originals...)
		for _, o := range originals {
			awaitCopy(ctx, east, o)
			t.edit(ctx, o, func() { annotated(o, v1alpha1.SendAnnotation, "false") })
		}
		for _, o := range originals {
			Eventually(east.copyOf(ctx, o)).Should(beOrphan("Detached"))
		}
	}
	haveNoRequest := HaveField("GetAnnotations()", Not(HaveKey(v1alpha1.PruneAnnotation)))

	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[2], withGrace(time.Hour))
		t.place(ctx)
		orphan(ctx, t.configMap("a-first"))
		Eventually(east.status(ctx)).Should(haveOrphans(1))
	})

	It("shows the orphans, and deletes them only after a yes", func(ctx SpecContext) {
		kept := t.configMap("kept")
		t.create(ctx, kept)
		awaitCopy(ctx, east, kept)
		for _, answer := range []string{"", "\n", "no\n", "yes please\n"} {
			session := t.workloadWithInput(strings.NewReader(answer), "prune", "east")
			Expect(complaintOf(session)).To(ContainSubstring("not confirmed"))
			Expect(session).To(gbytes.Say(t.app + ` +configmaps/a-first +Detached`))
		}
		input, _ := keyboard()
		session := t.workloadWithInput(input, "prune", "east")
		Eventually(session.Err).Should(gbytes.Say("y/N"))
		Expect(complaintOf(session.Interrupt())).To(ContainSubstring("not confirmed"))
		Expect(east.status(ctx)()).To(haveNoRequest)
		Expect(east.deletes()).To(BeEmpty())

		Expect(outputOf(t.workloadWithInput(strings.NewReader("y\n"), "prune", "east"))).To(ContainSubstring("Deleted 1 orphan(s)"))
		Expect(east.deletes()).To(ConsistOf(HaveField("Name", "a-first")))
		Expect(outputOf(t.workload("prune", "east"))).To(ContainSubstring("has no orphans"))
	})

	It("asks again for each list of a hundred", func(ctx SpecContext) {
		orphan(ctx, t.configMaps(v1alpha1.MaxOrphanSample+4)...)
		Eventually(east.status(ctx)).Should(haveOrphans(105))

		session := t.workloadWithInput(strings.NewReader("yes\nno\n"), "prune", "east")
		Expect(complaintOf(session)).To(ContainSubstring("not confirmed"))
		Expect(string(session.Out.Contents())).To(containing("has 105 orphans. The first 100", "Deleted 100", "has 5 orphan(s)"))
		Expect(east.deletes()).To(HaveLen(100))

		Expect(outputOf(t.workload("prune", "east", "--yes"))).To(containing("Deleted 5", "has no orphans"))
	})

	It("deletes nothing if the list changes while the user thinks", func(ctx SpecContext) {
		input, keys := keyboard()
		session := t.workloadWithInput(input, "prune", "east")
		Eventually(session.Err).Should(gbytes.Say("y/N"))
		orphan(ctx, t.configMap("second"))
		Eventually(east.status(ctx)).Should(haveOrphans(2))

		Expect(keys.WriteString("y\n")).Error().NotTo(HaveOccurred())
		Expect(complaintOf(session)).To(ContainSubstring("have changed"))
		Expect(east.deletes()).To(BeEmpty())
	})

	It("reports the runner's refusal of a stale list, and is not misled by it later", func(ctx SpecContext) {
		stale := inject(env.OperatorLink, envtest.Match{Resources: []string{"synctargets"}, Subresource: "status", Namespace: t.home},
			envtest.FailWith(http.StatusServiceUnavailable))
		orphan(ctx, t.configMap("second"))
		Eventually(func() []envtest.Request {
			return env.OperatorLink.Requests(envtest.Match{Resources: []string{"synctargets"}, Namespace: t.home})
		}).Should(ContainElement(HaveField("Code", http.StatusServiceUnavailable)))
		Expect(complaintOf(t.workload("prune", "east", "--yes"))).To(ContainSubstring("have changed"))
		Expect(east.deletes()).To(BeEmpty())

		stale.Remove()
		Eventually(east.status(ctx), longTimeout).Should(haveOrphans(2))
		Expect(outputOf(t.workload("prune", "east", "--yes"))).To(ContainSubstring("Deleted 2"))
	})

	It("reports a delete that the target refuses", func() {
		inject(east.link, envtest.Deletes(), envtest.FailWith(http.StatusInternalServerError))
		Expect(complaintOf(t.workload("prune", "east", "--yes"))).To(containing("not every orphan could be deleted", "a-first"))
	})

	It("withdraws its request when it gives up", func(ctx SpecContext) {
		deaf := inject(env.OperatorLink, envtest.Match{Verbs: []string{"patch"}, Resources: []string{"synctargets"}, Namespace: t.home},
			envtest.FailWith(http.StatusServiceUnavailable))
		Expect(complaintOf(t.workload("prune", "east", "--yes", "--timeout=1s"))).To(ContainSubstring("has not taken the request"))
		Expect(east.status(ctx)()).To(haveNoRequest)

		session := t.workload("prune", "east", "--yes")
		Eventually(east.status(ctx)).ShouldNot(haveNoRequest)
		Expect(complaintOf(session.Interrupt())).To(ContainSubstring("interrupted"))
		Expect(session).To(gbytes.Say("request is withdrawn"))
		Expect(east.status(ctx)()).To(haveNoRequest)

		deaf.Remove()
		Consistently(east.deletes).Should(BeEmpty())
	})

	It("refuses a target that is paused or not Ready", func(ctx SpecContext) {
		t.edit(ctx, east.target, func() { east.target.Spec.Paused = true })
		Expect(complaintOf(t.workload("prune", "east", "--yes"))).To(ContainSubstring("is paused"))

		t.edit(ctx, east.target, func() { east.target.Spec.Paused = false })
		east.link.Cut()
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		Expect(complaintOf(t.workload("prune", "east", "--yes"))).To(ContainSubstring("is not Ready"))
		Expect(east.status(ctx)()).To(haveNoRequest)
	})
})
