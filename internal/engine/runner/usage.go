package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/holdfast-dev/holdfast/internal/engine/target"
)

var podMetrics = metricsv1beta1.SchemeGroupVersion.WithResource("pods")

// maxUsageLists is how many namespaces are asked for one by one. For more, one request for all is quicker.
const maxUsageLists = 4

// PodUsage reads the target's metrics of the pods in some hub namespaces. Each has its pod's name on the target, and its namespace's on the hub.
func (r *Runner) PodUsage(ctx context.Context, namespaces []string) ([]metricsv1beta1.PodMetrics, error) {
	if err := r.reachable(); err != nil {
		return nil, err
	}
	onHub := map[string]string{}
	for _, name := range namespaces {
		if a := r.bindings.Assignment(name); a != nil {
			if there := r.parts.inventory.Locate(a); there != nil {
				onHub[there.GetName()] = name
			}
		}
	}
	scopes := slices.Collect(maps.Keys(onHub))
	if len(scopes) > maxUsageLists {
		scopes = []string{metav1.NamespaceAll}
	}
	var usage []metricsv1beta1.PodMetrics
	for _, scope := range scopes {
		list, err := r.target.List(ctx, podMetrics, scope, "")
		if err != nil {
			return nil, fmt.Errorf("target %s: %s", r.target.Ref, target.Describe(err))
		}
		for _, o := range list {
			var pod metricsv1beta1.PodMetrics
			if runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &pod) == nil && onHub[pod.Namespace] != "" {
				pod.ObjectMeta = metav1.ObjectMeta{Namespace: onHub[pod.Namespace], Name: pod.Name}
				usage = append(usage, pod)
			}
		}
	}
	return usage, nil
}
