package envtest_test

import (
	"context"
	"encoding/pem"
	"net/http/httptest"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// admit puts a mutating webhook on the target, for writes of one resource in the
// app namespace. It returns once the target calls it, as a dry run of sample shows.
func (s *site) admit(ctx context.Context, resource string, sample client.Object, decide func(admission.Request) admission.Response) {
	GinkgoHelper()
	var called atomic.Bool
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, r admission.Request) admission.Response {
		if called.Store(true); *r.DryRun {
			return admission.Allowed("")
		}
		return decide(r)
	})})
	DeferCleanup(server.Close)
	config := &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: uniqueName("webhook")},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "target.example.com",
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
				Rule:       registrationv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{resource}},
			}},
			NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.app}},
			SideEffects:             new(registrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
	s.createThere(ctx, config)
	DeferCleanup(func(ctx SpecContext) error { return s.cluster.Client.Delete(ctx, config) })
	Eventually(func() bool {
		_ = s.cluster.Client.Create(ctx, sample.DeepCopyObject().(client.Object), client.DryRunAll)
		return called.Load()
	}).Should(BeTrue())
}

// identity is a ServiceAccount of a target, with a role of its own.
type identity struct {
	account *corev1.ServiceAccount
	role    *rbacv1.ClusterRole
	token   string
}

var allowAll = []rbacv1.PolicyRule{{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}}}

// newIdentity makes an identity on the target, and returns once the target honours it.
func (s *site) newIdentity(ctx context.Context, rules []rbacv1.PolicyRule) identity {
	GinkgoHelper()
	name := uniqueName("syncer")
	id := identity{
		account: &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespacePublic, Name: name}},
		role:    &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: rules},
	}
	s.createThere(ctx, id.account, id.role, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: metav1.NamespacePublic, Name: name}},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
	})
	request := &authenticationv1.TokenRequest{}
	Expect(s.cluster.Client.SubResource("token").Create(ctx, id.account, request)).To(Succeed())
	id.token = request.Status.Token

	config := rest.AnonymousClientConfig(s.cluster.Config)
	config.BearerToken = id.token
	Eventually(func() (*corev1.Namespace, error) {
		return kubernetes.NewForConfigOrDie(config).CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	}).ShouldNot(BeNil())
	return id
}
