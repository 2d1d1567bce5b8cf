package kubelet

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/usage"
	"github.com/holdfast-dev/holdfast/internal/kube/pki"
)

// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

const (
	// An API server publishes its --client-ca-file under this key of a ConfigMap in kube-system.
	publishedKey = "client-ca-file"

	// authorityTTL is how long the authority is used before it is read again. It
	// keeps strangers from causing reads of the hub, and lets a rotation take effect.
	authorityTTL     = 10 * time.Second
	authorityTimeout = 10 * time.Second
)

// callerAuth authenticates and authorizes callers as a kubelet does. It takes no
// tokens: an API server has only its certificate to show.
type callerAuth struct {
	live    client.Reader
	reviews client.Writer
	caFile  string

	mu      sync.Mutex
	roots   *x509.CertPool
	readErr error
	readAt  time.Time
}

func (a *callerAuth) authenticate(r *http.Request) (user.Info, error) {
	chain := r.TLS.PeerCertificates
	if len(chain) == 0 {
		return nil, refuse(http.StatusUnauthorized, "a client certificate is needed: give the hub's API server --kubelet-client-certificate")
	}
	roots, err := a.authority(r.Context())
	if err != nil {
		return nil, err
	}
	if err := pki.VerifyClient(chain, roots); err != nil {
		return nil, refuse(http.StatusUnauthorized, "the client certificate is not trusted (%v): name its authority in --kubelet-client-ca-file", err)
	}
	subject := chain[0].Subject
	if subject.CommonName == "" {
		return nil, refuse(http.StatusUnauthorized, "the client certificate has no common name")
	}
	return &user.DefaultInfo{Name: subject.CommonName, Groups: slices.Concat(subject.Organization, []string{user.AllAuthenticated})}, nil
}

func (a *callerAuth) authority(ctx context.Context) (*x509.CertPool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.readAt) > authorityTTL {
		// The result is shared, so a caller who hangs up must not spoil it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), authorityTimeout)
		defer cancel()
		a.roots, a.readErr = a.readAuthority(ctx)
		a.readAt = time.Now()
	}
	return a.roots, a.readErr
}

func (a *callerAuth) readAuthority(ctx context.Context) (*x509.CertPool, error) {
	if a.caFile != "" {
		roots, err := cert.NewPool(a.caFile)
		if err != nil {
			return nil, fmt.Errorf("reading --kubelet-client-ca-file: %w", err)
		}
		return roots, nil
	}
	var published corev1.ConfigMap
	if err := a.live.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: usage.AuthenticationConfigMap}, &published); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading the hub's client authority: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(published.Data[publishedKey])) {
		return nil, errors.New("the hub publishes no client authority: give the operator --kubelet-client-ca-file")
	}
	return roots, nil
}

// authorize asks the hub whether the caller may use a Node's kubelet. An empty name stands for every Node.
func (a *callerAuth) authorize(ctx context.Context, caller user.Info, verb, node string) error {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: caller.GetName(), Groups: caller.GetGroups(),
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Version: "v1", Resource: "nodes", Subresource: "proxy", Name: node},
	}}
	if err := a.reviews.Create(ctx, review); err != nil {
		return fmt.Errorf("asking the hub what %q may do: %w", caller.GetName(), err)
	}
	if !review.Status.Allowed {
		return refuse(http.StatusForbidden, "user %q may not %s nodes/proxy: if it is the hub's API server, bind it to the ClusterRole system:kubelet-api-admin", caller.GetName(), verb)
	}
	return nil
}
