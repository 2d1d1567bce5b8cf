package envtest_test

import (
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/test/envtest"
	"github.com/holdfast-dev/holdfast/test/internal/sampleoperator"
)

var portForwards = envtest.Match{Subresource: "portforward"}

// sample is an operator in a tenant's app namespace, with the Deployment and the Service "hook".
type sample struct {
	*tenant
	*sampleoperator.Operator
}

// installSample has the sites' links answer for their simulated nodes. It registers nothing with the hub's API server.
func (t *tenant) installSample(ctx context.Context, sites ...*site) sample {
	GinkgoHelper()
	operator, err := sampleoperator.Start(t.app, "hook")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(operator.Close)
	for _, s := range sites {
		inject(s.link, portForwards, envtest.AnswerWith(operator.Kubelet()))
	}
	pods, service := t.deployment("hook"), t.service("hook")
	pods.Spec.Replicas = new(int32(1))
	pods.Spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "https", ContainerPort: intstr.Parse(sampleoperator.PodPort).IntVal}}
	service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: "https", Port: 443, TargetPort: intstr.FromString("https")})
	t.create(ctx, pods, service)
	return sample{t, operator}
}

// checked selects what submit writes.
var checked = &metav1.LabelSelector{MatchLabels: map[string]string{sampleoperator.RefuseLabel: "please"}}

// submit polls what the hub says to a write that the webhook, if it is reached, denies.
func (s sample) submit(ctx context.Context) func() string {
	return func() string {
		refused := s.configMap("refused")
		refused.Labels = checked.MatchLabels
		return fmt.Sprint(s.hub.Client.Create(ctx, refused, client.DryRunAll))
	}
}

func beAnswered() OmegaMatcher { return ContainSubstring(sampleoperator.Refusal) }

// route polls how the hub judges the way to the Service.
func (s sample) route(ctx context.Context) func() (v1alpha1.Route, error) {
	return func() (v1alpha1.Route, error) {
		root := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.RootWorkspaceName}}
		err := refresh(ctx, s.hub.Client, root)
		if i := slices.IndexFunc(root.Status.Routes, func(r v1alpha1.Route) bool { return r.Namespace == s.app }); i >= 0 {
			return root.Status.Routes[i], err
		}
		return v1alpha1.Route{}, err
	}
}

func beRoute(reason v1alpha1.RouteReason, texts ...string) OmegaMatcher {
	return And(HaveField("Reason", reason), HaveField("Message", containing(texts...)))
}

// registerAPIs gives the hub the operator's aggregated API, and a CRD that it converts.
func (s sample) registerAPIs(ctx context.Context) {
	GinkgoHelper()
	version := `{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`
	Expect(s.hub.KubectlWithInput(ctx, fmt.Sprintf(`
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.%[1]s}
spec: {group: %[1]s, version: v1, groupPriorityMinimum: 100, versionPriority: 100, caBundle: %[3]s, service: {namespace: %[2]s, name: hook}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.converted.example.com}
spec:
  group: converted.example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions: [%[5]s, %[6]s]
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {caBundle: %[3]s, service: {namespace: %[2]s, name: hook, path: %[4]s}}}`,
		sampleoperator.Group, s.app, nested.Encode(s.CABundle), sampleoperator.ConvertPath, fmt.Sprintf(version, "v2", true), fmt.Sprintf(version, "v1", false)),
		"apply", "-f", "-")).Error().NotTo(HaveOccurred())
}

// trust runs `workload trust` for the app namespace, and returns what it says.
func (s *site) trust(flags ...string) string {
	GinkgoHelper()
	return outputOf(s.workload(append([]string{"trust", s.name, s.app}, flags...)...))
}
