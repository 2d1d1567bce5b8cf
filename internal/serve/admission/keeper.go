package admission

// +kubebuilder:rbac:groups="",namespace=holdfast-system,resources=secrets,verbs=create
// +kubebuilder:rbac:groups="",namespace=holdfast-system,resources=secrets,resourceNames=holdfast-webhook-certificates,verbs=get;list;watch;update

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/internal/decide/workspace"
)

const (
	// checkEvery is for what only time changes: renewal, and the end of an overlap.
	checkEvery = distrustAfter

	// pause separates two passes, so that a failing hub, or a replica that wants
	// another address, is not answered in a tight loop.
	pause = time.Second
)

// keeper keeps the Secret and the two webhook configurations right. It runs on
// every replica, since a follower serves the webhooks too; the hub's
// resourceVersion settles their races.
type keeper struct {
	client    client.WithWatch
	namespace string
	endpoint  endpoint
	// supplied names a Secret that is only read, in place of the operator's own.
	supplied string
	hubKind  workspace.HubKind
	log      logr.Logger

	// trusted is set only once the hub has been given its CAs.
	trusted atomic.Pointer[certificates]
}

func (k *keeper) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return &k.inUse(time.Now()).pair, nil
}

// inUse returns nil until prepare has succeeded.
func (k *keeper) inUse(now time.Time) *identity {
	if trusted := k.trusted.Load(); trusted != nil {
		return trusted.serving(k.endpoint.host, now)
	}
	return nil
}

// prepare makes the first pass.
func (k *keeper) prepare(ctx context.Context) error {
	err := k.sync(ctx)
	if !apierrors.IsNotFound(err) {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: k.namespace}}
	if err := k.client.Create(ctx, namespace, fieldOwner); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating the operator's namespace %q: %w", k.namespace, err)
	}
	return k.sync(ctx)
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*keeper) NeedLeaderElection() bool { return false }

// Start implements manager.Runnable.
func (k *keeper) Start(ctx context.Context) error {
	ctx = logr.NewContext(ctx, k.log)
	due := make(chan struct{}, 1)
	schedule := func() {
		select {
		case due <- struct{}{}:
		default:
		}
	}
	var watches sync.WaitGroup
	defer watches.Wait()
	for _, informer := range []cache.Controller{
		k.informer(&corev1.Secret{}, &corev1.SecretList{}, k.namespace, cmp.Or(k.supplied, SecretName), schedule),
		k.informer(&registrationv1.MutatingWebhookConfiguration{}, &registrationv1.MutatingWebhookConfigurationList{}, "", ConfigurationName, schedule),
		k.informer(&registrationv1.ValidatingWebhookConfiguration{}, &registrationv1.ValidatingWebhookConfigurationList{}, "", ConfigurationName, schedule),
		k.informer(&registrationv1.ValidatingAdmissionPolicy{}, &registrationv1.ValidatingAdmissionPolicyList{}, "", NodePolicyName, schedule),
		k.informer(&registrationv1.ValidatingAdmissionPolicyBinding{}, &registrationv1.ValidatingAdmissionPolicyBindingList{}, "", NodePolicyName, schedule),
	} {
		watches.Go(func() { informer.RunWithContext(ctx) })
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-due:
		case <-time.After(checkEvery):
		}
		if err := k.sync(ctx); err != nil && ctx.Err() == nil {
			k.log.Error(err, "Cannot keep the webhooks registered; trying again")
			schedule()
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// informer watches one object by name, which is all that the operator's role allows.
func (k *keeper) informer(object client.Object, list client.ObjectList, namespace, name string, changed func()) cache.Controller {
	only := func(raw metav1.ListOptions) *client.ListOptions {
		return &client.ListOptions{Raw: &raw, Namespace: namespace, FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, name)}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: object,
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
				result := list.DeepCopyObject().(client.ObjectList)
				return result, k.client.List(ctx, result, only(raw))
			},
			WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
				return k.client.Watch(ctx, list, only(raw))
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { changed() },
			UpdateFunc: func(any, any) { changed() },
			DeleteFunc: func(any) { changed() },
		},
	})
	return informer
}

// sync makes one pass, again if another replica wrote first. It writes nothing
// when all is right.
func (k *keeper) sync(ctx context.Context) error {
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(retry.DefaultBackoff, lostRace, func() error {
		stored, caBundle, err := k.certificates(ctx)
		if err != nil {
			return err
		}
		wanted, err := newRegistration(k.endpoint, caBundle)
		if err != nil {
			return err
		}
		wanted.suit(k.hubKind, k.namespace)
		wrote, err := wanted.ensure(ctx, k.client)
		if err != nil {
			return err
		}
		if wrote {
			k.log.Info("Registered the webhooks", "host", k.endpoint.host)
		}
		k.trusted.Store(&stored)
		return ensureNodePolicy(ctx, k.client, k.hubKind, k.namespace)
	})
}

// certificates returns what to serve, and the authorities that the hub must trust for it.
func (k *keeper) certificates(ctx context.Context) (certificates, []byte, error) {
	if k.supplied != "" {
		stored, caBundle, err := k.readSupplied(ctx)
		if err != nil {
			err = fmt.Errorf("reading the webhooks' certificate from Secret %s/%s: %w", k.namespace, k.supplied, err)
		}
		return stored, caBundle, err
	}
	stored, err := k.ensureSecret(ctx)
	if err != nil {
		return stored, nil, fmt.Errorf("keeping the webhooks' certificates in Secret %s/%s: %w", k.namespace, SecretName, err)
	}
	caBundle, err := stored.caBundle()
	return stored, caBundle, err
}

func (k *keeper) ensureSecret(ctx context.Context) (certificates, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: k.namespace, Name: SecretName}}
	if err := k.client.Get(ctx, client.ObjectKeyFromObject(secret), secret); client.IgnoreNotFound(err) != nil {
		return certificates{}, err
	}
	now := time.Now()
	stored := parseCertificates(secret.Data)
	wanted, err := stored.renewed(k.endpoint.host, k.inUse(now), now)
	if err != nil || maps.EqualFunc(secret.Data, wanted.data(), bytes.Equal) {
		return wanted, err
	}
	secret.Data = wanted.data()
	if secret.ResourceVersion == "" {
		err = k.client.Create(ctx, secret, fieldOwner)
	} else {
		err = k.client.Update(ctx, secret, fieldOwner)
	}
	if err == nil && wanted.current != stored.current {
		k.log.Info("Issued a certificate for the webhooks", "expires", wanted.current.pair.Leaf.NotAfter)
	}
	return wanted, err
}
