package envtest_test

import (
	"context"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("A deletion that needs a target", Label("waiting"), func() {
	// The specs must see the wait announced before it ends.
	const grace = 8 * time.Second
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[2], withGrace(grace))
	})
	placed := func(ctx context.Context, originals ...client.Object) (*v1alpha1.Placement, func()) {
		GinkgoHelper()
		t.create(ctx, originals...)
		placement := t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(len(originals)))
		Eventually(t.read(ctx, namespace(t.app))).Should(beHeld())
		return placement, east.untouched(ctx, append(originals, namespace(t.app))...)
	}
	// deleteAndDeadline deletes o, and returns the end of its grace period.
	deleteAndDeadline := func(ctx context.Context, o client.Object) time.Time {
		GinkgoHelper()
		t.delete(ctx, o)
		Expect(refresh(ctx, env.Hub.Client, o)).To(Succeed())
		return o.GetDeletionTimestamp().Add(grace)
	}
	waitUntil := func(deadline time.Time, what string) OmegaMatcher {
		return haveCondition(v1alpha1.ConditionDeletionWaiting, v1alpha1.ReasonWaitingForTarget, what, "until "+deadline.UTC().Format(time.RFC3339))
	}
	goesAt := func(ctx context.Context, o client.Object, deadline time.Time) {
		GinkgoHelper()
		Eventually(exists(t.read(ctx, o)), longTimeout).Should(BeFalse())
		Expect(time.Now()).To(BeTemporally(">=", deadline))
	}

	DescribeTable("waits one grace period, says so, and is finished from its tombstone", func(ctx SpecContext, block func(context.Context) (unblock func())) {
		claim := t.claim("files")
		placed(ctx, claim)
		first := awaitCopy(ctx, east, claim)
		unblock := block(ctx)
		deadline := deleteAndDeadline(ctx, claim)
		Eventually(east.assignment(ctx)).Should(waitUntil(deadline, "persistentvolumeclaims/files"))
		goesAt(ctx, claim, deadline)
		Expect(east.assignment(ctx)()).To(HaveField("Spec.Tombstones", ConsistOf(HaveField("UID", claim.UID))))

		By("telling a new original of that name from the old one, after a restart")
		whileStopped(ctx, env, func() { t.create(ctx, t.claim("files")) })
		Expect(east.copyOf(ctx, claim)()).To(HaveField("UID", first.UID))
		unblock()
		Eventually(east.copyOf(ctx, claim), longTimeout).ShouldNot(HaveField("UID", first.UID))
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), HaveField("Spec.Tombstones", BeEmpty())))
	},
		Entry("that is cut off", func(context.Context) func() { east.link.Cut(); return east.reconnect }),
		Entry("that refuses deletes", func(context.Context) func() {
			return inject(east.link, envtest.Deletes(), envtest.FailWith(http.StatusForbidden)).Remove
		}),
		Entry("that is paused", func(ctx context.Context) func() {
			t.edit(ctx, east.target, func() { east.target.Spec.Paused = true })
			Eventually(east.status(ctx)).Should(haveCondition(v1alpha1.ConditionReady, v1alpha1.ReasonReady, "paused"))
			return func() { t.edit(ctx, east.target, func() { east.target.Spec.Paused = false }) }
		}),
	)

	It("is bounded again for a namespace whose target takes the first deletes and refuses the last", func(ctx SpecContext) {
		placed(ctx, t.claim("files"))
		inject(east.link, envtest.Deletes("namespaces"), envtest.FailWith(http.StatusForbidden))
		ns := namespace(t.app)
		goesAt(ctx, ns, deleteAndDeadline(ctx, ns))
		Expect(east.assignment(ctx)()).To(haveFailure(t.app))
	})

	It("ends at the deadline for a namespace, and then for the SyncTarget, if the target is gone for good", func(ctx SpecContext) {
		_, check := placed(ctx, t.claim("files"), t.configMap("settings"))
		east.link.Cut()
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))

		ns := namespace(t.app)
		deadline := deleteAndDeadline(ctx, ns)
		Eventually(east.assignment(ctx)).Should(waitUntil(deadline, "namespaces/"+t.app))
		goesAt(ctx, ns, deadline)
		Expect(exists(east.assignment(ctx))()).To(BeTrue(), "it lives for its tombstone")

		deadline = deleteAndDeadline(ctx, east.target)
		Eventually(east.status(ctx)).Should(waitUntil(deadline, "writable"))
		goesAt(ctx, east.target, deadline)
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		check()
	})

	It("finishes a namespace's deletion when the target returns, before a new namespace of that name goes there", func(ctx SpecContext) {
		settings, claim := t.configMap("settings"), t.claim("files")
		placed(ctx, settings, claim)
		first, ns := awaitCopy(ctx, east, settings), namespace(t.app)
		east.link.Cut()
		goesAt(ctx, ns, deleteAndDeadline(ctx, ns))
		again := namespace(t.app)
		again.Labels = map[string]string{v1alpha1.WorkspaceLabel: t.home, appLabel: "true"}
		whileStopped(ctx, env, func() {})
		t.create(ctx, again, t.configMap("settings"))

		east.reconnect()
		Eventually(east.copyOf(ctx, settings), longTimeout).ShouldNot(HaveField("UID", first.UID))
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), HaveField("Spec.Tombstones", BeEmpty())))
		Expect(exists(east.copyOf(ctx, claim))()).To(BeFalse())
	})

	It("moves a deleted SyncTarget's placement away first, where it can move", func(ctx SpecContext) {
		settings := t.configMap("settings")
		placed(ctx, settings)
		west := t.join(ctx, "west", env.Targets[1])
		t.delete(ctx, east.target)
		Eventually(exists(east.status(ctx))).Should(BeFalse())
		Expect(exists(west.copyOf(ctx, settings))()).To(BeTrue())
		Expect(exists(east.copyOf(ctx, settings))()).To(BeFalse())
	})

	It("leaves everything running when a SyncTarget that holds state is deleted, and finds it again when it is added back", func(ctx SpecContext) {
		settings, dropped := t.configMap("settings"), t.configMap("dropped")
		placement, check := placed(ctx, settings, dropped, t.claim("files"))
		west := t.join(ctx, "west", env.Targets[1])
		t.delete(ctx, east.target)
		Eventually(exists(east.status(ctx))).Should(BeFalse())
		Eventually(t.read(ctx, placement)).Should(beUnready(v1alpha1.ReasonCannotMove, "deleted", "holds state"))
		Consistently(t.assignments(ctx)).Should(BeEmpty())
		t.delete(ctx, dropped)

		east.target = t.newSite("east", east.cluster).target
		east.connect(ctx)
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(2), HaveField("Status.TargetNamespace", t.app)))
		Eventually(east.status(ctx)).Should(HaveField("Status.Orphans.Sample", ConsistOf(HaveField("Name", "dropped"))))
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		Eventually(east.copyOf(ctx, settings)).Should(And(beManaged(), haveData("second")))
		Expect(west.writes()).To(BeEmpty())
		check()
	})

	It("leaves everything running when the only SyncTarget is deleted and added again", func(ctx SpecContext) {
		_, check := placed(ctx, t.configMap("settings"))
		t.delete(ctx, east.target)
		Eventually(exists(east.status(ctx))).Should(BeFalse())
		east.target = t.newSite("east", east.cluster).target
		east.connect(ctx)
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(1), HaveField("Status.TargetNamespace", t.app)))
		Eventually(east.status(ctx)).Should(haveOrphans(0))
		check()
	})

	It("touches no target, and does not hang, when a home namespace is deleted", func(ctx SpecContext) {
		t.edit(ctx, east.target, func() { withGrace(time.Hour)(east.target) })
		home := namespace(t.home)
		t.edit(ctx, home, func() { home.Labels[appLabel] = "true" })
		inHome, claimInHome, claim := t.configMap("in-home"), t.claim("in-home"), t.claim("files")
		inHome.Namespace, claimInHome.Namespace = t.home, t.home
		t.create(ctx, inHome, claimInHome)
		_, check := placed(ctx, claim, t.configMap("settings"))
		Eventually(east.assignmentOf(ctx, t.home)).Should(haveAvailable(2))
		checkInHome := east.untouched(ctx, inHome, claimInHome)
		east.link.ForgetRequests()

		t.delete(ctx, home)
		Eventually(t.read(ctx, namespace(t.home)), longTimeout).ShouldNot(HaveField("UID", home.UID), "it ends, and the Workspace gets a new one")
		Eventually(t.read(ctx, claim)).ShouldNot(beHeld())
		Eventually(t.read(ctx, namespace(t.app))).ShouldNot(beHeld())
		Expect(east.writes()).To(BeEmpty())
		check()
		checkInHome()
	})
})
