package route

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// PodPort is one port of a pod on a target.
type PodPort struct {
	Name   string
	UID    types.UID
	Number int32
}

// ServicePort returns a Service's TCP port of that number, or nil. The Service may be nil.
func ServicePort(service *corev1.Service, number int32) *corev1.ServicePort {
	if service == nil {
		return nil
	}
	for i, port := range service.Spec.Ports {
		if port.Port == number && isTCP(port.Protocol) {
			return &service.Spec.Ports[i]
		}
	}
	return nil
}

func isTCP(protocol corev1.Protocol) bool { return protocol == "" || protocol == corev1.ProtocolTCP }

// Serving returns where a cluster would send a connection to a Service's port: to the ready pods that it
// selects, or if there is none, to those that are still ready while they terminate.
func Serving(service *corev1.Service, number int32, pods []*corev1.Pod) []PodPort {
	port := ServicePort(service, number)
	if port == nil || len(service.Spec.Selector) == 0 {
		return nil
	}
	var ready, terminating []PodPort
	for _, pod := range pods {
		serves := pod.Status.Phase == corev1.PodRunning && (service.Spec.PublishNotReadyAddresses || isReady(pod))
		switch found := (PodPort{pod.Name, pod.UID, targetPort(port, pod)}); {
		case !serves || found.Number == 0 || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)):
		case pod.DeletionTimestamp == nil:
			ready = append(ready, found)
		default:
			terminating = append(terminating, found)
		}
	}
	if len(ready) == 0 {
		return terminating
	}
	return ready
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// targetPort returns 0 if the pod has no port of the name that the Service gives.
func targetPort(port *corev1.ServicePort, pod *corev1.Pod) int32 {
	if port.TargetPort.Type == intstr.Int {
		return port.TargetPort.IntVal
	}
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool { return c.RestartPolicy == nil })
	for _, container := range slices.Concat(pod.Spec.Containers, sidecars) {
		for _, own := range container.Ports {
			if own.Name == port.TargetPort.StrVal && isTCP(own.Protocol) {
				return own.ContainerPort
			}
		}
	}
	return 0
}

// TrimPod drops, before a target's pod is cached, what Serving never reads.
func TrimPod(pod *translate.Object) {
	nested.Only(nested.At[fields](pod.Object, "metadata"), "namespace", "name", "uid", "resourceVersion", "labels", "deletionTimestamp")
	nested.Only(nested.At[fields](pod.Object, "status"), "phase", "conditions")
	spec := nested.Only(nested.At[fields](pod.Object, "spec"), "containers", "initContainers")
	for list := range spec {
		for _, container := range nested.Items(spec, list) {
			nested.Only(container, "ports", "restartPolicy")
		}
	}
}
