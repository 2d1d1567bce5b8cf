package usage

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// APIServiceName is the name under which a hub has metrics.k8s.io, whoever serves it.
const APIServiceName = "v1beta1.metrics.k8s.io"

// The ConfigMap in kube-system in which an API server says how it identifies itself to aggregated APIs, and its keys.
const (
	AuthenticationConfigMap = "extension-apiserver-authentication"
	ProxyAuthorityKey       = "requestheader-client-ca-file"
	ProxyNamesKey           = "requestheader-allowed-names"
)

// Port returns where the hub calls the operator for metrics.
func Port(operatorNamespace string) route.Port {
	return route.Port{Namespace: operatorNamespace, Service: "holdfast-pod-metrics", Number: 443}
}

// Service returns the Service of that port. Its EndpointSlice is the operator's to write.
func Service(port route.Port) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: port.Namespace, Name: port.Service},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: "https", Port: port.Number}}},
	}
}

// APIService returns the registration that leads to that port. Like metrics-server's own, it checks no certificate: the kubelet endpoint's may sign itself.
func APIService(port route.Port) *translate.Object {
	o := &translate.Object{Object: map[string]any{"spec": map[string]any{
		"group": metricsv1beta1.SchemeGroupVersion.Group, "version": metricsv1beta1.SchemeGroupVersion.Version,
		"groupPriorityMinimum": int64(100), "versionPriority": int64(100), "insecureSkipTLSVerify": true,
		"service": map[string]any{"namespace": port.Namespace, "name": port.Service, "port": int64(port.Number)},
	}}}
	o.SetGroupVersionKind(route.APIServices.GroupVersionKind)
	o.SetName(APIServiceName)
	return o
}

// LeadsTo reports whether an APIService, which may be nil, is that of a port.
func LeadsTo(apiService *translate.Object, port route.Port) bool {
	return apiService != nil && slices.Contains(route.PortsOf(apiService), port)
}

// Unavailable returns why the hub cannot use an APIService, or "" if it can.
func Unavailable(apiService *translate.Object) string {
	for _, condition := range nested.Items(apiService.Object, "status", "conditions") {
		if condition["type"] == "Available" && condition["status"] != string(metav1.ConditionTrue) {
			return cmp.Or(nested.At[string](condition, "message"), "it is not available")
		}
	}
	return ""
}
