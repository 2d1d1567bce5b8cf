package usage

import (
	"time"

	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// Container names one container of a hub Pod.
type Container struct{ Namespace, Pod, Name string }

// Sample is a container's usage as a kubelet reports it.
type Sample struct {
	At time.Time
	// CPUSeconds counts up from an arbitrary start. Only its growth has a meaning.
	CPUSeconds  float64
	MemoryBytes float64
}

// Samples holds the latest of each container on one target.
type Samples map[Container]Sample

// Next returns the samples that follow from newer metrics. A target reports rates, and a
// metrics-server takes the rate between two samples, so each counter grows by the target's rate.
func (s Samples) Next(metrics []metricsv1beta1.PodMetrics) Samples {
	next := Samples{}
	for _, pod := range metrics {
		for _, container := range pod.Containers {
			key := Container{pod.Namespace, pod.Name, container.Name}
			sample, known := s[key]
			if !known {
				// A metrics-server takes a counter of zero for a missing one.
				sample = Sample{At: pod.Timestamp.Time, CPUSeconds: 1}
			}
			if passed := pod.Timestamp.Sub(sample.At); passed >= 0 {
				sample.At, sample.MemoryBytes = pod.Timestamp.Time, container.Usage.Memory().AsApproximateFloat64()
				sample.CPUSeconds += max(container.Usage.Cpu().AsApproximateFloat64(), 0) * passed.Seconds()
			}
			next[key] = sample
		}
	}
	return next
}
