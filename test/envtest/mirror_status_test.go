package envtest_test

import (
	"bytes"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/holdfast-dev/holdfast/internal/decide/mirror"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

var _ = Describe("The mirror of a Pod", Label("mirror"), func() {
	It("follows it past a hub that prunes and lacks its class, and sends its gates down", func(ctx SpecContext) {
		const gate = "example.com/gate"
		t := newTenant(ctx)
		east := t.join(ctx, "east", env.Targets[2])
		east.placeForPods(ctx, func() { t.place(ctx) })
		(&site{tenant: t, cluster: t.hub.Cluster}).admit(ctx, "pods/*", t.barePod("sample"), func(r admission.Request) admission.Response {
			if bytes.Contains(r.Object.Raw, []byte(`"priorityClassName"`)) {
				return admission.Denied("no such PriorityClass")
			}
			return pruneMessage(r)
		})
		born := t.idlePod("gated")
		born.Spec.PriorityClassName = "system-node-critical"
		born.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: gate}}
		born.Spec.Containers = append(born.Spec.Containers, corev1.Container{Name: "sidecar", Image: "proxy:1"})
		east.createThere(ctx, born)
		shown := awaitMirror(ctx, t, born)
		Expect(shown.Spec.PriorityClassName).To(BeEmpty())

		setPodStatus(ctx, east.cluster.Client, born, `{"phase":"Running","message":"pruned","conditions":[{"type":"Ready","status":"True"}]}`)
		editOn(ctx, east.cluster.Client, born, func() { born.Spec.Containers[0].Image = "image:2" })
		Expect(east.cluster.Client.SubResource("ephemeralcontainers").Patch(ctx, born,
			client.RawPatch(types.StrategicMergePatchType, []byte(`{"spec":{"ephemeralContainers":[{"name":"debugger","image":"shell"}]}}`)))).To(Succeed())
		Eventually(t.read(ctx, shown)).Should(And(beReady(), haveImages("image:2", "proxy:1"), HaveField("Status.Message", ""),
			HaveField("Spec.EphemeralContainers", haveNames("debugger"))))
		Eventually(func(g Gomega) {
			env.OperatorLink.ForgetRequests()
			g.Consistently(t.mirrorWrites, quietPeriod/2).Should(BeEmpty())
		}).Should(Succeed())

		By("setting a gate while the target's status keeps changing")
		const rounds = 50
		for i := range rounds {
			setPodStatus(ctx, east.cluster.Client, born, fmt.Sprintf(`{"conditions":[{"type":"ContainersReady","status":"True","reason":"R%d"}]}`, i))
			setPodStatus(ctx, env.Hub.Client, shown, fmt.Sprintf(`{"conditions":[{"type":%q,"status":"True","reason":"R%d"}]}`, gate, i))
			Expect(t.read(ctx, shown)()).To(haveCondition(gate, fmt.Sprint("R", i)))
		}
		last := fmt.Sprint("R", rounds-1)
		both := And(haveCondition(gate, last), haveCondition(string(corev1.ContainersReady), last))
		Eventually(east.copyOf(ctx, born)).Should(both)
		Eventually(t.read(ctx, shown)).Should(both)

		By("keeping the gate when the mirror is made again")
		t.edit(ctx, east.target, func() { mirroring()(east.target) })
		Eventually(t.hubPods(ctx)).Should(BeEmpty())
		east.link.ForgetRequests()
		t.edit(ctx, east.target, func() { mirroring(mirror.Pods.Ref())(east.target) })
		Eventually(t.read(ctx, shown)).Should(both)
		Consistently(func() []envtest.Request { return east.link.Requests(envtest.Writes("pods")) }, quietPeriod/2).Should(BeEmpty())
	})
})
