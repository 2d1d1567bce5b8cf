package translate

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

// RootCAName is the ConfigMap that every cluster makes for itself in each namespace.
const RootCAName = "kube-root-ca.crt"

var hubOnlySecrets = []corev1.SecretType{
	corev1.SecretTypeServiceAccountToken, corev1.SecretTypeBootstrapToken, "helm.sh/release.v1",
	v1alpha1.TokenAnchorSecretType, v1alpha1.OrphansSecretType,
}

// NeverSent reports whether an object is a mirror, or one that a cluster keeps for itself.
func (k *Kind) NeverSent(o *Object) bool {
	if isMirror(o) {
		return true
	}
	if k.Definition != "" {
		return false
	}
	if SystemMade(k.Name, o) && !Offered(o) {
		return true
	}
	switch k.Name {
	case "ConfigMap":
		return o.GetName() == RootCAName
	case "Secret":
		return slices.Contains(hubOnlySecrets, corev1.SecretType(nested.At[string](o.Object, "type")))
	case "PersistentVolumeClaim":
		return IsEphemeral(o)
	case "Service", "Endpoints", "EndpointSlice":
		return (o.GetNamespace() == metav1.NamespaceDefault && o.GetName() == "kubernetes") || (k.Name != "Service" && madeForService(o))
	}
	return false
}

// HoldsKubeconfig reports whether a Secret has a kubeconfig under a key that a SyncTarget reads by default.
func HoldsKubeconfig(secret *Object) bool {
	return slices.ContainsFunc([]string{"kubeconfig", "value"}, func(key string) bool {
		content, _ := base64.StdEncoding.DecodeString(nested.At[string](secret.Object, "data", key))
		return bytes.Contains(content, []byte("clusters")) && bytes.Contains(content, []byte("users"))
	})
}

// Detached reports whether an original is annotated to stay on the hub.
func Detached(original *Object) bool { return Annotation(original, v1alpha1.SendAnnotation) == "false" }

// Offered reports whether an original is annotated to be sent, which matters for one that by default would stay on the hub.
func Offered(original *Object) bool { return Annotation(original, v1alpha1.SendAnnotation) == "true" }

// Stateful reports whether an original is stateful. An annotation that cannot be read counts as true.
func (k *Kind) Stateful(original *Object) bool {
	if isMirror(original) {
		return false
	}
	if value := Annotation(original, v1alpha1.StatefulAnnotation); value != "" {
		return value != "false"
	}
	return k.stateful != nil && k.stateful(original)
}

// checkBoolAnnotations refuses an annotation whose meaning would have to be guessed.
func checkBoolAnnotations(original *Object) error {
	for _, key := range []string{v1alpha1.SendAnnotation, v1alpha1.StatefulAnnotation} {
		if value := Annotation(original, key); value != "" && value != "true" && value != "false" {
			return fmt.Errorf(`annotation %s must be "true" or "false", not %q`, key, value)
		}
	}
	return nil
}

// OrphansDependents reports whether an original, which may be nil, is being deleted with the orphan policy.
// That shows only until the hub's garbage collector has done its part.
func OrphansDependents(original *Object) bool {
	return original != nil && original.GetDeletionTimestamp() != nil && slices.Contains(original.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

// HeldByOthers reports whether a deleted original still has a finalizer that
// its copy must wait for. The garbage collector's do not count.
func HeldByOthers(original *Object) bool {
	return slices.ContainsFunc(original.GetFinalizers(), func(f string) bool {
		return f != v1alpha1.SyncFinalizer && f != metav1.FinalizerDeleteDependents && f != metav1.FinalizerOrphanDependents
	})
}
