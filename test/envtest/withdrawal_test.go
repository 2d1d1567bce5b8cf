package envtest_test

import (
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("Withdrawing a namespace", Label("withdrawal"), func() {
	var t *tenant
	var east *site
	var settings *corev1.ConfigMap
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[2], withGrace(time.Hour))
		settings = t.configMap("settings")
		t.create(ctx, settings)
	})
	placed := func(ctx context.Context, options ...func(*v1alpha1.Placement)) (*v1alpha1.Placement, func()) {
		GinkgoHelper()
		placement := t.place(ctx, options...)
		Eventually(east.assignment(ctx)).Should(haveState(v1alpha1.AssignmentAvailable))
		return placement, east.untouched(ctx, settings, namespace(t.app))
	}

	It("waits out the withdraw delay, and is called off by a new Placement", func(ctx SpecContext) {
		setDelay := func(ctx context.Context, delay time.Duration) {
			whileStopped(ctx, env, func() { env.Operator.WithdrawDelay = delay })
		}
		setDelay(ctx, time.Hour)
		DeferCleanup(func(ctx SpecContext) error {
			env.Operator.WithdrawDelay = withdrawDelay
			return errors.Join(env.StopOperator(), env.StartOperator(ctx))
		})
		t.join(ctx, "another", env.Targets[1])
		placement, check := placed(ctx, onSite("east"))
		t.delete(ctx, placement)
		Eventually(east.assignment(ctx)).Should(beWithdrawing(v1alpha1.WithdrawalUnplaced, false))
		t.edit(ctx, settings, func() { settings.Data["key"] = "second" })
		Eventually(east.copyOf(ctx, settings)).Should(haveData("second"))
		Consistently(east.deletes, withdrawDelay+quietPeriod).Should(BeEmpty())

		t.place(ctx)
		Eventually(t.assignments(ctx)).Should(ConsistOf(And(HaveField("Spec.TargetRef", east.ref()), HaveField("Spec.Withdrawal", BeNil()))))
		check()
	})

	It("removes the copies and the namespace, and the finalizer on the hub, when it is no longer selected", func(ctx SpecContext) {
		placed(ctx)
		ns := namespace(t.app)
		Eventually(t.read(ctx, ns)).Should(beHeld())
		t.edit(ctx, ns, func() { delete(ns.Labels, appLabel) })
		Eventually(exists(east.copyOf(ctx, ns)), longTimeout).Should(BeFalse())
		Eventually(t.read(ctx, ns)).ShouldNot(beHeld())
		Expect(t.assignments(ctx)()).To(BeEmpty())
	})

	It("orphans every copy where there is state, adopts them again, and prunes only the list that was seen", func(ctx SpecContext) {
		claim := t.claim("files")
		t.create(ctx, claim)
		t.join(ctx, "another", env.Targets[1])
		placement, check := placed(ctx, onSite("east"))
		t.delete(ctx, placement)
		Eventually(east.status(ctx)).Should(And(haveOrphans(2), HaveField("Status.Orphans.Namespaces", ConsistOf(t.app))))
		Expect(east.copyOf(ctx, settings)()).To(beOrphan("Unplaced"))
		Eventually(t.read(ctx, claim)).ShouldNot(beHeld())

		By("going back to the target that holds the locator")
		placement = t.place(ctx)
		Eventually(east.status(ctx)).Should(haveOrphans(0))
		Eventually(t.read(ctx, claim)).Should(beHeld())
		t.delete(ctx, placement)
		Eventually(east.status(ctx)).Should(And(haveOrphans(2), HaveField("Status.Orphans.Namespaces", ConsistOf(t.app))))

		prune := func(orphans v1alpha1.Orphans) {
			t.edit(ctx, east.target, func() { annotated(east.target, v1alpha1.PruneAnnotation, orphans.Digest()) })
			Eventually(east.status(ctx)).ShouldNot(HaveField("Annotations", HaveKey(v1alpha1.PruneAnnotation)))
		}
		prune(v1alpha1.Orphans{Sample: east.target.Status.Orphans.Sample[:1]})
		Eventually(t.events(ctx, east.target)).Should(ContainElement(HavePrefix("PruneRefused")))
		check()
		prune(east.target.Status.Orphans)
		Eventually(exists(east.copyOf(ctx, namespace(t.app))), longTimeout).Should(BeFalse())
		Eventually(east.status(ctx)).Should(HaveField("Status.Orphans", BeZero()))
	})

	It("withdraws nothing for a selector that matches no target, nor from a deselected target that has the state", func(ctx SpecContext) {
		west := t.join(ctx, "west", env.Targets[1])
		placement, check := placed(ctx, onSite("east"))
		t.edit(ctx, placement, func() { onSite("typo")(placement) })
		Eventually(t.read(ctx, placement)).Should(beUnready(v1alpha1.ReasonCannotMove, "match no target"))

		claim := t.claim("files")
		t.create(ctx, claim)
		awaitCopy(ctx, east, claim)
		t.edit(ctx, placement, func() { onSite("west")(placement) })
		Eventually(t.read(ctx, placement)).Should(beUnready(v1alpha1.ReasonCannotMove, "not selected", "holds state"))
		Consistently(t.assignments(ctx), withdrawDelay+quietPeriod).Should(ConsistOf(HaveField("Spec.Withdrawal", BeNil())))
		check()

		t.delete(ctx, claim)
		Eventually(t.assignments(ctx), longTimeout).Should(ConsistOf(HaveField("Spec.TargetRef", west.ref())))
		Expect(exists(east.copyOf(ctx, settings))()).To(BeFalse())
	})

	It("lets a Placement go while its target is lost, and clears the target when it returns", func(ctx SpecContext) {
		placement, _ := placed(ctx)
		east.link.Cut()
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		t.delete(ctx, placement)
		Expect(exists(t.read(ctx, placement))()).To(BeFalse())
		Eventually(east.assignment(ctx)).Should(beWithdrawing(v1alpha1.WithdrawalUnplaced, true))
		east.reconnect()
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		Expect(exists(east.copyOf(ctx, settings))()).To(BeFalse())
	})

	It("does not fight over the finalizer of a claim that was on two targets and is withdrawn from one", func(ctx SpecContext) {
		west := t.join(ctx, "west", env.Targets[1])
		claim := t.claim("files")
		t.create(ctx, claim)
		env.OperatorLink.ForgetRequests()
		placement, _ := placed(ctx, onCount(2))
		checkWest := west.untouched(ctx, claim)
		t.edit(ctx, placement, func() { onCount(1)(placement) })
		Eventually(t.assignments(ctx)).Should(ConsistOf(HaveField("Spec.TargetRef", east.ref())))
		Expect(west.copyOf(ctx, claim)()).To(beOrphan("Surplus"))

		t.delete(ctx, claim)
		Eventually(exists(t.read(ctx, claim))).Should(BeFalse())
		Expect(exists(east.copyOf(ctx, claim))()).To(BeFalse())
		checkWest()
		Expect(env.OperatorLink.Requests(envtest.Match{Verbs: []string{"patch"}, Namespace: t.app, Name: "files", Where: func(r envtest.Request) bool {
			return r.Subresource == "" && r.Code == 200
		}})).To(HaveLen(2), "the finalizer is added once and removed once")
	})

	It("runs its course if the Workspace is deleted right after its Placement", func(ctx SpecContext) {
		guest := newTenant(ctx)
		theirs := guest.configMap("settings")
		guest.create(ctx, theirs)
		placement := guest.place(ctx, func(p *v1alpha1.Placement) { p.Spec.LocationWorkspace = t.path() })
		Eventually(guest.assignments(ctx)).Should(ConsistOf(haveAvailable(1)))
		guest.delete(ctx, placement, &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: guest.home}})
		Eventually(guest.assignments(ctx)).Should(BeEmpty())
		Expect(exists(east.copyOf(ctx, theirs))()).To(BeFalse())
	})

	It("hands a namespace over, in place, when it changes workspace and stays on its target", func(ctx SpecContext) {
		_, check := placed(ctx)
		other := newTenant(ctx)
		other.place(ctx, func(p *v1alpha1.Placement) { p.Spec.LocationWorkspace = t.path() })
		ns := namespace(t.app)
		t.edit(ctx, ns, func() { ns.Labels[v1alpha1.WorkspaceLabel] = other.home })
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		Eventually(other.assignments(ctx)).Should(ContainElement(And(HaveField("Spec.Namespace", t.app), haveAvailable(1))))
		check()
	})
})
