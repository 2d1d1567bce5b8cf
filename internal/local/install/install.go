// Package install prepares a hub for the operator, from the embedded manifests.
package install

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
)

// The operator's ServiceAccount, as config/rbac names it.
const (
	Namespace      = "holdfast-system"
	ServiceAccount = "holdfast-operator"
)

const (
	fieldManager = "holdfast-install"
	// digestAnnotation shows that a manifest has changed even if it only lost
	// fields, which a comparison with the live object cannot.
	digestAnnotation = v1alpha1.GroupName + "/manifest-digest"

	serveTimeout = time.Minute
	// Nothing renews a token, so it must outlast any process that holds it.
	tokenLife = 10 * 365 * 24 * time.Hour
)

// AsOperator returns an administrator's config under the operator's name. No webhook on a target
// is called for that user, so it works before the operator, through which the hub reaches them, has started.
func AsOperator(admin *rest.Config) *rest.Config {
	config := rest.CopyConfig(admin)
	config.Impersonate = rest.ImpersonationConfig{UserName: serviceaccount.MakeUsername(Namespace, ServiceAccount), Groups: []string{user.SystemPrivilegedGroup}}
	return config
}

// Apply gives the hub the CRDs and the operator's namespace, ServiceAccount and
// RBAC, and waits until the CRDs are served. It writes only what differs.
func Apply(ctx context.Context, admin *rest.Config) error {
	objects, err := manifests()
	if err != nil {
		return err
	}
	hub, err := client.New(admin, client.Options{})
	if err != nil {
		return fmt.Errorf("making a client for the hub: %w", err)
	}
	for _, object := range objects {
		if err := apply(ctx, hub, object.DeepCopy()); err != nil {
			return fmt.Errorf("installing %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	for _, object := range objects {
		if object.GetKind() != "CustomResourceDefinition" {
			continue
		}
		if err := awaitServed(ctx, hub, object); err != nil {
			return fmt.Errorf("waiting for the hub to serve %s: %w", object.GetName(), err)
		}
	}
	return nil
}

func apply(ctx context.Context, hub client.Client, object *unstructured.Unstructured) error {
	content, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	digest := sha256.Sum256(content)
	if err := unstructured.SetNestedField(object.Object, hex.EncodeToString(digest[:8]), "metadata", "annotations", digestAnnotation); err != nil {
		return err
	}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	err = hub.Get(ctx, client.ObjectKeyFromObject(object), live)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if err == nil && equality.Semantic.DeepDerivative(object.Object, live.Object) {
		return nil
	}
	return hub.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(fieldManager), client.ForceOwnership)
}

// awaitServed waits for discovery, which lists a CRD a moment after it is Established.
func awaitServed(ctx context.Context, hub client.Client, crd *unstructured.Unstructured) error {
	kind, _, err := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	if err != nil {
		return err
	}
	var cause error
	err = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, serveTimeout, true, func(context.Context) (bool, error) {
		_, cause = hub.RESTMapper().RESTMapping(v1alpha1.GroupVersion.WithKind(kind).GroupKind(), v1alpha1.GroupVersion.Version)
		return cause == nil, nil
	})
	if err != nil && cause != nil {
		return cause
	}
	return err
}

// OperatorToken returns a new token of the operator's ServiceAccount.
func OperatorToken(ctx context.Context, admin *rest.Config) (string, error) {
	hub, err := client.New(admin, client.Options{})
	if err != nil {
		return "", fmt.Errorf("making a client for the hub: %w", err)
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: ServiceAccount}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLife.Seconds()))}}
	if err := hub.SubResource("token").Create(ctx, account, request); err != nil {
		return "", fmt.Errorf("getting a token for the operator: %w", err)
	}
	return request.Status.Token, nil
}
