package route_test

import (
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

var port = route.Port{Namespace: "ops", Service: "hook", Number: 443}

func service() *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: "hook"}, Spec: corev1.ServiceSpec{
		Selector: map[string]string{"app": "hook"}, Ports: []corev1.ServicePort{{Port: 443, TargetPort: intstr.FromString("https")}},
	}}
}

// site returns a trusted target that serves the port.
func site(name string, changes ...func(*route.Site)) route.Site {
	s := route.Site{Assignment: &v1alpha1.Assignment{}, Target: &v1alpha1.SyncTarget{}, Replica: netip.MustParseAddrPort("10.0.0.1:9444")}
	s.Target.Namespace, s.Target.Name, s.Assignment.Spec.TargetRef.Name = "home", name, name
	s.Target.Spec.Exceptions = []v1alpha1.NamespaceException{{Namespace: "ops", Trusted: true}}
	s.Target.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionHeartbeatHealthy, Status: metav1.ConditionTrue, Reason: string(v1alpha1.HeartbeatHealthy)}}
	s.Assignment.Status.Backends = []v1alpha1.Backend{{Service: "hook", Port: 443}}
	for _, change := range changes {
		change(&s)
	}
	return s
}

func TestJudge(t *testing.T) {
	type sites = []route.Site
	var (
		primary   = func(s *route.Site) { s.Assignment.Spec.Primary = true }
		untrusted = func(s *route.Site) { s.Target.Spec.Exceptions[0].Trusted = false }
		lost      = func(s *route.Site) { s.Assignment.Status.State = v1alpha1.AssignmentUnreachable }
		leaving   = func(s *route.Site) { s.Assignment.Spec.Withdrawal = &v1alpha1.Withdrawal{} }
		unready   = func(s *route.Site) { s.Assignment.Status.Backends[0].Problem = "no pod is ready" }
		loopback  = func(s *route.Site) { s.Replica = netip.MustParseAddrPort("127.0.0.1:9444") }
		onCluster = func(s *route.Situation) { s.Policy = workspace.ClusterHub.Policy() }
	)
	for name, c := range map[string]struct {
		sites  sites
		change func(*route.Situation)
		reason v1alpha1.RouteReason
		says   string
	}{
		"the primary first":      {sites{site("a"), site("b", primary)}, nil, v1alpha1.RouteRouted, "Target b"},
		"past a lost primary":    {sites{site("a", primary, lost), site("b")}, nil, v1alpha1.RouteRouted, "Target b"},
		"past an untrusted one":  {sites{site("a", primary, untrusted), site("b")}, nil, v1alpha1.RouteRouted, "Target b"},
		"none is trusted":        {sites{site("a", untrusted)}, nil, v1alpha1.RouteNotTrusted, "holdfast workload trust a ops -n home"},
		"a failover is not":      {sites{site("a", lost, leaving), site("b", untrusted)}, nil, v1alpha1.RouteNotTrusted, "trust b ops"},
		"no ready pod":           {sites{site("a", unready)}, nil, v1alpha1.RouteNoBackend, "no pod is ready"},
		"not placed":             {nil, nil, v1alpha1.RouteNotPlaced, "why service/hook"},
		"no Service":             {sites{site("a")}, func(s *route.Situation) { s.Service = nil }, v1alpha1.RouteNoService, "no such Service"},
		"no such port":           {sites{site("a")}, func(s *route.Situation) { s.Service.Spec.Ports[0].Protocol = corev1.ProtocolUDP }, v1alpha1.RouteNoService, "TCP port 443"},
		"no selector":            {sites{site("a")}, func(s *route.Situation) { s.Service.Spec.Selector = nil }, v1alpha1.RouteNoService, "no selector"},
		"headless":               {sites{site("a")}, func(s *route.Situation) { s.Service.Spec.ClusterIP = "None" }, v1alpha1.RouteNotRoutable, "headless"},
		"an API that is down":    {sites{site("a")}, func(s *route.Situation) { s.Unavailable = "bad status" }, v1alpha1.RouteNoBackend, "bad status"},
		"loopback under start":   {sites{site("a", loopback)}, nil, v1alpha1.RouteRouted, "Target a"},
		"loopback in a cluster":  {sites{site("a", loopback)}, onCluster, v1alpha1.RouteNotRoutable, "--kubelet-bind-address"},
		"a cluster's other port": {sites{site("a")}, func(s *route.Situation) { onCluster(s); s.Called = []route.Port{{Number: 80}, port} }, v1alpha1.RouteNotRoutable, "which is 80"},
	} {
		t.Run(name, func(t *testing.T) {
			s := route.Situation{Port: port, Called: []route.Port{port}, Service: service(), Sites: c.sites, Policy: workspace.ControlPlaneHub.Policy()}
			if c.change != nil {
				c.change(&s)
			}
			judged, g := s.Judge(), NewWithT(t)
			g.Expect(judged.Reason).To(Equal(c.reason))
			g.Expect(judged.Message + judged.Command).To(ContainSubstring(c.says))
		})
	}
}

func TestSliceLeadsToTheReplicasOfTrustedTargets(t *testing.T) {
	g := NewWithT(t)
	other := site("b", func(s *route.Site) {
		s.Replica, s.Target.Spec.Exceptions = netip.MustParseAddrPort("10.0.0.2:9444"), nil
	})
	s := route.Situation{Port: port, Called: []route.Port{port}, Service: service(), Sites: []route.Site{site("a"), other, site("c")}, Policy: workspace.ClusterHub.Policy()}
	g.Expect(s.Slice().Endpoints).To(ConsistOf(HaveField("Addresses", []string{"10.0.0.1"})))
	g.Expect(s.Slice().Ports).To(ConsistOf(HaveField("Port", HaveValue(BeEquivalentTo(9444)))))
	s.Sites = []route.Site{other}
	g.Expect(s.Slice()).To(BeNil())
}

func TestServing(t *testing.T) {
	pod := func(name string, change func(*corev1.Pod)) *corev1.Pod {
		p := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": "hook"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{Name: "https", ContainerPort: 8443}}}}},
			Status:     corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		}
		change(p)
		return p
	}
	unfit := []*corev1.Pod{
		pod("unready", func(p *corev1.Pod) { p.Status.Conditions = nil }),
		pod("unselected", func(p *corev1.Pod) { p.Labels = nil }),
		pod("portless", func(p *corev1.Pod) { p.Spec.Containers[0].Ports[0].Name = "metrics" }),
	}
	terminating, ready := pod("terminating", func(p *corev1.Pod) { p.DeletionTimestamp = &metav1.Time{} }), pod("ready", func(*corev1.Pod) {})
	g := NewWithT(t)
	g.Expect(route.Serving(service(), 443, unfit)).To(BeEmpty())
	g.Expect(route.Serving(service(), 443, append(unfit, terminating))).To(ConsistOf(route.PodPort{Name: "terminating", Number: 8443}))
	g.Expect(route.Serving(service(), 443, append(unfit, terminating, ready))).To(ConsistOf(route.PodPort{Name: "ready", Number: 8443}))
	g.Expect(route.Serving(service(), 80, []*corev1.Pod{ready})).To(BeEmpty())
}

func TestOnlyWebhooksOnTargetsAreExemptedAndReleased(t *testing.T) {
	g, configuration := NewWithT(t), &translate.Object{}
	g.Expect(yaml.Unmarshal([]byte(`{kind: C, webhooks: [
  {name: there, failurePolicy: Fail, clientConfig: {service: {namespace: ops, name: hook}}},
  {name: here, failurePolicy: Fail, clientConfig: {service: {namespace: kube-system, name: policy, port: 8443}}},
  {name: outside, failurePolicy: Fail, clientConfig: {url: "https://example.com"}}]}`), configuration)).To(Succeed())
	g.Expect(route.PortsOf(configuration)).To(Equal([]route.Port{port, {Namespace: "kube-system", Service: "policy", Number: 8443}}))
	onTargets := route.Survey{OnTargets: func(p route.Port) bool { return p == port }}
	for _, patch := range [][]byte{route.Operator{User: "operator"}.ExemptionPatch(configuration, onTargets), route.ReleasePatch(configuration, onTargets)} {
		var changed struct{ Webhooks []struct{ Name string } }
		g.Expect(yaml.Unmarshal(patch, &changed)).To(Succeed())
		g.Expect(changed.Webhooks).To(ConsistOf(HaveField("Name", "there")))
	}
	g.Expect(route.ReleasePatch(configuration, route.Survey{OnTargets: func(route.Port) bool { return false }})).To(BeNil())
}

func TestPodWebhooksOnAClusterHubLetEachOthersPodsBeMade(t *testing.T) {
	g, configuration := NewWithT(t), &translate.Object{}
	g.Expect(yaml.Unmarshal([]byte(`{kind: C, webhooks: [
  {name: a, clientConfig: {service: {namespace: a}}, rules: [{operations: [CREATE], apiGroups: [""], resources: [pods]}]},
  {name: b, clientConfig: {service: {namespace: b}}, rules: [{operations: ["*"], apiGroups: ["*"], resources: ["*"]}]},
  {name: c, clientConfig: {service: {namespace: c}}, rules: [{operations: ["*"], apiGroups: [tekton.dev], resources: ["*"]}]}]}`), configuration)).To(Succeed())
	for hub, want := range map[workspace.HubKind][]string{workspace.ClusterHub: {"a", "b"}, workspace.ControlPlaneHub: nil} {
		g.Expect(route.NewSurvey(hub.Policy(), []*translate.Object{configuration}, func(route.Port) bool { return true }).Gatekeepers).To(Equal(want))
	}
}
