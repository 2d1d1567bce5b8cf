// Package usage turns the metrics that targets have of their pods into those of the hub's Pods. It has no client.
package usage

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// OfPods returns the metrics of those of the hub's Pods, all bound to one target, that it has metrics of.
// The target's have the hub's namespaces, and its own names for the pods.
func OfPods(pods []*corev1.Pod, onTarget []metricsv1beta1.PodMetrics) []metricsv1beta1.PodMetrics {
	byName := map[types.NamespacedName]*metricsv1beta1.PodMetrics{}
	for i := range onTarget {
		byName[types.NamespacedName{Namespace: onTarget[i].Namespace, Name: onTarget[i].Name}] = &onTarget[i]
	}
	var usage []metricsv1beta1.PodMetrics
	for _, pod := range pods {
		there := types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}
		if mark, isMirror := translate.MirrorOf(pod); isMirror {
			there.Name = mark.Name
		}
		found := byName[there]
		if found == nil || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		own := metricsv1beta1.PodMetrics{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels, CreationTimestamp: found.Timestamp},
			Timestamp:  found.Timestamp, Window: found.Window,
		}
		// An autoscaler divides the usage of all containers by the requests in the hub's Pod, so an injected one is left out.
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if i := slices.IndexFunc(found.Containers, func(c metricsv1beta1.ContainerMetrics) bool { return c.Name == container.Name }); i >= 0 {
				own.Containers = append(own.Containers, found.Containers[i])
			}
		}
		if len(own.Containers) > 0 {
			usage = append(usage, own)
		}
	}
	return usage
}
