package podmetrics

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/decide/usage"
	"github.com/holdfast-dev/holdfast/internal/decide/virtualnode"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/internal/kube/pki"
	"github.com/holdfast-dev/holdfast/internal/kube/wording"
)

var (
	groupVersion = metricsv1beta1.SchemeGroupVersion
	resource     = groupVersion.WithResource("pods").GroupResource()
)

// Handlers returns what the kubelet endpoint is to serve, by pattern. live must not be a cache.
func Handlers(source *Source, live client.Reader, reviews client.Writer, store *originals.Store) map[string]http.Handler {
	a, root := &api{source: source, live: live, originals: store}, "GET /apis/"+groupVersion.String()
	return map[string]http.Handler{
		root:                                  a.guard(a.discovery),
		root + "/pods":                        a.guard(a.list),
		root + "/namespaces/{namespace}/pods": a.guard(a.list),
		root + "/namespaces/{namespace}/pods/{name}": a.guard(a.get),
		root + "/": a.guard(a.unserved),
		// The hub takes a 404 for an API without OpenAPI or aggregated discovery, and asks again and again after any other error.
		"GET /apis":     http.NotFoundHandler(),
		"GET /openapi/": http.NotFoundHandler(),

		"GET " + virtualnode.MetricsPath + "{node}": &kubelet{source: source, live: live, reviews: reviews, samples: map[string]scraped{}},
		"GET " + replicaPath:                        http.HandlerFunc(source.serveReplica),
	}
}

// api is metrics.k8s.io, for Pods.
type api struct {
	source    *Source
	live      client.Reader
	originals *originals.Store
}

// guard serves only the hub's API server, which has authorized its own caller.
func (a *api) guard(serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var err error = apierrors.NewUnauthorized("only the hub's API server, with its --proxy-client-cert-file, may ask here")
		if a.isHub(r.TLS.PeerCertificates) {
			err = serve(w, r)
		}
		if err == nil {
			return
		}
		refusal, isStatus := errors.AsType[*apierrors.StatusError](err)
		if !isStatus {
			refusal = apierrors.NewInternalError(err)
		}
		status := refusal.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		writeJSON(w, int(status.Code), status)
	})
}

func (a *api) isHub(chain []*x509.Certificate) bool {
	published := a.originals.Get(translate.ConfigMaps, metav1.NamespaceSystem, usage.AuthenticationConfigMap)
	if published == nil || len(chain) == 0 {
		return false
	}
	var names []string
	roots := x509.NewCertPool()
	return roots.AppendCertsFromPEM([]byte(nested.At[string](published.Object, "data", usage.ProxyAuthorityKey))) &&
		pki.VerifyClient(chain, roots) == nil &&
		json.Unmarshal([]byte(cmp.Or(nested.At[string](published.Object, "data", usage.ProxyNamesKey), "[]")), &names) == nil &&
		(len(names) == 0 || slices.Contains(names, chain[0].Subject.CommonName))
}

func (*api) discovery(w http.ResponseWriter, _ *http.Request) error {
	writeJSON(w, http.StatusOK, metav1.APIResourceList{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: groupVersion.String(),
		APIResources: []metav1.APIResource{{Name: resource.Resource, Kind: "PodMetrics", Namespaced: true, Verbs: []string{"get", "list"}}},
	})
	return nil
}

func (*api) unserved(http.ResponseWriter, *http.Request) error {
	return apierrors.NewBadRequest("the hub has the metrics of Pods only: ask a target for those of its nodes")
}

// list fails only if no target has answered. Otherwise it warns of each that has not.
func (a *api) list(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if query.Get("watch") == "true" || query.Get("watch") == "1" {
		return apierrors.NewMethodNotSupported(resource, "watch")
	}
	var pods corev1.PodList
	if err := a.live.List(r.Context(), &pods, &client.ListOptions{Namespace: r.PathValue("namespace"), Raw: &metav1.ListOptions{
		LabelSelector: query.Get("labelSelector"), FieldSelector: query.Get("fieldSelector"), ResourceVersion: "0",
	}}); err != nil {
		return err
	}
	metrics, failures := a.source.read(r.Context(), pods.Items)
	if len(failures) > 0 {
		if len(metrics) == 0 {
			return errors.New(wording.FirstFew(failures))
		}
		if warning, err := utilnet.NewWarningHeader(299, "-", "some Pods are left out: "+wording.FirstFew(failures)); err == nil {
			w.Header().Set("Warning", warning)
		}
	}
	slices.SortFunc(metrics, func(a, b metricsv1beta1.PodMetrics) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	writeJSON(w, http.StatusOK, metricsv1beta1.PodMetricsList{
		TypeMeta: metav1.TypeMeta{APIVersion: groupVersion.String(), Kind: "PodMetricsList"}, Items: append([]metricsv1beta1.PodMetrics{}, metrics...),
	})
	return nil
}

func (a *api) get(w http.ResponseWriter, r *http.Request) error {
	pods, key := make([]corev1.Pod, 1), client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
	if err := a.live.Get(r.Context(), key, &pods[0]); err != nil {
		return err
	}
	metrics, failures := a.source.read(r.Context(), pods)
	if len(metrics) == 0 {
		return cmp.Or[error](errors.Join(failures...), apierrors.NewNotFound(resource, key.String()))
	}
	metrics[0].TypeMeta = metav1.TypeMeta{APIVersion: groupVersion.String(), Kind: "PodMetrics"}
	writeJSON(w, http.StatusOK, metrics[0])
	return nil
}
