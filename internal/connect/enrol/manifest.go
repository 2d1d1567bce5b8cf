package enrol

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// Agent is one SyncTarget's agent.
type Agent struct {
	Owner translate.Owner
	// Namespace is where it runs. Empty means one of its own.
	Namespace string
	Image     string
	Replicas  int32

	// Server and CA are the operator's address for agents, and the authority to trust there.
	Server string
	CA     []byte
	// Token is empty for a manifest without the Secret, which leaves the cluster's as it is.
	Token string
	// TokenHash is the hash of the token in use, for when Token is empty. It keeps the digest
	// in the pod template the same, so that applying such a manifest restarts no pod.
	TokenHash string

	// Exported and Mirrored decide its rights.
	Exported, Mirrored []v1alpha1.GroupResource
}

// Object is one object of a manifest. Its apiVersion and kind are set.
type Object interface {
	metav1.Object
	runtime.Object
}

// Name is the name of every object but a chosen namespace. Its hash keeps apart
// the agents of several workspaces or hubs on one cluster.
func (a Agent) Name() string {
	const prefix, hashLength = "holdfast-agent-", 8
	stem := strings.ReplaceAll(a.Owner.Target, ".", "-")
	stem = stem[:min(len(stem), validation.DNS1123LabelMaxLength-len(prefix)-1-hashLength)]
	return prefix + strings.TrimRight(stem, "-") + "-" + a.Owner.Label()[:hashLength]
}

// NamespaceName returns the namespace that the agent runs in.
func (a Agent) NamespaceName() string { return cmp.Or(a.Namespace, a.Name()) }

// OwnsNamespace reports whether the agent's namespace is one of its own, which comes and goes with its manifest.
func (a Agent) OwnsNamespace() bool { return a.NamespaceName() == a.Name() }

// agentName matches what Name returns.
var agentName = regexp.MustCompile(`^holdfast-agent-.+-[0-9a-f]{8}$`)

// InAnothersNamespace reports whether the agent would be deleted with the manifest of another, in whose own namespace it runs.
func (a Agent) InAnothersNamespace() bool {
	return !a.OwnsNamespace() && agentName.MatchString(a.Namespace)
}

// Objects returns the manifest's objects, in the order in which they can be created.
func (a Agent) Objects() []Object {
	var objects []Object
	// `kubectl delete -f` deletes all that a manifest names, and a namespace that the user chose may hold other things.
	if a.OwnsNamespace() {
		objects = append(objects, a.namespace())
	}
	objects = append(objects, a.serviceAccount(), a.clusterRole(), a.clusterRoleBinding())
	if a.Token != "" {
		objects = append(objects, a.secret())
	}
	return append(objects, a.deployment())
}

// YAML returns Objects as kubectl takes them.
func (a Agent) YAML() ([]byte, error) {
	var manifest bytes.Buffer
	fmt.Fprintf(&manifest, "# The Holdfast agent of SyncTarget %s in workspace %s.\n", a.Owner.Target, a.Owner.Workspace)
	if !a.OwnsNamespace() {
		fmt.Fprintf(&manifest, "# It needs the namespace %s, which is not in this file.\n", a.Namespace)
	}
	if a.Token == "" {
		fmt.Fprintf(&manifest, "# It needs the Secret %s/%s, which is not in this file.\n", a.NamespaceName(), a.Name())
	} else {
		fmt.Fprintln(&manifest, "# This file holds the agent's token. Keep it secret.")
	}
	for _, object := range a.Objects() {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return nil, fmt.Errorf("encoding %T: %w", object, err)
		}
		delete(fields, "status")
		document, err := yaml.Marshal(fields)
		if err != nil {
			return nil, fmt.Errorf("encoding %T: %w", object, err)
		}
		fmt.Fprintf(&manifest, "---\n%s", document)
	}
	return manifest.Bytes(), nil
}

func typeMeta(version schema.GroupVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: version.String(), Kind: kind}
}

func (a Agent) labels() map[string]string {
	return map[string]string{"app.kubernetes.io/name": "holdfast-agent", "app.kubernetes.io/instance": a.Name()}
}

func (a Agent) meta(namespace string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: a.Name(), Labels: a.labels()}
}

func (a Agent) namespace() *corev1.Namespace {
	namespace := &corev1.Namespace{TypeMeta: typeMeta(corev1.SchemeGroupVersion, "Namespace"), ObjectMeta: a.meta("")}
	namespace.Labels["pod-security.kubernetes.io/enforce"] = string(v1alpha1.PodSecurityRestricted)
	return namespace
}

func (a Agent) serviceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{TypeMeta: typeMeta(corev1.SchemeGroupVersion, "ServiceAccount"), ObjectMeta: a.meta(a.NamespaceName())}
}

func (a Agent) clusterRole() *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{TypeMeta: typeMeta(rbacv1.SchemeGroupVersion, "ClusterRole"), ObjectMeta: a.meta(""), Rules: Rules(a.Exported, a.Mirrored)}
}

func (a Agent) clusterRoleBinding() *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		TypeMeta: typeMeta(rbacv1.SchemeGroupVersion, "ClusterRoleBinding"), ObjectMeta: a.meta(""),
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: a.Name()},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: a.NamespaceName(), Name: a.Name()}},
	}
}

func (a Agent) secret() *corev1.Secret {
	return &corev1.Secret{
		TypeMeta: typeMeta(corev1.SchemeGroupVersion, "Secret"), ObjectMeta: a.meta(a.NamespaceName()),
		Data: map[string][]byte{ServerKey: []byte(a.Server), CAKey: a.CA, TokenKey: []byte(a.Token)},
	}
}
