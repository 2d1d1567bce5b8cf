package envtest_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/usage"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

// podMetricsCRD stands for a metrics-server, for which the specs' targets have no node.
const podMetricsCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
metadata: {name: pods.metrics.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}, spec: {
  group: metrics.k8s.io, scope: Namespaced, names: {kind: PodMetrics, plural: pods, singular: podmetrics}, versions: [{name: v1beta1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

var _ = Describe("The metrics of Pods", Label("route"), func() {
	It("come from the target, under the hub's names, through any replica", func(ctx SpecContext) {
		c, cluster := newCrew(ctx, 2), ownTarget(ctx, envtest.Workloads)
		Expect(cluster.KubectlWithInput(ctx, podMetricsCRD, "create", "-f", "-")).Error().NotTo(HaveOccurred())
		Expect(cluster.Kubectl(ctx, "wait", "crd/pods.metrics.k8s.io", "--for=condition=Established")).Error().NotTo(HaveOccurred())
		t := newTenantOn(ctx, c.Hub)
		east := t.join(ctx, "east", cluster, withGrace(time.Hour), func(s *v1alpha1.SyncTarget) { s.Spec.NamespaceNames = v1alpha1.NamespaceNamesHashed })
		t.place(ctx)
		t.runPods(ctx, t.barePod("written"))
		there := present(east.assignment(ctx)).(*v1alpha1.Assignment).Status.TargetNamespace
		born := t.barePod("born")
		born.Namespace = there
		east.createThere(ctx, born)
		t.awaitRunningMirrors(ctx, 2)
		for name, cpu := range map[string]string{"written": "120m", "born": "30m", "gone": "999m"} {
			Expect(cluster.KubectlWithInput(ctx, fmt.Sprintf(`{apiVersion: metrics.k8s.io/v1beta1, kind: PodMetrics, metadata: {name: %s}, window: 15s, timestamp: %q,
				containers: [{name: main, usage: {cpu: %s, memory: 8Mi}}]}`, name, time.Now().UTC().Format(time.RFC3339), cpu), "create", "-n", there, "-f", "-")).Error().NotTo(HaveOccurred())
		}
		top := func(args ...string) (string, error) {
			out, err := t.hub.Kubectl(ctx, append([]string{"top", "pods", "--no-headers", "-n", t.app}, args...)...)
			return strings.Join(strings.Fields(out), " "), err
		}
		Eventually(top, longTimeout, commandPoll).Should(Equal("born 30m 8Mi written 120m 8Mi"))
		Expect(top("written")).To(Equal("written 120m 8Mi"))
		Expect(top("--selector=name=born")).To(Equal("born 30m 8Mi"))

		By("giving nothing to a caller that is not the hub")
		node := east.virtualNode()
		Expect(t.read(ctx, node)()).To(beReady())
		for _, path := range []string{"/apis/metrics.k8s.io/v1beta1/pods", "/replica/pod-metrics", "/metrics/resource/" + node.Name} {
			Expect(askKubeletOf(ctx, c.Hub, node, "", path, "Authorization", "Bearer wrong")).To(HavePrefix(fmt.Sprint(http.StatusUnauthorized)), path)
		}

		By("answering a metrics-server as a kubelet")
		Expect(askKubeletOf(ctx, c.Hub, node, "", "/metrics/resource/"+node.Name)).To(ContainSubstring(
			`container_memory_working_set_bytes{container="main",namespace="%s",pod="born"} 8.388608e+06`, t.app))

		By("naming a target that is lost, and leaving with the last target that has metrics")
		east.link.Cut()
		Eventually(func() error { _, err := top(); return err }, timeout, commandPoll).Should(MatchError(ContainSubstring("cannot be reached")))
		Expect(east.dismantleTarget(ctx)).To(Succeed())
		Eventually(t.hub.Kubectl).WithArguments(ctx, "get", "apiservices", "-o=name").ShouldNot(ContainSubstring(usage.APIServiceName))
	})
})
