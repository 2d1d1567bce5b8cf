package usage_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/usage"
)

func metrics(pod string, second int64, cpu string, containers ...string) []metricsv1beta1.PodMetrics {
	m := metricsv1beta1.PodMetrics{ObjectMeta: metav1.ObjectMeta{Name: pod}, Timestamp: metav1.NewTime(time.Unix(second, 0))}
	for _, name := range containers {
		m.Containers = append(m.Containers, metricsv1beta1.ContainerMetrics{Name: name, Usage: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}})
	}
	return []metricsv1beta1.PodMetrics{m}
}

func TestAMirrorGetsItsRealPodsMetricsWithoutUnknownContainers(t *testing.T) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: "web-east", Labels: map[string]string{v1alpha1.MirrorLabel: "owner"},
			Annotations: map[string]string{v1alpha1.MirrorAnnotation: translate.MirrorMark{Name: "web"}.String()},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}}, Status: corev1.PodStatus{Phase: corev1.PodRunning},
	}
	g := NewWithT(t)
	g.Expect(usage.OfPods([]*corev1.Pod{pod}, metrics("web", 0, "1", "main", "injected"))).
		To(ConsistOf(And(HaveField("Name", "web-east"), HaveField("Containers", ConsistOf(HaveField("Name", "main"))))))
	g.Expect(usage.OfPods([]*corev1.Pod{pod}, metrics("web-east", 0, "1", "main"))).To(BeEmpty())
}

func TestCountersGrowAtTheTargetsRate(t *testing.T) {
	g, key := NewWithT(t), usage.Container{Pod: "web", Name: "main"}
	first := usage.Samples{}.Next(metrics("web", 100, "2", "main"))
	second := first.Next(metrics("web", 110, "250m", "main"))
	g.Expect(second[key].CPUSeconds - first[key].CPUSeconds).To(BeNumerically("~", 2.5, 1e-9))
	g.Expect(second.Next(metrics("web", 105, "9", "main"))).To(Equal(second), "an older reading changes nothing")
	g.Expect(second.Next(nil)).To(BeEmpty())
}
