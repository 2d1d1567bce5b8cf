package envtest_test

import (
	"context"
	"net/http"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

func beComplete() OmegaMatcher { return haveTrue(string(batchv1.JobComplete)) }

func haveUnknownOutcome() OmegaMatcher {
	return haveCondition(string(batchv1.JobFailed), v1alpha1.ReasonOutcomeUnknown)
}

// runs polls the requests by which the target has created a Job.
func (s *site) runs() []envtest.Request {
	return s.link.Requests(envtest.Match{Resources: []string{"jobs"}, Where: func(r envtest.Request) bool { return r.Code == 201 && !r.DryRun }})
}

// finishPods lets the simulated pods of the app namespace finish.
func (s *site) finishPods(ctx context.Context) {
	GinkgoHelper()
	Eventually(func() (string, error) {
		return s.cluster.Kubectl(ctx, "label", "pods", "--all", envtest.SimulateLabel+"-", "-n", s.app)
	}).Should(ContainSubstring("unlabeled"))
}

var _ = Describe("A Job", Label("job"), func() {
	var t *tenant
	var east *site
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east = t.join(ctx, "east", env.Targets[0], withGrace(longTimeout))
	})
	placed := func(ctx context.Context, options ...func(*v1alpha1.Placement)) {
		GinkgoHelper()
		t.place(ctx, options...)
		Eventually(east.assignment(ctx)).Should(haveAvailable(0))
	}

	DescribeTable("with a TTL of zero runs exactly once", func(ctx SpecContext, linkDown bool) {
		placed(ctx)
		job := t.endlessJob("once")
		job.Spec.TTLSecondsAfterFinished = new(int32(0))
		t.create(ctx, job)
		Eventually(t.read(ctx, job)).Should(And(HaveField("Status.Active", BeEquivalentTo(1)),
			HaveField("Annotations", HaveKeyWithValue(v1alpha1.RunOnAnnotation, east.ref().String()))))
		if linkDown {
			east.link.Cut()
			Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		}
		east.finishPods(ctx)
		if linkDown {
			Eventually(east.copyOf(ctx, job)).Should(beComplete())
			east.reconnect()
		}
		Eventually(exists(t.read(ctx, job))).Should(BeFalse(), "the hub's TTL removes the finished original")
		Eventually(exists(east.copyOf(ctx, job))).Should(BeFalse())
		Consistently(east.runs).Should(HaveLen(1))
	},
		Entry("with the link up", false),
		Entry("with the link down", true),
	)

	It("runs on one target of several, and follows suspension there", func(ctx SpecContext) {
		west := t.join(ctx, "west", env.Targets[1])
		placed(ctx, onAll)
		job := t.endlessJob("once")
		t.create(ctx, job)
		Eventually(t.read(ctx, job)).Should(HaveField("Status.Active", BeEquivalentTo(1)))
		t.edit(ctx, job, func() { job.Spec.Suspend = new(true) })
		Eventually(t.read(ctx, job)).Should(haveTrue(string(batchv1.JobSuspended)))
		t.edit(ctx, job, func() { job.Spec.Suspend = new(false) })
		Eventually(t.read(ctx, job)).Should(And(Not(haveTrue(string(batchv1.JobSuspended))), HaveField("Status.Active", BeEquivalentTo(1))))
		east.finishPods(ctx)
		Eventually(t.read(ctx, job)).Should(beComplete())
		Expect(east.runs()).To(HaveLen(1))
		Expect(west.runs()).To(BeEmpty())
	})

	It("fails as OutcomeUnknown if its copy vanishes, and keeps its outcome if it had one", func(ctx SpecContext) {
		placed(ctx)
		running, done := t.endlessJob("running"), t.job("done")
		t.create(ctx, running, done)
		Eventually(t.read(ctx, running)).Should(HaveField("Status.Active", BeEquivalentTo(1)))
		Eventually(t.read(ctx, done)).Should(beComplete())
		Expect(east.cluster.Client.DeleteAllOf(ctx, &batchv1.Job{}, client.InNamespace(t.app), client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())

		Eventually(t.read(ctx, running)).Should(haveUnknownOutcome())
		whileStopped(ctx, env, func() {})
		Consistently(east.runs).Should(HaveLen(2))
		Expect(t.read(ctx, done)()).To(And(beComplete(), Not(haveUnknownOutcome())))
	})

	It("is retried after a refusal, across a restart too", func(ctx SpecContext) {
		placed(ctx)
		var refusals atomic.Int32
		var allowing atomic.Bool
		east.admit(ctx, "jobs", t.job("sample"), func(admission.Request) admission.Response {
			if allowing.Load() {
				return admission.Allowed("")
			}
			refusals.Add(1)
			return admission.Denied("not today")
		})
		job := t.job("once")
		t.create(ctx, job)
		Eventually(east.assignment(ctx)).Should(haveFailure("once", "not today"))
		Consistently(refusals.Load).Should(BeNumerically("<", 15), "retries back off")

		whileStopped(ctx, env, func() { allowing.Store(true) })
		Eventually(t.read(ctx, job)).Should(beComplete())
		Expect(east.runs()).To(HaveLen(1))
	})

	It("is not made again when the answer to its create is lost", func(ctx SpecContext) {
		placed(ctx)
		inject(east.link, envtest.Writes("jobs"), envtest.DropResponse())
		job := t.job("once")
		t.create(ctx, job)
		Eventually(t.read(ctx, job)).Should(beComplete())
		Expect(east.runs()).To(HaveLen(1))
	})

	It("is sent again once the target's history proves that its create never arrived", func(ctx SpecContext) {
		placed(ctx)
		swallowed := inject(east.link, envtest.Writes("jobs"), envtest.Swallow())
		job := t.job("once")
		t.create(ctx, job)
		Eventually(func() []envtest.Request { return east.link.Requests(envtest.Writes("jobs")) }).Should(HaveLen(1))
		swallowed.Remove()
		Eventually(t.read(ctx, job)).Should(beComplete())
		Expect(east.runs()).To(HaveLen(1))
	})

	It("is not made again, and counts as a failure, when the history shows a Job of its name that has gone", func(ctx SpecContext) {
		placed(ctx)
		var sent atomic.Bool
		creates := envtest.Writes("jobs")
		creates.Where = func(envtest.Request) bool { sent.Store(true); return true }
		swallowed := inject(east.link, creates, envtest.Swallow())
		inquiries := envtest.Match{Verbs: []string{"list"}, Resources: []string{"jobs"}, Where: func(envtest.Request) bool { return sent.Load() }}
		unread := inject(east.link, inquiries, envtest.FailWith(http.StatusServiceUnavailable))
		job, namesake := t.job("once"), t.job("once")
		t.create(ctx, job)
		Eventually(func() []envtest.Request { return east.link.Requests(envtest.Writes("jobs")) }).Should(HaveLen(1))
		swallowed.Remove()
		east.createThere(ctx, namesake)
		Expect(east.cluster.Client.Delete(ctx, namesake, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
		unread.Remove()
		Eventually(t.read(ctx, job)).Should(haveUnknownOutcome())
		Eventually(east.assignment(ctx)).Should(haveFailure("once", "outcome is not known"))
		Expect(east.link.Requests(envtest.Writes("jobs"))).To(HaveLen(1))
	})

	It("waits for a target that is away, and then runs", func(ctx SpecContext) {
		placed(ctx)
		east.link.Cut()
		job := t.job("once")
		t.create(ctx, job)
		Eventually(east.status(ctx)).Should(haveHeartbeat(v1alpha1.HeartbeatLost))
		Expect(t.read(ctx, job)()).NotTo(HaveField("Annotations", HaveKey(v1alpha1.RunOnAnnotation)))
		east.reconnect()
		Eventually(t.read(ctx, job)).Should(beComplete())
	})

	It("does not pass an orphan's outcome off as its own", func(ctx SpecContext) {
		job, placement := t.job("migrate"), t.place(ctx)
		t.create(ctx, job, t.claim("files"))
		Eventually(t.read(ctx, job)).Should(beComplete())
		t.delete(ctx, placement)
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		t.delete(ctx, job)
		job = t.job("migrate")
		t.create(ctx, job)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveFailure("migrate", "earlier run", "prune"))
		Expect(t.read(ctx, job)()).NotTo(beComplete())
	})

	It("does not take the copy of an earlier run on another target for its own", func(ctx SpecContext) {
		west := t.join(ctx, "west", env.Targets[1])
		t.edit(ctx, east.target, func() { withGrace(0)(east.target) })
		placed(ctx, onAll)
		job := t.job("again")
		t.create(ctx, job)
		Eventually(east.copyOf(ctx, job)).Should(beComplete())
		east.link.Cut()
		Eventually(west.assignment(ctx)).Should(HaveField("Spec.Primary", true))
		whileStopped(ctx, env, func() {
			t.delete(ctx, job)
			job = t.job("again")
			t.create(ctx, job)
		})
		Eventually(t.read(ctx, job)).Should(beComplete())
		east.reconnect()
		Eventually(exists(east.copyOf(ctx, job))).Should(BeFalse())
		Eventually(east.assignment(ctx)).Should(haveState(v1alpha1.AssignmentAvailable))
		Expect(east.runs()).To(HaveLen(1))
		Expect(west.runs()).To(HaveLen(1))
	})

	It("runs anew if it was deleted and created again while the operator was down", func(ctx SpecContext) {
		placed(ctx)
		job := t.job("again")
		t.create(ctx, job)
		Eventually(t.read(ctx, job)).Should(beComplete())
		whileStopped(ctx, env, func() {
			t.delete(ctx, job)
			job = t.job("again")
			t.create(ctx, job)
		})
		Eventually(t.read(ctx, job)).Should(beComplete())
		Expect(east.runs()).To(HaveLen(2))
		Eventually(func() ([]corev1.Pod, error) {
			var pods corev1.PodList
			err := east.cluster.Client.List(ctx, &pods, client.InNamespace(t.app))
			return pods.Items, err
		}).Should(HaveLen(1), "the first run's pod goes with its copy")
	})
})

var _ = Describe("A Job that is made from the export of one that has run", Label("job"), func() {
	It("runs again", func(ctx SpecContext) {
		t := newTenant(ctx)
		east, job := t.join(ctx, "east", env.Targets[0]), t.job("migrate")
		t.place(ctx)
		t.create(ctx, job)
		Eventually(t.read(ctx, job)).Should(haveTrue(string(batchv1.JobComplete)))
		first, again := awaitCopy(ctx, east, job), t.job("migrate")
		again.Annotations = job.Annotations
		Expect(again.Annotations).To(HaveKey(v1alpha1.RunOnAnnotation))
		t.delete(ctx, job)
		t.create(ctx, again)
		Eventually(t.read(ctx, again)).Should(haveTrue(string(batchv1.JobComplete)))
		Expect(awaitCopy(ctx, east, again).UID).NotTo(Equal(first.UID))
	})
})
