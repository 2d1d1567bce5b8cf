// Package route_test measures what the way to a Service on a target adds to a call of a webhook.
package route_test

import (
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/test/envtest"
	"github.com/holdfast-dev/holdfast/test/internal/sampleoperator"
)

const namespace = "sample"

// BenchmarkRoute times, in turns, a write for which the hub calls one webhook by a URL on loopback, and one for which it
// calls the same server by its Service. It reports the medians' difference, on open connections and on new ones.
func BenchmarkRoute(b *testing.B) {
	log.SetLogger(logr.Discard())
	for _, transport := range []string{"direct", "agent"} {
		b.Run(transport, func(b *testing.B) {
			g := NewWithT(b)
			hub, operator := install(b, transport == "agent")
			call := func(way string) (time.Duration, error) {
				began := time.Now()
				err := hub.Create(b.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
					Namespace: namespace, Name: "call", Labels: map[string]string{sampleoperator.RefuseLabel: way},
				}}, client.DryRunAll)
				return time.Since(began), err
			}
			answered := MatchError(ContainSubstring(sampleoperator.Refusal))
			g.Eventually(func() error { _, err := call("service"); return err }, time.Minute).Should(answered)
			for _, connection := range []string{"open", "new"} {
				if connection == "new" {
					// From now on each answer ends its connection. The hub may not have seen the idle ones close yet.
					operator.Config.SetKeepAlivesEnabled(false)
					for _, way := range []string{"url", "service"} {
						g.Eventually(func() error { _, err := call(way); return err }).Should(answered)
					}
				}
				b.Run(connection, func(b *testing.B) {
					took := map[string][]time.Duration{}
					for b.Loop() {
						for _, way := range []string{"url", "service"} {
							d, err := call(way)
							NewWithT(b).Expect(err).To(answered)
							took[way] = append(took[way], d)
						}
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(median(took["url"]), "ms-by-url")
					b.ReportMetric(median(took["service"])-median(took["url"]), "ms-added")
					b.ReportMetric(median(took["service"])/median(took["url"]), "ratio")
				})
			}
		})
	}
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// install starts a hub and a trusted target with the operator's pod, and registers its webhook both ways.
func install(b *testing.B, byAgent bool) (client.Client, *sampleoperator.Operator) {
	g, ctx := NewWithT(b), b.Context()
	env, err := envtest.Start(ctx, envtest.Options{Targets: []envtest.Controllers{envtest.Workloads}})
	g.Expect(err).NotTo(HaveOccurred())
	b.Cleanup(func() { g.Expect(env.Stop()).To(Succeed()) })
	operator, err := sampleoperator.Start(namespace, "hook")
	g.Expect(err).NotTo(HaveOccurred())
	b.Cleanup(operator.Close)
	link, err := env.Targets[0].NewLink()
	g.Expect(err).NotTo(HaveOccurred())
	link.Inject(envtest.Match{Subresource: "portforward"}, envtest.AnswerWith(operator.Kubelet()))

	target := &v1alpha1.SyncTarget{
		ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.RootNamespace, Name: "east"},
		Spec:       v1alpha1.SyncTargetSpec{Exceptions: []v1alpha1.NamespaceException{{Namespace: namespace, Trusted: true}}},
	}
	if byAgent {
		_, err = env.Hub.JoinByAgent(ctx, link, target)
	} else {
		err = env.Hub.Join(ctx, link, target)
	}
	g.Expect(err).NotTo(HaveOccurred())

	way := func(name string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{sampleoperator.RefuseLabel: name}}
	}
	byURL := operator.Webhook("url", way("url"))
	byURL.Webhooks[0].ClientConfig.Service, byURL.Webhooks[0].ClientConfig.URL = nil, &operator.URL
	hook := metav1.ObjectMeta{Namespace: namespace, Name: "hook", Labels: map[string]string{"name": "hook"}}
	for _, o := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&v1alpha1.Placement{
			ObjectMeta: metav1.ObjectMeta{Namespace: target.Namespace, Name: namespace},
			Spec:       v1alpha1.PlacementSpec{NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}}},
		},
		&corev1.Pod{ObjectMeta: hook, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "image:1"}}}},
		&corev1.Service{ObjectMeta: hook, Spec: corev1.ServiceSpec{
			Selector: hook.Labels, Ports: []corev1.ServicePort{{Port: 443, TargetPort: intstr.Parse(sampleoperator.PodPort)}},
		}},
		byURL, operator.Webhook("service", way("service")),
	} {
		g.Expect(env.Hub.Client.Create(ctx, o)).To(Succeed())
	}
	return env.Hub.Client, operator
}
