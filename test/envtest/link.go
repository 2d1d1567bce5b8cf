package envtest

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/local/link"
	"github.com/holdfast-dev/holdfast/internal/local/localhub"
)

type (
	// Request is what arrived at a link.
	Request = link.Request
	// Match chooses requests. An empty field matches anything.
	Match = link.Match
	// Fault is what a rule does to the requests that it matches.
	Fault = link.Fault
	// Rule is a fault in force, until its Remove is called.
	Rule = link.Rule

	proxy = link.Link
)

// Link is a proxy in front of one cluster, with faults and a record of its own.
// Besides the methods below it has IsCut, Inject, Requests, ForgetRequests and URL.
type Link struct {
	*proxy
	// issuer is the cluster whose certificate the link presents, wherever it points.
	issuer *Cluster

	mu     sync.Mutex
	agents []*Agent
}

// NewLink starts a link to the cluster. Cut frees it; so does the environment's Stop.
func (c *Cluster) NewLink() (*Link, error) {
	address, err := localhub.FreeAddress()
	if err != nil {
		return nil, err
	}
	started, err := c.local.StartLink(link.Options{Address: address, Record: true})
	if err != nil {
		return nil, err
	}
	l := &Link{proxy: started, issuer: c}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.links = append(c.links, l)
	return l, nil
}

// PointAt puts another cluster behind the same address. The administrator's
// token works there too.
func (l *Link) PointAt(other *Cluster) error { return l.SetBackend(other.local.Backend()) }

// Config goes through the link as the cluster's administrator.
func (l *Link) Config() *rest.Config {
	config := l.issuer.local.AdminConfig()
	config.Host = l.URL()
	return config
}

// Kubeconfig goes through the link with that token, or the administrator's if it is empty.
func (l *Link) Kubeconfig(token string) ([]byte, error) {
	if token == "" {
		token = l.issuer.Config.BearerToken
	}
	return l.issuer.local.Kubeconfig(l.URL(), token)
}

// Join creates a SyncTarget that reaches its cluster through the link, as the
// administrator. It fills in target's connection, and writes its Secret first.
func (h *Hub) Join(ctx context.Context, l *Link, target *v1alpha1.SyncTarget) error {
	return h.JoinAs(ctx, l, target, "")
}

// JoinAs is Join with a token of the target cluster.
func (h *Hub) JoinAs(ctx context.Context, l *Link, target *v1alpha1.SyncTarget, token string) error {
	target.Spec.Connection = v1alpha1.Connection{
		Type:                v1alpha1.ConnectionKubeconfig,
		KubeconfigSecretRef: &v1alpha1.SecretKeyReference{Name: target.Name + "-kubeconfig"},
	}
	if err := h.SetKubeconfig(ctx, l, target, token); err != nil {
		return err
	}
	if err := h.Client.Create(ctx, target); err != nil {
		return fmt.Errorf("creating SyncTarget %s: %w", client.ObjectKeyFromObject(target), err)
	}
	return nil
}

// SetKubeconfig writes l.Kubeconfig(token) to the Secret of a target that has joined.
func (h *Hub) SetKubeconfig(ctx context.Context, l *Link, target *v1alpha1.SyncTarget, token string) error {
	kubeconfig, err := l.Kubeconfig(token)
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: target.Namespace, Name: target.Spec.Connection.KubeconfigSecretRef.Name}}
	if _, err := controllerutil.CreateOrPatch(ctx, h.Client, secret, func() error {
		secret.Data = map[string][]byte{"kubeconfig": kubeconfig}
		return nil
	}); err != nil {
		return fmt.Errorf("writing Secret %s: %w", client.ObjectKeyFromObject(secret), err)
	}
	return nil
}

// Deletes matches requests to delete any of the resources, or anything if none is given.
func Deletes(resources ...string) Match { return link.Deletes(resources...) }

// Writes matches requests to change any of the resources, or anything if none is
// given. Dry runs and access reviews do not count.
func Writes(resources ...string) Match { return link.Writes(resources...) }

// Watches matches watches of any of the resources, or of anything if none is given.
func Watches(resources ...string) Match { return link.Watches(resources...) }

// FailWith answers with an API error of that HTTP status. The server sees nothing.
func FailWith(code int) Fault { return link.FailWith(code) }

// Swallow neither forwards nor answers.
func Swallow() Fault { return link.Swallow() }

// Delay forwards a request after d, or when the rule is removed if that is sooner.
func Delay(d time.Duration) Fault { return link.Delay(d) }

// DropResponse lets the server carry a request out, and breaks it before the client learns so.
func DropResponse() Fault { return link.DropResponse() }

// Freeze keeps watches open, and holds their events back until the rule is removed.
func Freeze() Fault { return link.Freeze() }

// AnswerWith hands requests to a handler in place of the server.
func AnswerWith(handler http.Handler) Fault { return link.AnswerWith(handler) }
