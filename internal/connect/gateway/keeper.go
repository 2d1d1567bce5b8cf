package gateway

// +kubebuilder:rbac:groups="",namespace=holdfast-system,resources=configmaps;secrets,verbs=create
// +kubebuilder:rbac:groups="",namespace=holdfast-system,resources=secrets,resourceNames=holdfast-agent-ca,verbs=get
// +kubebuilder:rbac:groups="",namespace=holdfast-system,resources=configmaps,resourceNames=holdfast-agent-endpoint,verbs=get;update;delete

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
)

// SecretName is the Secret, in the operator's namespace, that holds the CA which agents pin.
const SecretName = "holdfast-agent-ca"

// keeper keeps the CA's Secret, and the ConfigMap that tells where agents
// connect. It runs on every replica; the first to create the Secret wins.
type keeper struct {
	live      client.Client
	namespace string
	endpoint  endpoint
	inUse     atomic.Pointer[authority]
}

func (k *keeper) certificate() *tls.Certificate { return k.inUse.Load().serving }

// sync writes nothing when all is right.
func (k *keeper) sync(ctx context.Context) error {
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(retry.DefaultBackoff, lostRace, func() error {
		if err := k.load(ctx); err != nil {
			return fmt.Errorf("keeping the agents' CA in Secret %s/%s: %w", k.namespace, SecretName, err)
		}
		published := k.configMap()
		if _, err := controllerutil.CreateOrUpdate(ctx, k.live, published, func() error {
			published.Data = map[string]string{enrol.ServerKey: k.endpoint.url, enrol.CAKey: string(k.inUse.Load().certPEM)}
			return nil
		}); err != nil {
			return fmt.Errorf("writing ConfigMap %s: %w", client.ObjectKeyFromObject(published), err)
		}
		return nil
	})
}

// load never overwrites the Secret: a new CA would lock every agent out.
func (k *keeper) load(ctx context.Context) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: k.namespace, Name: SecretName}, Type: corev1.SecretTypeTLS}
	err := k.live.Get(ctx, client.ObjectKeyFromObject(secret), secret)
	if apierrors.IsNotFound(err) {
		err = k.create(ctx, secret)
	}
	if err != nil {
		return err
	}
	certPEM := secret.Data[corev1.TLSCertKey]
	if inUse := k.inUse.Load(); inUse != nil && bytes.Equal(inUse.certPEM, certPEM) {
		return nil
	}
	loaded, err := loadAuthority(certPEM, secret.Data[corev1.TLSPrivateKeyKey], k.endpoint.host, time.Now())
	if err != nil {
		return fmt.Errorf("%w; restore it, or delete it and enrol every agent again", err)
	}
	k.inUse.Store(loaded)
	return nil
}

// create puts back the CA that is in use, or else makes one.
func (k *keeper) create(ctx context.Context, secret *corev1.Secret) (err error) {
	var certPEM, keyPEM []byte
	if inUse := k.inUse.Load(); inUse != nil {
		certPEM, keyPEM = inUse.certPEM, inUse.keyPEM
	} else if certPEM, keyPEM, err = newAuthority(time.Now()); err != nil {
		return err
	}
	secret.Data = map[string][]byte{corev1.TLSCertKey: certPEM, corev1.TLSPrivateKeyKey: keyPEM}
	return k.live.Create(ctx, secret)
}

// withdraw deletes the ConfigMap that an earlier run may have left, so that `workload sync`
// writes no manifest for an address at which nothing listens.
func (k *keeper) withdraw(ctx context.Context) error {
	published := k.configMap()
	err := k.live.Get(ctx, client.ObjectKeyFromObject(published), published)
	if err == nil {
		err = k.live.Delete(ctx, published)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("removing ConfigMap %s: %w", client.ObjectKeyFromObject(published), err)
	}
	return nil
}

func (k *keeper) configMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: k.namespace, Name: enrol.EndpointConfigMap}}
}
