package envtest_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// awkwardTexts are pieces that JSON, YAML, a patch or a variable's expansion could take for more than text.
var awkwardTexts = []string{
	"\u0085", "\u007f", "\u009f", "\u2028", "\ufeff", "\uffff", "\x00", "\x1b", "\r\n", "\n", "\t", " ", "😀", "é", `"`, `\`, `\u0041`,
	"null", "~", "no", "0x10", "1e3", "<<", "---", "#", ": ", "*a", "$patch", "$(A)", "$$(A)", "plain",
}

// generator makes valid objects whose optional fields come and go.
type generator struct {
	*rand.Rand
	*tenant
}

func (g generator) maybe() bool { return g.IntN(2) == 0 }

func (g generator) text() string {
	var text strings.Builder
	for range g.IntN(5) {
		text.WriteString(awkwardTexts[g.IntN(len(awkwardTexts))])
	}
	return text.String()
}

// some returns up to n items. They are made of so few keys that most lists repeat one.
func some[T any](g generator, n int, item func() T) (items []T) {
	for range g.IntN(n + 1) {
		items = append(items, item())
	}
	return items
}

func (g generator) pairs(value func() string) map[string]string {
	pairs := map[string]string{}
	for range g.IntN(4) {
		pairs[[]string{"a", "b.c", "no", "1"}[g.IntN(4)]] = value()
	}
	return pairs
}

func (g generator) word() string    { return []string{"a", "b", "true", "1"}[g.IntN(4)] }
func (g generator) address() string { return fmt.Sprint("192.0.2.", 1+g.IntN(2)) }
func (g generator) port() int32     { return 80 + g.Int32N(2) }

func (g generator) container(name string) corev1.Container {
	return corev1.Container{
		Name: name, Image: "image:" + g.word(), Args: some(g, 2, g.text),
		Ports: some(g, 3, func() corev1.ContainerPort { return corev1.ContainerPort{ContainerPort: g.port()} }),
		Env: some(g, 4, func() corev1.EnvVar {
			variable := corev1.EnvVar{Name: []string{"A", "B"}[g.IntN(2)]}
			if g.maybe() {
				variable.Value = g.text()
			} else if g.maybe() {
				variable.ValueFrom = &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{
					LocalObjectReference: corev1.LocalObjectReference{Name: "absent"}, Key: "key", Optional: new(true),
				}}
			}
			return variable
		}),
	}
}

func (g generator) template(name string, restart corev1.RestartPolicy) corev1.PodTemplateSpec {
	template := podTemplate(name)
	template.Annotations = g.pairs(g.text)
	template.Spec = corev1.PodSpec{
		RestartPolicy: restart, Containers: []corev1.Container{g.container("main")}, NodeSelector: g.pairs(g.word),
		InitContainers: some(g, 1, func() corev1.Container { return g.container("first") }),
		HostAliases:    some(g, 3, func() corev1.HostAlias { return corev1.HostAlias{IP: g.address(), Hostnames: []string{g.word()}} }),
		ImagePullSecrets: some(g, 2, func() corev1.LocalObjectReference {
			return corev1.LocalObjectReference{Name: []string{"", "registry"}[g.IntN(2)]}
		}),
	}
	return template
}

// objects returns one of each default kind, all of one name.
func (g generator) objects(name string) []client.Object {
	always, meta := corev1.RestartPolicyAlways, g.meta(name)
	deployment, set, cronJob, service := g.deployment(name), g.statefulSet(name), g.cronJob(name), g.service(name)
	deployment.Spec.Template, set.Spec.Template = g.template(name, always), g.template(name, always)
	cronJob.Spec.JobTemplate.Spec.Template = g.template(name, corev1.RestartPolicyNever)
	budget, autoscaler := g.disruptionBudget(name, 1), g.autoscaler("absent")
	autoscaler.Name, autoscaler.Spec.MaxReplicas = name, 5+g.Int32N(5)
	if g.maybe() {
		deployment.Spec.Strategy.Type, set.Spec.UpdateStrategy.Type = appsv1.RecreateDeploymentStrategyType, appsv1.OnDeleteStatefulSetStrategyType
		cronJob.Spec.TimeZone, service.Spec.SessionAffinity = new("Etc/UTC"), corev1.ServiceAffinityClientIP
		budget.Spec.MinAvailable, budget.Spec.MaxUnavailable = nil, new(intstr.FromString("10%"))
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: "dns", Port: 80, Protocol: corev1.ProtocolUDP})
	}
	secret := &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{}}
	for key, value := range g.pairs(g.text) {
		secret.Data[key] = []byte(value)
	}
	objects := []client.Object{
		&corev1.ConfigMap{ObjectMeta: meta, Data: g.pairs(g.text)}, secret, g.claim(name), deployment, set, cronJob, service, budget, autoscaler,
		&corev1.Pod{ObjectMeta: meta, Spec: g.template(name, always).Spec},
		&batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{Template: g.template(name, corev1.RestartPolicyNever)}},
		&appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Selector: selectorOf(name), Template: g.template(name, always)}},
		&appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Selector: selectorOf(name), Template: g.template(name, always)}},
		&corev1.ReplicationController{ObjectMeta: meta, Spec: corev1.ReplicationControllerSpec{Template: new(g.template(name, always))}},
		&corev1.ResourceQuota{ObjectMeta: meta, Spec: corev1.ResourceQuotaSpec{
			Hard: corev1.ResourceList{corev1.ResourceName("count/" + g.word()): resource.MustParse("1e3")},
		}},
		&corev1.LimitRange{ObjectMeta: meta, Spec: corev1.LimitRangeSpec{Limits: some(g, 1, func() corev1.LimitRangeItem {
			return corev1.LimitRangeItem{Type: corev1.LimitTypePersistentVolumeClaim, Max: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("0.5Ti")}}
		})}},
		&corev1.Endpoints{ObjectMeta: g.meta(name + "-by-hand"), Subsets: some(g, 2, func() corev1.EndpointSubset { //nolint:staticcheck // Users still write them.
			return corev1.EndpointSubset{Addresses: []corev1.EndpointAddress{{IP: g.address()}}, Ports: []corev1.EndpointPort{{Port: g.port()}}} //nolint:staticcheck // Likewise.
		})},
		&discoveryv1.EndpointSlice{ObjectMeta: meta, AddressType: discoveryv1.AddressTypeIPv4, Endpoints: some(g, 3, func() discoveryv1.Endpoint {
			return discoveryv1.Endpoint{Addresses: []string{g.address()}}
		})},
		&networkingv1.Ingress{ObjectMeta: meta, Spec: networkingv1.IngressSpec{
			Rules: append(some(g, 2, func() networkingv1.IngressRule { return networkingv1.IngressRule{Host: "example.com"} }), networkingv1.IngressRule{}),
		}},
		&networkingv1.NetworkPolicy{ObjectMeta: meta, Spec: networkingv1.NetworkPolicySpec{Ingress: some(g, 2, func() networkingv1.NetworkPolicyIngressRule {
			return networkingv1.NetworkPolicyIngressRule{From: some(g, 2, func() networkingv1.NetworkPolicyPeer {
				return networkingv1.NetworkPolicyPeer{PodSelector: selectorOf(g.word())}
			})}
		})}},
	}
	for _, o := range objects {
		o.SetLabels(g.pairs(g.word))
		o.SetAnnotations(g.pairs(g.text))
	}
	return objects
}
