package podmetrics

import (
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/usage"
	"github.com/holdfast-dev/holdfast/internal/hub/access"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create

// sampleLife is how long the samples of a Node that nobody asks for are kept.
const sampleLife = 10 * time.Minute

var (
	sampleLabels = []string{"namespace", "pod", "container"}
	cpuSeconds   = prometheus.NewDesc("container_cpu_usage_seconds_total", "CPU time that the container has used, from an arbitrary start.", sampleLabels, nil)
	memoryBytes  = prometheus.NewDesc("container_memory_working_set_bytes", "The container's working set.", sampleLabels, nil)
)

// kubelet serves a virtual Node's resource metrics, in the form that a metrics-server reads from a real one.
type kubelet struct {
	source  *Source
	live    client.Reader
	reviews client.Writer

	mu sync.Mutex
	// samples is by Node.
	samples map[string]scraped
}

type scraped struct {
	usage.Samples
	at time.Time
}

func (k *kubelet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	node := r.PathValue("node")
	if code, err := k.authorize(r, node); err != nil {
		http.Error(w, err.Error(), code)
		return
	}
	var pods corev1.PodList
	if err := k.live.List(r.Context(), &pods, client.MatchingFields{"spec.nodeName": node}); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	metrics, failures := k.source.read(r.Context(), pods.Items)
	if len(failures) > 0 {
		http.Error(w, failures[0].Error(), http.StatusServiceUnavailable)
		return
	}

	k.mu.Lock()
	maps.DeleteFunc(k.samples, func(_ string, s scraped) bool { return time.Since(s.at) > sampleLife })
	samples := k.samples[node].Next(metrics)
	k.samples[node] = scraped{samples, time.Now()}
	k.mu.Unlock()

	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(func(into chan<- prometheus.Metric) {
		for c, s := range samples {
			into <- prometheus.NewMetricWithTimestamp(s.At, prometheus.MustNewConstMetric(cpuSeconds, prometheus.CounterValue, s.CPUSeconds, c.Namespace, c.Pod, c.Name))
			into <- prometheus.NewMetricWithTimestamp(s.At, prometheus.MustNewConstMetric(memoryBytes, prometheus.GaugeValue, s.MemoryBytes, c.Namespace, c.Pod, c.Name))
		}
	}))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

// authorize asks the hub, as a kubelet does, whose token the caller has and whether they may get nodes/metrics.
func (k *kubelet) authorize(r *http.Request, node string) (code int, err error) {
	token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	if given && token != "" {
		if err := k.reviews.Create(r.Context(), review); err != nil {
			return http.StatusInternalServerError, err
		}
	}
	if !review.Status.Authenticated {
		return http.StatusUnauthorized, errors.New("a token of the hub is needed")
	}
	allowed, err := access.Allows(r.Context(), k.reviews, review.Status.User,
		authorizationv1.ResourceAttributes{Verb: "get", Resource: "nodes", Subresource: "metrics", Name: node})
	switch {
	case err != nil:
		return http.StatusInternalServerError, err
	case !allowed:
		return http.StatusForbidden, errors.New("the right to get nodes/metrics is needed")
	}
	return http.StatusOK, nil
}
