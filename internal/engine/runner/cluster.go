package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	authorizationv1client "k8s.io/client-go/kubernetes/typed/authorization/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/redact"
)

var (
	namespacesResource = corev1.SchemeGroupVersion.WithResource("namespaces")
	namespacesRef      = v1alpha1.GroupResource(namespacesResource.GroupResource())
)

// ErrBadConfig means that no client can be made from a Connection's Config.
var ErrBadConfig = errors.New("the kubeconfig cannot be used")

// cluster holds the clients of one target. They share one transport, so that
// the heartbeat cannot succeed by a path that the objects do not take.
type cluster struct {
	dynamic       dynamic.Interface
	metadata      metadata.Interface
	core          corev1client.CoreV1Interface
	discovery     *discovery.DiscoveryClient
	authorization authorizationv1client.AuthorizationV1Interface
	dialer        *connrotation.Dialer
}

func (r *Runner) newCluster() (*cluster, error) {
	config := rest.CopyConfig(r.conn.Config)
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext
	}
	config.UserAgent = translate.FieldManager
	config.WarningHandlerWithContext = rest.NoWarnings{}
	// The lanes bound what is in flight, and the target's 429s do the rest.
	config.QPS = -1
	config.Wrap(redact.Transport)
	config.Wrap(r.source.Replica.Fence)

	vouching := &vouchingDialer{config: rest.CopyConfig(config), link: r.link, patience: func() (context.Context, context.CancelFunc) {
		return context.WithTimeout(r.ctx, r.Target().HeartbeatTimeout())
	}}
	c := &cluster{dialer: connrotation.NewDialer(vouching.dial)}
	config.Dial = c.dialer.DialContext

	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	var errs [5]error
	c.dynamic, errs[0] = dynamic.NewForConfigAndClient(config, httpClient)
	c.metadata, errs[1] = metadata.NewForConfigAndClient(config, httpClient)
	c.core, errs[2] = corev1client.NewForConfigAndClient(config, httpClient)
	c.discovery, errs[3] = discovery.NewDiscoveryClientForConfigAndClient(config, &http.Client{Transport: boundedTransport{httpClient.Transport, maxDiscoveryBytes}})
	c.authorization, errs[4] = authorizationv1client.NewForConfigAndClient(config, httpClient)
	return c, errors.Join(errs[:]...)
}

// identify asks which cluster this is.
func identify(ctx context.Context, core corev1client.CoreV1Interface) (types.UID, error) {
	var ns corev1.Namespace
	// A probe reports its first failure, where other requests would be retried.
	err := core.RESTClient().Get().Resource("namespaces").Name(metav1.NamespaceSystem).MaxRetries(0).Do(ctx).Into(&ns)
	if err == nil && ns.UID == "" {
		err = errors.New("the answer is not a Kubernetes API server's")
	}
	return ns.UID, err
}

func (c *cluster) apply(ctx context.Context, resource schema.GroupVersionResource, o *translate.Object) (*translate.Object, error) {
	return c.dynamic.Resource(resource).Namespace(o.GetNamespace()).Apply(ctx, o.GetName(), o,
		metav1.ApplyOptions{FieldManager: translate.FieldManager, Force: true})
}

// get returns nil for what does not exist.
func (c *cluster) get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*translate.Object, error) {
	o, err := c.dynamic.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) {
		return nil, nil
	}
	return o, err
}

func (c *cluster) list(ctx context.Context, resource schema.GroupVersionResource, namespace, selector string) ([]translate.Object, error) {
	list, err := c.dynamic.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	return list.Items, nil
}

// unauthorized reports whether the target's authorizer refused, and not its admission.
func unauthorized(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot ") && strings.Contains(err.Error(), " in API group ")
}

// maxMessage bounds what a target can put into the hub's status and events.
const maxMessage = 700

// changing matches the parts of a network error that differ at each attempt.
var changing = regexp.MustCompile(`(read|write) (tcp|udp) \S+: |current time \S+ |stream ID \d+; |LastStreamID=\d+, `)

// describe words an error for a status, which must not change while its cause does not.
func describe(err error) string {
	message := err.Error()
	if request, ok := errors.AsType[*url.Error](err); ok {
		if u, parseErr := url.Parse(request.URL); parseErr == nil {
			message = strings.Replace(message, fmt.Sprintf("%s %q", request.Op, request.URL), u.Host, 1)
		}
	}
	message = changing.ReplaceAllString(message, "")
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "..."
	}
	return message
}
