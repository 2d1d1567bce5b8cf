package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("workload cordon and uncordon", Label("commands"), func() {
	It("set and clear the fields, and can be run again", func(ctx SpecContext) {
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])

		Expect(outputOf(t.workload("cordon", "east"))).To(ContainSubstring("east is cordoned"))
		Expect(outputOf(t.workload("cordon", "east"))).To(ContainSubstring("already cordoned"))
		Expect(east.status(ctx)()).To(And(HaveField("Spec.Unschedulable", true), HaveField("Spec.EvictAfter", BeNil())))

		east.drain(ctx)
		Expect(outputOf(t.workload("uncordon", "east"))).To(containing("is uncordoned", "drain has ended"))
		Expect(outputOf(t.workload("uncordon", "east"))).To(ContainSubstring("is not cordoned"))
		Expect(east.status(ctx)()).To(And(HaveField("Spec.Unschedulable", false), HaveField("Spec.EvictAfter", BeNil())))
	})

	It("name the targets that may have been meant", func(ctx SpecContext) {
		t := newTenant(ctx)
		Expect(complaintOf(t.workload("cordon", "east"))).To(containing(t.path(), "nor any other"))
		for _, name := range []string{"east", "tokyo"} {
			t.create(ctx, t.newSite(name, env.Targets[2]).target)
		}
		Expect(complaintOf(t.workload("cordon", "eats"))).To(containing(`no SyncTarget "eats"`, "did you mean east?"))
		Expect(complaintOf(t.workload("uncordon", "frankfurt"))).To(ContainSubstring("it has east, tokyo"))
	})
})

var _ = Describe("workload drain", Label("commands"), func() {
	var (
		t          *tenant
		east, west *site
		settings   *corev1.ConfigMap
		placement  *v1alpha1.Placement
	)

	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0], withGrace(time.Hour))
		settings = t.configMap("settings")
		t.create(ctx, settings)
		placement = t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(1))
		west = t.join(ctx, "west", env.Targets[1])
	})

	It("waits, with progress, until the namespace has moved", func(ctx SpecContext) {
		By("having a target of the same name in another workspace")
		other := newTenant(ctx)
		namesake := other.join(ctx, "east", env.Targets[2])
		other.place(ctx)
		Eventually(namesake.assignment(ctx)).Should(haveAvailable(0))

		slow := inject(west.link, envtest.Writes("configmaps"), envtest.Delay(time.Hour))
		session := t.workload("drain", "east")
		Eventually(session).Should(gbytes.Say(t.app + ": Namespace .* is leaving target .* waits for its copies to be made"))
		Consistently(session.Exited).ShouldNot(BeClosed())
		slow.Remove()

		Expect(outputOf(session)).To(containing("east is drained", "no orphans"))
		Expect(exists(east.assignment(ctx))()).To(BeFalse())
		Expect(exists(east.copyOf(ctx, settings))()).To(BeFalse())
		Expect(west.copyOf(ctx, settings)()).To(beManaged())

		Expect(east.status(ctx)()).To(HaveField("Spec.Unschedulable", true))
		generation := east.target.Generation
		Expect(outputOf(t.workload("drain", "east"))).To(ContainSubstring("east is drained"))
		Expect(east.status(ctx)()).To(HaveField("Generation", generation))
	})

	It("fails on a Placement that cannot move, and counts the orphans once it can", func(ctx SpecContext) {
		t.create(ctx, t.claim("data"))
		Eventually(east.assignment(ctx)).Should(HaveField("Status.HoldsState", true))
		Expect(complaintOf(t.workload("drain", "east"))).To(containing("cannot be drained", placement.Name, "holds state", "uncordon east"))

		t.edit(ctx, placement, func() { recreate(placement) })
		Expect(outputOf(t.workload("drain", "east"))).To(containing("east is drained", "2 orphan(s)"))
		Expect(east.deletes()).To(BeEmpty())
	})

	It("does not wait for a lost target to return", func(ctx SpecContext) {
		east.link.Cut()
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		Expect(outputOf(t.workload("drain", "east"))).To(containing("east is drained", "old copies of "+t.app, "when it returns"))
		Expect(west.copyOf(ctx, settings)()).To(beManaged())

		east.reconnect()
		Eventually(exists(east.copyOf(ctx, settings))).Should(BeFalse())
	})

	It("does not wait for a paused target, nor for a later evictAfter", func(ctx SpecContext) {
		t.edit(ctx, east.target, func() {
			east.target.Spec.Paused, east.target.Spec.EvictAfter = true, new(metav1.NewTime(time.Now().Add(time.Hour)))
		})
		Expect(outputOf(t.workload("drain", "east"))).To(containing("east is drained", "when it is unpaused"))
		Expect(east.deletes()).To(BeEmpty())
	})

	It("says what is left when it times out or is called off", func(ctx SpecContext) {
		inject(west.link, envtest.Writes("configmaps"), envtest.Delay(time.Hour))
		Expect(complaintOf(t.workload("drain", "east", "--timeout=-1s"))).To(ContainSubstring("must not be negative"))
		Expect(outputOf(t.workload("drain", "east", "--timeout=0"))).To(ContainSubstring("is being drained"))
		Eventually(t.read(ctx, placement)).Should(beUnready(v1alpha1.ReasonMoving))
		Expect(complaintOf(t.workload("drain", "east", "--timeout=3s"))).To(containing("not drained after 3s", t.app, "stays in force"))

		session := t.workload("drain", "east")
		Eventually(session).Should(gbytes.Say("left"))
		outputOf(t.workload("uncordon", "east"))
		Expect(complaintOf(session)).To(ContainSubstring("called off"))
	})

	It("works for a user who can see only that workspace", func(ctx SpecContext) {
		user := admissionAs(uniqueName("user"))
		user.grant(ctx, "list", "workspaces.workload.kcp.io", "", "")
		user.grant(ctx, "get", "namespaces", "", t.app)
		user.grant(ctx, "get", "synctargets.workload.kcp.io", t.home, "")
		user.grant(ctx, "patch", "synctargets.workload.kcp.io", t.home, "")
		user.grant(ctx, "list", "assignments.workload.kcp.io", t.home, "")

		Expect(outputOf(t.workload("drain", "east", "--as", user.name, "--as-group", user.name))).
			To(containing("east is drained", "may not list the Assignments of root"))
		Expect(exists(east.assignment(ctx))()).To(BeFalse())
	})
})
