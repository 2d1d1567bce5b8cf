package envtest_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

var _ = Describe("workload reset", Label("commands"), func() {
	It("lets another cluster be tied, after a yes", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.joinBy(ctx, direct, "east", env.Targets[2], withGrace(time.Hour))
		settings := t.configMap("settings")
		t.create(ctx, settings)
		t.place(ctx)
		awaitCopy(ctx, east, settings)
		first := east.target.Status.ClusterID

		Expect(east.link.PointAt(env.Targets[1])).To(Succeed())
		Eventually(east.status(ctx)).Should(beUnready(v1alpha1.ReasonOtherCluster))
		session := t.workload("reset", "east")
		Expect(complaintOf(session)).To(ContainSubstring("not confirmed"))
		Expect(session).To(gbytes.Say("tied to cluster " + string(first)))
		Expect(east.status(ctx)()).To(HaveField("Status.ClusterID", first))

		Expect(outputOf(t.workloadWithInput(strings.NewReader("yes\n"), "reset", "east"))).To(ContainSubstring("east is reset"))
		Eventually(east.status(ctx)).Should(And(beReady(), HaveField("Status.ClusterID", Not(BeElementOf(first, "")))))
		Expect(east.copyOf(ctx, settings)()).To(beManaged())
		east.cluster = env.Targets[1]
		awaitCopy(ctx, east, settings)
		Expect(east.deletes()).To(BeEmpty())
	})

	It("has nothing to do for a target that is not tied", func(ctx SpecContext) {
		t := newTenant(ctx)
		t.create(ctx, t.newSite("east", env.Targets[2]).target)
		Expect(outputOf(t.workload("reset", "east", "--yes"))).To(ContainSubstring("tied to no cluster"))
	})
})
