// Package hubtoken issues the hub tokens of pods that run on targets.
//
// Each token is bound to an anchor: an empty Secret in its namespace on the hub, one
// for each target. The hub refuses a token within seconds of its anchor's deletion,
// so revoking needs neither the token nor the target.
package hubtoken

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
	"github.com/holdfast-dev/holdfast/internal/kube/watchcache"
)

// +kubebuilder:rbac:groups="",resources=serviceaccounts/token,verbs=create
// +kubebuilder:rbac:groups="",resources=secrets,verbs=create

// Issuer issues tokens, and watches the ServiceAccounts that they are for, and those accounts' rights.
type Issuer struct {
	// Address is zero if pods get no in-cluster config. The issuer then watches only the ServiceAccounts.
	Address  translate.HubAddress
	Audience Audience
	Renewal  time.Duration
	// OperatorNamespace holds the key of the authority that agents trust.
	OperatorNamespace string

	hub      kubernetes.Interface
	accounts *watchcache.Cache
	rights   *rights

	mu        sync.Mutex
	listeners map[*func(namespace string)]bool
}

// New returns an issuer that knows no ServiceAccount until it is started.
func New(options Options, operatorNamespace string, hub kubernetes.Interface, objects dynamic.Interface) (*Issuer, error) {
	address, err := options.address()
	if err != nil {
		return nil, err
	}
	i := &Issuer{
		Address: address, Audience: options.Audience, Renewal: cmp.Or(options.Renewal, DefaultRenewal), OperatorNamespace: operatorNamespace,
		hub: hub, rights: newRights(objects), listeners: map[*func(string)]bool{},
	}
	i.accounts = watchcache.New(objects.Resource(corev1.SchemeGroupVersion.WithResource("serviceaccounts")), watchcache.Options{
		Trim:     func(o *unstructured.Unstructured) { o.SetManagedFields(nil) },
		OnChange: i.accountChanged,
	})
	return i, nil
}

// Enabled reports whether pods get in-cluster config.
func (i *Issuer) Enabled() bool { return i.Address != translate.HubAddress{} }

// Start watches ServiceAccounts and roles until ctx ends.
func (i *Issuer) Start(ctx context.Context) error {
	caches := []*watchcache.Cache{i.accounts}
	if i.Enabled() {
		caches = append(caches, i.rights.caches()...)
	}
	var watches sync.WaitGroup
	for _, cache := range caches {
		watches.Go(func() { cache.Run(ctx) })
	}
	watches.Wait()
	return nil
}

// NeedLeaderElection is false, since every replica has runners.
func (i *Issuer) NeedLeaderElection() bool { return false }

// Await blocks until the hub's ServiceAccounts have been read. Before that, a nil from Account means nothing.
func (i *Issuer) Await(ctx context.Context) error {
	if i.accounts.Synced() {
		return nil
	}
	select {
	case <-i.accounts.Filled():
		return nil
	case <-ctx.Done():
		return fmt.Errorf("reading the hub's ServiceAccounts: %w", cmp.Or(i.accounts.LastErr(), ctx.Err()))
	}
}

// Listen reports each namespace in which a ServiceAccount changes, until ctx ends. The function must not block.
func (i *Issuer) Listen(ctx context.Context, changed func(namespace string)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.listeners[&changed] = true
	context.AfterFunc(ctx, func() {
		i.mu.Lock()
		defer i.mu.Unlock()
		delete(i.listeners, &changed)
	})
}

func (i *Issuer) accountChanged(c watchcache.Change) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for changed := range i.listeners {
		(*changed)(c.Object().GetNamespace())
	}
}

// Account returns the identity, annotations, automount setting and pull secrets of a cached ServiceAccount, or nil.
func (i *Issuer) Account(namespace, name string) *corev1.ServiceAccount {
	o := i.accounts.Get(namespace, name)
	if o == nil {
		return nil
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: o.GetUID(), Annotations: o.GetAnnotations()}}
	account.ResourceVersion = o.GetResourceVersion()
	for _, ref := range nested.Items(o.Object, "imagePullSecrets") {
		account.ImagePullSecrets = append(account.ImagePullSecrets, corev1.LocalObjectReference{Name: nested.At[string](ref, "name")})
	}
	if automount, said := o.Object["automountServiceAccountToken"].(bool); said {
		account.AutomountServiceAccountToken = &automount
	}
	return account
}

// CreateAnchor makes the Secret to which a target's tokens for a namespace are bound.
func (i *Issuer) CreateAnchor(ctx context.Context, namespace string, target v1alpha1.TargetReference) error {
	anchor := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: translate.AnchorName(target), Annotations: map[string]string{
			"kubernetes.io/description": fmt.Sprintf("The hub tokens of this namespace's pods on target %s are bound to this Secret. Deleting it replaces them.", target),
		}},
		Type: v1alpha1.TokenAnchorSecretType,
	}
	if _, err := i.hub.CoreV1().Secrets(namespace).Create(ctx, anchor, metav1.CreateOptions{FieldManager: translate.FieldManager}); err != nil {
		return fmt.Errorf("creating Secret %s on the hub, to bind tokens to: %w", anchor.Name, err)
	}
	return nil
}

// MarkTrusted records, before such a token is issued, that an anchor has to be deleted when its target is no longer trusted.
func (i *Issuer) MarkTrusted(ctx context.Context, anchor *translate.Object) error {
	if translate.Annotation(anchor, v1alpha1.TrustedAnnotation) == "true" {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:"true"}}}`, anchor.GetUID(), v1alpha1.TrustedAnnotation)
	options := metav1.PatchOptions{FieldManager: translate.FieldManager}
	if _, err := i.hub.CoreV1().Secrets(anchor.GetNamespace()).Patch(ctx, anchor.GetName(), types.MergePatchType, patch, options); err != nil {
		return fmt.Errorf("marking Secret %s on the hub: %w", anchor.GetName(), err)
	}
	return nil
}

// Issue returns a new token, and how long it lasts: the hub may grant less than it is asked for.
func (i *Issuer) Issue(ctx context.Context, grant translate.Grant, anchor *translate.Object) (string, time.Duration, error) {
	const longest = int64(Lifetime / time.Second)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(min(cmp.Or(grant.Seconds, longest), longest)),
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Secret", Name: anchor.GetName(), UID: anchor.GetUID()},
	}}
	if grant.Audience != "" {
		request.Spec.Audiences = []string{grant.Audience}
	}
	answer, err := i.hub.CoreV1().ServiceAccounts(anchor.GetNamespace()).CreateToken(ctx, grant.Account, request, metav1.CreateOptions{})
	if err != nil {
		return "", 0, fmt.Errorf("asking the hub for a token of ServiceAccount %s: %w", grant.Account, err)
	}
	return answer.Status.Token, time.Duration(*cmp.Or(answer.Spec.ExpirationSeconds, request.Spec.ExpirationSeconds)) * time.Second, nil
}

// BoundSecrets returns the Secrets, in any namespace, that RoleBindings let a ServiceAccount read.
// An empty name means all of a namespace. It sends no request.
func (i *Issuer) BoundSecrets(ctx context.Context, account *corev1.ServiceAccount) ([]types.NamespacedName, error) {
	return i.rights.secretsOf(ctx, account)
}

// MayRead reports whether a ServiceAccount has any way to read a Secret. An empty name or namespace means all.
func (i *Issuer) MayRead(ctx context.Context, account *corev1.ServiceAccount, secret types.NamespacedName) (bool, error) {
	for _, verb := range readVerbs {
		review, err := i.hub.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               userOf(account),
				Groups:             groupsOf(account),
				ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: secret.Namespace, Verb: verb, Resource: "secrets", Name: secret.Name},
			},
		}, metav1.CreateOptions{})
		if err != nil {
			return false, fmt.Errorf("asking the hub what ServiceAccount %s may read: %w", account.Name, err)
		}
		if review.Status.Allowed {
			return true, nil
		}
	}
	return false, nil
}
