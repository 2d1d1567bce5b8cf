package envtest_test

import (
	"context"
	"fmt"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// giveAddress does a load balancer controller's part on the target.
func (s *site) giveAddress(ctx context.Context, service *corev1.Service) {
	GinkgoHelper()
	patch := client.RawPatch(types.MergePatchType, []byte(`{"status":{"loadBalancer":{"ingress":[{"ip":"192.0.2.1"}]}}}`))
	Expect(s.cluster.Client.Status().Patch(ctx, awaitCopy(ctx, s, service), patch)).To(Succeed())
}

// startNoPods keeps new pods of the tenant's app namespace from being made on the target, until the returned function is called.
func (s *site) startNoPods(ctx context.Context) (allow func()) {
	GinkgoHelper()
	Eventually(exists(s.copyOf(ctx, namespace(s.app)))).Should(BeTrue())
	none := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}
	quota := &corev1.ResourceQuota{ObjectMeta: s.meta("no-pods"), Spec: corev1.ResourceQuotaSpec{Hard: none}}
	s.createThere(ctx, quota)
	Eventually(s.copyOf(ctx, quota)).Should(HaveField("Status.Hard", Not(BeEmpty())))
	return func() { Expect(s.cluster.Client.Delete(ctx, quota)).To(Succeed()) }
}

// endJob lets an endlessJob complete.
func (s *site) endJob(ctx context.Context, job *batchv1.Job) {
	GinkgoHelper()
	Expect(s.cluster.Kubectl(ctx, "label", "pods", "-l", "name="+job.Name, envtest.SimulateLabel+"-", "-n", s.app)).Error().NotTo(HaveOccurred())
}

func await(texts ...string) OmegaMatcher {
	return HaveField("Spec.Withdrawal", And(Not(BeNil()), HaveField("Awaited", containing(texts...))))
}

func haveReady(n int) OmegaMatcher { return HaveField("Status.ReadyReplicas", BeEquivalentTo(n)) }

var _ = Describe("A move", Label("move"), func() {
	var (
		t          *tenant
		east, west *site
	)
	BeforeEach(func(ctx SpecContext) {
		t = newTenant(ctx)
		east, west = t.join(ctx, "east", env.Targets[0]), t.join(ctx, "west", env.Targets[1])
	})

	It("waits for the pods that a delete with the orphan policy left, until they have an original again", func(ctx SpecContext) {
		web, front := t.deployment("web"), t.service("web")
		t.create(ctx, web, front)
		t.place(ctx)
		Eventually(east.assignment(ctx)).Should(haveAvailable(2))
		Expect(env.Hub.Client.Delete(ctx, web, client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(Succeed())
		Eventually(exists(east.copyOf(ctx, web))).Should(BeFalse())

		east.drain(ctx)
		Eventually(east.assignment(ctx)).Should(await("replicasets.apps/web-"))
		Consistently(exists(east.copyOf(ctx, front)), withdrawDelay+time.Second).Should(BeTrue())

		web = t.deployment("web")
		t.create(ctx, web)
		Eventually(exists(east.copyOf(ctx, front))).Should(BeFalse())
		Expect(west.copyOf(ctx, web)()).To(haveReady(2))
	})

	It("waits for an address and a running Job, and starts autoscaled and paused workloads as they were", func(ctx SpecContext) {
		web, paused, front, backup, nightly := t.deployment("web"), t.deployment("paused"), t.service("web"), t.endlessJob("backup"), t.cronJob("nightly")
		front.Spec.Type, web.Spec.Replicas = corev1.ServiceTypeLoadBalancer, new(int32(1))
		t.create(ctx, web, paused, front, backup, nightly, &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: t.meta("web"), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}, MaxReplicas: 10,
		}})
		t.place(ctx)
		east.giveAddress(ctx, front)
		Eventually(east.assignment(ctx)).Should(And(haveAvailable(6), HaveField("Status.Serving.Autoscaled", HaveLen(1))))
		t.edit(ctx, paused, func() { paused.Spec.Paused = true })
		Expect(east.cluster.Kubectl(ctx, "scale", "deployment/web", "--replicas=4", "-n", t.app)).Error().NotTo(HaveOccurred())
		Eventually(east.assignment(ctx)).Should(HaveField("Status.Serving.Autoscaled", ConsistOf(HaveField("Replicas", BeEquivalentTo(4)))))
		stillThere := east.untouched(ctx, web, paused, front, backup, nightly)
		suspended := func(is bool) OmegaMatcher { return HaveField("Spec.Suspend", HaveValue(Equal(is))) }

		drain := t.workload("drain", "east")
		Eventually(drain).Should(gbytes.Say(`waits for services/web to serve on target \S+west`))
		Expect(west.copyOf(ctx, web)()).To(haveReady(4))
		Eventually(west.copyOf(ctx, paused)).Should(And(haveReady(2), HaveField("Spec.Paused", true)))
		Expect(west.copyOf(ctx, nightly)()).To(suspended(true))
		Expect(east.copyOf(ctx, nightly)()).To(suspended(false))

		By("having a CronJob's run fall in the move")
		tick := metav1.NewTime(time.Now().Add(time.Minute).Truncate(time.Second))
		ran := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status":{"lastScheduleTime":%q}}`, tick.UTC().Format(time.RFC3339)))
		Expect(east.cluster.Client.Status().Patch(ctx, awaitCopy(ctx, east, nightly), ran)).To(Succeed())
		knowOfRun := HaveField("Status.LastScheduleTime", HaveValue(HaveField("Time", BeTemporally("==", tick.Time))))
		Eventually(t.read(ctx, nightly)).Should(knowOfRun)

		west.giveAddress(ctx, front)
		Eventually(drain).Should(gbytes.Say("waits for jobs.batch/backup to finish there"))
		Eventually(east.copyOf(ctx, nightly)).Should(suspended(true))
		Eventually(west.copyOf(ctx, nightly)).Should(And(suspended(false), knowOfRun))
		Consistently(east.assignment(ctx), withdrawDelay+time.Second).Should(await("jobs.batch/backup"))
		stillThere()

		east.endJob(ctx, backup)
		Expect(outputOf(drain)).To(ContainSubstring("is drained"))
		Expect(t.read(ctx, backup)()).To(haveTrue(string(batchv1.JobComplete)))
		Expect(exists(west.copyOf(ctx, backup))()).To(BeFalse())
		Expect(west.copyOf(ctx, web)()).To(haveReady(4))
	})

	It("to another Placement keeps what is healthy until it serves there, and is not held up by what is broken", func(ctx SpecContext) {
		web, broken := t.deployment("web"), t.deployment("broken")
		broken.Spec.Template.Labels[envtest.SimulateLabel] = envtest.SimulatePending
		t.create(ctx, web, broken)
		first := t.place(ctx, onSite("east"))
		Eventually(t.read(ctx, web)).Should(haveReady(2))
		stillThere := east.untouched(ctx, web, broken)

		hold := inject(west.link, envtest.Writes("deployments"), envtest.FailWith(http.StatusServiceUnavailable))
		t.delete(ctx, first)
		second := t.place(ctx, onSite("west"))
		allow := west.startNoPods(ctx)
		hold.Remove()
		awaitCopy(ctx, west, broken)
		Eventually(t.read(ctx, second)).Should(beUnready(v1alpha1.ReasonMoving, "waits for deployments.apps/web to serve"))
		Consistently(east.assignment(ctx), withdrawDelay+time.Second).Should(await("deployments.apps/web"))
		stillThere()

		allow()
		Eventually(exists(east.copyOf(ctx, web))).Should(BeFalse())
		Expect(west.copyOf(ctx, web)()).To(haveReady(2))
	})

	It("does not start state afresh for a Placement that is made again", func(ctx SpecContext) {
		db := t.statefulSet("db")
		t.create(ctx, db)
		first := t.place(ctx, onSite("east"))
		stillThere := east.untouched(ctx, db)
		Eventually(t.read(ctx, namespace(t.app))).Should(HaveField("GetAnnotations()", HaveKeyWithValue(v1alpha1.StateAnnotation, east.ref().String())))

		outputOf(t.workload("cordon", "east"))
		t.delete(ctx, first)
		Eventually(t.assignments(ctx)).Should(BeEmpty())
		second := t.place(ctx)
		Eventually(t.read(ctx, second)).Should(beUnready(v1alpha1.ReasonCannotMove, east.ref().String(), "cordoned"))
		Expect(t.assignments(ctx)()).To(BeEmpty())

		outputOf(t.workload("uncordon", "east"))
		Eventually(east.copyOf(ctx, db)).Should(beManaged())
		Expect(west.writes()).NotTo(ContainElement(HaveField("Resource", "statefulsets")))
		stillThere()
	})
})
