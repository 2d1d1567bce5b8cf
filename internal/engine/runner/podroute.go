package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// ErrNoPod means that a hub Pod stands for nothing that is on its target now.
var ErrNoPod = errors.New("the Pod is not on its target")

// These bound what a target can do before a stream has begun.
const (
	streamHandshakeTimeout = 10 * time.Second
	maxStreamHeaderBytes   = 64 << 10
)

// PodRoute leads to the subresources of one Pod on a target.
type PodRoute struct {
	Target v1alpha1.TargetReference
	// URL is the Pod's.
	URL *url.URL
	// Transport can upgrade a connection, and follows no redirect.
	Transport http.RoundTripper
}

// RouteTo finds the real Pod behind a hub Pod, which is an original or a mirror.
func (r *Runner) RouteTo(ctx context.Context, pod *corev1.Pod) (PodRoute, error) {
	switch state := r.link.state(); {
	case state.err != nil:
		return PodRoute{}, fmt.Errorf("target %s cannot be reached: %s", r.ref, describe(state.err))
	case !state.up():
		return PodRoute{}, fmt.Errorf("target %s cannot be reached: its SyncTarget's Ready condition says why", r.ref)
	}
	var namespace *translate.Object
	if r.binding(pod.Namespace) != nil {
		namespace = r.surroundings.locate(pod.Namespace)
	}
	if namespace == nil {
		return PodRoute{}, fmt.Errorf("%w: %s does not have namespace %s yet", ErrNoPod, r.ref, pod.Namespace)
	}
	name, err := r.realName(ctx, pod, namespace.GetName())
	if err != nil {
		return PodRoute{}, err
	}
	transport, err := r.streamTransport()
	address := r.cluster.core.RESTClient().Get().Namespace(namespace.GetName()).Resource("pods").Name(name).URL()
	return PodRoute{Target: r.ref, URL: address, Transport: transport}, err
}

// realName reads the target, live. A name alone would let whoever can write a hub Pod
// into a namesake that the target's administrator runs, or into the Pod's predecessor.
func (r *Runner) realName(ctx context.Context, pod *corev1.Pod, targetNamespace string) (string, error) {
	name := pod.Name
	mark, isMirror := translate.MirrorOf(pod)
	if isMirror {
		name = mark.Name
	}
	ctx, cancel := context.WithTimeout(ctx, r.Target().HeartbeatTimeout())
	defer cancel()
	found, err := r.cluster.get(ctx, corev1.SchemeGroupVersion.WithResource("pods"), targetNamespace, name)
	if err != nil {
		return "", fmt.Errorf("target %s cannot be reached: %s", r.ref, describe(err))
	}
	if found == nil {
		return "", fmt.Errorf("%w: %s has no Pod %s in namespace %s", ErrNoPod, r.ref, name, targetNamespace)
	}
	origin, isCopy := r.conn.Owner.OriginOf(found)
	if (isMirror && mark.TargetRef() == r.ref && mark.UID == found.GetUID()) || (!isMirror && isCopy && origin.UID == pod.UID) {
		return name, nil
	}
	return "", fmt.Errorf("%w: the Pod %s on %s is another of that name", ErrNoPod, name, r.ref)
}

// streamTransport dials as the runner does, so that a stream takes the same path as
// the heartbeat and ends with it. It speaks only HTTP/1.1, which alone can upgrade.
func (r *Runner) streamTransport() (http.RoundTripper, error) {
	config := rest.CopyConfig(r.conn.Config)
	config.UserAgent, config.NextProtos = translate.FieldManager, []string{"http/1.1"}
	tlsConfig, err := rest.TLSConfigFor(config)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadConfig, err)
	}
	proxy := config.Proxy
	if proxy == nil {
		proxy = http.ProxyFromEnvironment
	}
	return rest.HTTPWrappersForConfig(config, &http.Transport{
		DialContext: r.cluster.dialer.DialContext, Proxy: proxy, TLSClientConfig: tlsConfig,
		TLSHandshakeTimeout: streamHandshakeTimeout, MaxResponseHeaderBytes: maxStreamHeaderBytes,
		DisableKeepAlives: true, DisableCompression: true,
	})
}
