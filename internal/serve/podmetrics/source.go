// Package podmetrics gives the hub the usage of its Pods, from the metrics.k8s.io of their targets. It serves that API
// to a hub that has none, and answers a cluster hub's own metrics-server as the kubelet of each virtual Node.
package podmetrics

import (
	"bytes"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/route"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/usage"
	"github.com/holdfast-dev/holdfast/internal/engine/runner"
	"github.com/holdfast-dev/holdfast/internal/hub/lookup"
)

const (
	// readTimeout is within the 10s that a metrics-server gives a kubelet.
	readTimeout = 8 * time.Second
	// parallelReads bounds the targets that one request reads at once.
	parallelReads  = 32
	maxAnswerBytes = 64 << 20

	replicaPath   = "/replica/pod-metrics"
	replicaHeader = "Holdfast-Replica-Secret"
)

// replicas checks no certificate, since a kubelet endpoint's may sign itself. The secret that it sends opens only these metrics.
var replicas = &http.Client{Transport: &http.Transport{
	TLSClientConfig: &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS12}, IdleConnTimeout: time.Minute,
}}

// Source reads the usage of Pods from their targets, through the replicas that own those.
type Source struct {
	Cache      client.Reader
	Workspaces lookup.Workspaces
	Runners    *runner.Pool
	// ReplicaSecret returns what all replicas know, and nobody else.
	ReplicaSecret func() string
}

// share is the Pods of one request that run on one target.
type share struct {
	site       route.Site
	pods       []*corev1.Pod
	namespaces map[string]bool
}

// read returns the metrics that could be had, and an error for each target that gave none.
func (s *Source) read(ctx context.Context, pods []corev1.Pod) (metrics []metricsv1beta1.PodMetrics, failures []error) {
	shares, err := s.divide(ctx, pods)
	if err != nil {
		return nil, []error{err}
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var (
		mu    sync.Mutex
		reads errgroup.Group
	)
	reads.SetLimit(parallelReads)
	for _, part := range shares {
		reads.Go(func() error {
			found, err := s.readTarget(ctx, part.site, slices.Collect(maps.Keys(part.namespaces)))
			mu.Lock()
			defer mu.Unlock()
			if metrics = append(metrics, usage.OfPods(part.pods, found)...); err != nil {
				failures = append(failures, err)
			}
			return nil
		})
	}
	_ = reads.Wait() // Each has returned nil.
	return metrics, failures
}

// divide sorts running Pods by their virtual Nodes.
func (s *Source) divide(ctx context.Context, pods []corev1.Pod) (map[string]*share, error) {
	shares, sitesOf := map[string]*share{}, map[string][]route.Site{}
	for i := range pods {
		pod := &pods[i]
		if pod.Status.Phase != corev1.PodRunning || !translate.MayBeVirtual(pod.Spec.NodeName) {
			continue
		}
		sites, read := sitesOf[pod.Namespace]
		if !read {
			var err error
			if sites, err = s.Workspaces.Sites(ctx, s.Cache, pod.Namespace); err != nil {
				return nil, err
			}
			sitesOf[pod.Namespace] = sites
		}
		at := slices.IndexFunc(sites, func(site route.Site) bool { return translate.NodeName(site.Ref()) == pod.Spec.NodeName })
		if at < 0 {
			continue
		}
		part := shares[pod.Spec.NodeName]
		if part == nil {
			part = &share{site: sites[at], namespaces: map[string]bool{}}
			shares[pod.Spec.NodeName] = part
		}
		part.pods, part.namespaces[pod.Namespace] = append(part.pods, pod), true
	}
	return shares, nil
}

func (s *Source) readTarget(ctx context.Context, site route.Site, namespaces []string) ([]metricsv1beta1.PodMetrics, error) {
	ref := site.Ref()
	if !site.Target.Status.ServesMetrics {
		return nil, fmt.Errorf("target %s has no metrics-server", ref)
	}
	if own := s.Runners.Get(ref); own != nil {
		return own.PodUsage(ctx, namespaces)
	}
	query := url.Values{"workspace": {ref.Workspace}, "target": {ref.Name}, "namespace": namespaces}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+site.Replica.String()+replicaPath+"?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set(replicaHeader, s.ReplicaSecret())
	answer, err := replicas.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the replica that runs target %s cannot be reached: %w", ref, errors.Unwrap(err))
	}
	defer answer.Body.Close() //nolint:errcheck // It was only read.
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxAnswerBytes))
	if err != nil || answer.StatusCode != http.StatusOK {
		return nil, errors.Join(err, fmt.Errorf("%.500s", bytes.TrimSpace(body)))
	}
	var found []metricsv1beta1.PodMetrics
	err = json.Unmarshal(body, &found)
	return found, err
}

// serveReplica answers another replica's readTarget.
func (s *Source) serveReplica(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get(replicaHeader)), []byte(s.ReplicaSecret())) == 0 {
		http.Error(w, "only the operator's replicas may ask this", http.StatusUnauthorized)
		return
	}
	query := r.URL.Query()
	ref := v1alpha1.TargetReference{Workspace: query.Get("workspace"), Name: query.Get("target")}
	own := s.Runners.Get(ref)
	if own == nil {
		http.Error(w, fmt.Sprintf("target %s is changing from one replica of the operator to another", ref), http.StatusServiceUnavailable)
		return
	}
	found, err := own.PodUsage(r.Context(), query["namespace"])
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	writeJSON(w, http.StatusOK, found)
}

func writeJSON[T any](w http.ResponseWriter, code int, answer T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(answer) // The caller has hung up.
}
