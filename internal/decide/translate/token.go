package translate

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/kube/nested"
)

const (
	tokenPrefix  = "holdfast-token-"
	anchorPrefix = "holdfast-anchor-"
)

// Grant is a hub token that a pod template asks for.
type Grant struct {
	Account string
	// Audience is empty for the hub itself.
	Audience string
	// Seconds is the lifetime that was asked for, or zero.
	Seconds int64
}

// SecretName names the Secret that holds the token on a target.
func (g Grant) SecretName() string {
	return tokenPrefix + strings.TrimRight(g.Account[:min(len(g.Account), 32)], "-.") + "-" + digest(g)[:12]
}

// IsTokenName reports whether a Secret's name could be a Grant's.
func IsTokenName(name string) bool { return strings.HasPrefix(name, tokenPrefix) }

// AnchorName names a target's anchor: the Secret in each hub namespace to which the tokens for that target's pods are bound. Deleting it revokes them.
func AnchorName(target v1alpha1.TargetReference) string {
	return anchorPrefix + digest(target.String())[:16]
}

// IsAnchorName reports whether a name on the hub is kept for an anchor.
func IsAnchorName(name string) bool { return strings.HasPrefix(name, anchorPrefix) }

// IsAnchor reports whether a hub Secret is one to which tokens are bound.
func IsAnchor(secret *Object) bool {
	return nested.At[string](secret.Object, "type") == v1alpha1.TokenAnchorSecretType && strings.HasPrefix(secret.GetName(), anchorPrefix)
}

// TokenMark is what a Secret on a target says of the token in it, so that a restart need not issue another.
type TokenMark struct {
	// Name keeps someone's clone of the Secret from passing for ours.
	Name string `json:"name"`
	// Basis is the TokenBasis at the time when the token was issued.
	Basis   string    `json:"basis"`
	Issued  time.Time `json:"issued"`
	Expires time.Time `json:"expires"`
}

// RenewAt returns when the token is to be replaced: after period, or half of its life if that is sooner.
func (m TokenMark) RenewAt(period time.Duration) time.Time {
	return m.Issued.Add(min(period, m.Expires.Sub(m.Issued)/2))
}

// TokenBasis returns a digest of the things whose change makes a token's Secret useless: the account, the anchor and the hub's CA.
func TokenBasis(account *corev1.ServiceAccount, anchor *Object, ca string) string {
	return digest([]string{string(account.UID), string(anchor.GetUID()), ca})
}

// RootCA returns the certificates in a RootCAName ConfigMap, which may be nil.
func RootCA(configMap *Object) string {
	if configMap == nil {
		return ""
	}
	return nested.At[string](configMap.Object, "data", corev1.ServiceAccountRootCAKey)
}

// TokenFiles are what client-go reads from a pod's ServiceAccount folder.
type TokenFiles struct{ Token, CA, Namespace string }

// TokenSecret returns the Secret to apply in a target's namespace. It has no origin, so it is never taken for a copy.
func (o Owner) TokenSecret(namespace string, mark TokenMark, files TokenFiles) *Object {
	secret := &Object{Object: fields{"apiVersion": "v1", "kind": "Secret", "data": fields{
		corev1.ServiceAccountTokenKey:     base64.StdEncoding.EncodeToString([]byte(files.Token)),
		corev1.ServiceAccountRootCAKey:    base64.StdEncoding.EncodeToString([]byte(files.CA)),
		corev1.ServiceAccountNamespaceKey: base64.StdEncoding.EncodeToString([]byte(files.Namespace)),
	}}}
	secret.SetNamespace(namespace)
	secret.SetName(mark.Name)
	secret.SetLabels(map[string]string{v1alpha1.OwnerLabel: o.Label()})
	secret.SetAnnotations(map[string]string{v1alpha1.TokenAnnotation: string(nested.Encode(mark))})
	return secret
}

// TokenOf returns the mark of a token's Secret. It returns false for what is not one of the owner's.
func (o Owner) TokenOf(secret *Object) (TokenMark, bool) {
	var mark TokenMark
	if secret == nil || json.Unmarshal([]byte(Annotation(secret, v1alpha1.TokenAnnotation)), &mark) != nil {
		return TokenMark{}, false
	}
	return mark, mark.Name == secret.GetName() && IsTokenName(mark.Name) && o.labels(secret)
}

// TokenIntact reports whether nobody has changed or removed a file of a token's Secret.
func TokenIntact(secret *Object) bool {
	owned := ourFields(secret).At("data")
	return owned["f:"+corev1.ServiceAccountTokenKey] != nil && owned["f:"+corev1.ServiceAccountRootCAKey] != nil &&
		owned["f:"+corev1.ServiceAccountNamespaceKey] != nil
}
